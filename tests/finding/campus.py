"""Two courses with twins, a recording from two angles, captions, a shared file and a closed one."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache

from benchmarks.stocking import Stock, shelve, store, with_vectors
from courselens.library.catalogue import Comparison, Entry
from courselens.library.documents import documents
from courselens.library.roll import course_of
from courselens.library.snapshot import Library
from index.context import embed
from pipeline_lib.models.hub import pinned
from pipeline_lib.raster import encode
from pipeline_lib.records import Cue, Kind, Page, Region
from pipeline_lib.text.embedding import embedder
from tests.pictures import drawing

SLIDES = {
    1: ("Walrus anatomy", "Tusks are long canine teeth that never stop growing"),
    2: ("Gradient descent", "Take small steps against the slope of the loss function"),
    3: ("Volcanoes", "Molten rock erupts through the crust of the planet"),
    4: ("Shared handbook", "Cite every source that you quote in an essay"),
    5: ("Zymurgy exam", "Walrus question: explain how yeast ferments sugar"),
}
CUES = (
    Cue(5, 9, "good morning, a walrus hauls itself onto the ice"),
    Cue(70, 75, "imagine a hiker in fog who feels for the way downhill"),
    Cue(105, 110, "the hiker reaches the valley at last"),
)
CORNERS = ((0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9))
CAMERA_AHEAD = 10.0


@dataclass(frozen=True)
class Student:
    course: str
    barred: tuple[str, ...] = ()

    def may_see(self, entry):
        return entry.course == self.course and entry.path not in self.barred


@cache
def jpeg(slide):
    return encode(drawing.slide(slide))


def entry(path, **fields):
    course = path.partition("/")[0]
    modified = datetime(2024 if course == "ml" else 2025, 5, 1, 12, tzinfo=UTC).timestamp()
    return Entry(path, 1, "token", modified, course=course, term="spring" if course == "ml" else "autumn", **fields)


def showing(path, slides, seed=None):
    """A deck or, if it is called ``.mp4``, a recording that shows each slide for a minute."""
    pages = []
    for number, slide in enumerate(slides, 1):
        page, appears = Page(number, jpeg(slide)), None
        if path.endswith(".mp4"):
            first, start = slides.index(slide) + 1, 60.0 * (number - 1)
            page = replace(
                page, start=start, end=start + 60, same_as=first if first < number else None, corners=CORNERS
            )
            appears = start + 20
        texts, starts = (*SLIDES[slide], "", "University of Examples"), (None, appears, None, None)
        parts = zip(drawing.PASSAGES, texts, starts, strict=True)
        pages.append((page, [Region(Kind(p.kind), p.box, text, p.salience, start=at) for p, text, at in parts]))
    return Stock(entry(path), pages, codes=[drawing.codes(slide).to_bytes() for slide in slides], seed=seed)


def notes(path, *texts):
    regions = ([Region(Kind.TEXT, (0.1, 0.1, 0.9, 0.3), text, 0.5)] for text in texts)
    return Stock(entry(path), [(Page(number, jpeg(1)), each) for number, each in enumerate(regions, 1)])


def stock(settings, stocks, model=None, joins=None):
    library = Library(settings)
    library.ensure()
    stored = [store(library, each) for each in stocks]
    name = model and pinned(model, settings.prepared_models)
    for at, (file, holding) in enumerate(stored if model else ()):
        vectors = embed(documents(library.store, holding), embedder(name, settings.prepared_models).passages)
        stored[at] = file, with_vectors(library, holding, vectors, name)
    shelve(library, stored, name, joins)


def build(settings, model=None):
    pdf, pptx = showing("ml/deck.pdf", [1, 2, 3]), showing("ml/deck.pptx", [1, 2, 3])
    screen = showing("ml/lecture.mp4", [1, 2, 1])
    camera = Stock(entry("ml/camera.mp4"), [(Page(1, jpeg(3), 0.0, 200.0), [])])
    captions = Stock(entry("ml/lecture.vtt", video="ml/lecture.mp4"), cues=CUES)
    shared = [showing(f"{course}/{name}.pdf", [4], "same") for course, name in (("ml", "guide"), ("brewing", "rules"))]
    course = course_of(pdf.entry)
    rows = (
        Comparison(f"{pdf.content} {course}", "", "", twins={pptx.content: [[1, 1], [2, 2], [3, 3]]}),
        Comparison(
            f"{screen.content} {course}", "", "", {pdf.content: [[1, 1], [2, 2]]}, angles={camera.content: CAMERA_AHEAD}
        ),
    )
    stocks = (pdf, pptx, screen, camera, captions, *shared, showing("brewing/exam.pdf", [5]))
    stock(settings, stocks, model, {row.name: row for row in rows})
