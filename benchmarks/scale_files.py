"""Makes up any number of decks and recordings, with their regions, vectors and picture codes.

Words are English, and as unevenly frequent as in real text. Each course has topics with words of their own, whose
vectors lie around the real embedder's. Codes are drawn from those of generated slides, of which a few are real pages.
"""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from benchmarks.stocking import Stock
from courselens.library.catalogue import Entry
from courselens.settings import Settings
from index.pictures import Codebook, PageCodes, describe
from index.vectors import Vectors
from index.vectors.stored import WHOLE
from pipeline_lib.models.hub import model_folder, pinned
from pipeline_lib.raster import decode_grey
from pipeline_lib.records import Cue, Kind, Page, Region
from pipeline_lib.text.embedding import DEFAULT_EMBEDDER, embedder
from pipeline_lib.training.synthetic import generate_samples

PAGES, FILES_PER_COURSE, FILES_PER_TOPIC = 40, 50, 10
"""The last file of each topic is a recording that shows the deck before it."""
LAYOUT = (
    (Kind.TITLE, (0.04, 0.04, 0.96, 0.15), 4, 0.9),
    (Kind.TEXT, (0.04, 0.2, 0.55, 0.42), 22, 0.6),
    (Kind.TEXT, (0.04, 0.45, 0.55, 0.66), 14, 0.5),
    (Kind.TEXT, (0.04, 0.69, 0.55, 0.9), 8, 0.4),
    (Kind.FIGURE, (0.58, 0.2, 0.96, 0.72), 5, 0.7),
    (Kind.FORMULA, (0.58, 0.75, 0.96, 0.9), 3, 0.6),
    (Kind.FURNITURE, (0.04, 0.93, 0.96, 0.98), 4, 0.05),
)
"""Each region's kind, box, number of words and salience."""
FILE_REGIONS = PAGES * len(LAYOUT)
SLIDES, PLANTED = 48, 24
TOPIC_WORDS, ON_TOPIC, SHARED_POINTS = 200, 0.4, 0.25
"""The last two are the shares of a page's words that are its topic's, and of its keypoints that other pages have."""
WORDS_FROM = "Xenova/all-MiniLM-L6-v2"
"""Its vocabulary lists English words by frequency."""


@dataclass
class MadeUp:
    """The same settings give the same files, so a build can be resumed and its queries made again."""

    settings: Settings
    _centres: dict[int, np.ndarray] = field(default_factory=dict)

    @cached_property
    def model(self) -> str:
        return pinned(self.settings.embedder or DEFAULT_EMBEDDER, self.settings.prepared_models)

    @cached_property
    def slides(self) -> list[tuple[bytes, PageCodes]]:
        """Generated slides with their codes. The first `PLANTED` are the first pages of the first file."""
        kept, codebook = self.settings.cache / "made-up-slides", Codebook.shipped()
        if not kept.is_dir():
            full = (each for each in generate_samples(20 * SLIDES) if each.labels and len(each.lines or ()) >= 6)
            jpegs = [each.jpeg for each in islice(full, SLIDES)]
            kept.mkdir(parents=True)
            for number, jpeg in enumerate(jpegs):
                (kept / f"{number:03}.jpg").write_bytes(jpeg)
        jpegs = [path.read_bytes() for path in sorted(kept.iterdir())]
        return [(jpeg, describe(decode_grey(jpeg), codebook)) for jpeg in jpegs]

    def texts(self, file: int) -> list[list[str]]:
        """Return the text of each region of each page. A recording has its deck's."""
        rng = np.random.default_rng(file - is_recording(file))
        sizes = [words for _, _, words, _ in LAYOUT]
        shape = PAGES, sum(sizes)
        own = self._topic(file // FILES_PER_TOPIC)[_zipf(rng, TOPIC_WORDS, shape)]
        drawn = np.where(rng.random(shape) < ON_TOPIC, own, self._words[_zipf(rng, len(self._words), shape)])
        ends = np.cumsum(sizes).tolist()
        return [
            [" ".join(row[end - size : end]) for size, end in zip(sizes, ends, strict=True)] for row in drawn.tolist()
        ]

    def entry(self, file: int) -> Entry:
        course = f"course-{file // FILES_PER_COURSE:03}"
        path = f"{course}/week-{file % FILES_PER_COURSE:02}.{'mp4' if is_recording(file) else 'pdf'}"
        return Entry(path, 1, "made up", 1.7e9 + 3600 * file, course=course, groups=json.dumps([[course]]))

    def stock(self, file: int) -> Stock:
        """Return a file without its codes."""
        pages, cues, filmed = [], [], is_recording(file)
        for at, texts in enumerate(self.texts(file)):
            jpeg = self.slides[at if file == 0 and at < PLANTED else PLANTED + file % (SLIDES - PLANTED)][0]
            page = Page(at + 1, jpeg, *((60.0 * at, 60.0 * at + 60) if filmed else ()))
            parts = zip(LAYOUT, texts, strict=True)
            pages.append((page, [Region(kind, box, text, salience) for (kind, box, _, salience), text in parts]))
            cues += [Cue(60.0 * at + 10 * n, 60.0 * at + 10 * n + 9, texts[n]) for n in (1, 2, 3)] if filmed else []
        return Stock(self.entry(file), pages, cues)

    def codes(self, file: int) -> list[PageCodes]:
        rng = np.random.default_rng([file, 1])
        return [self.slides[at][1] if file == 0 and at < PLANTED else self._codes(rng) for at in range(PAGES)]

    def vectors(self, file: int) -> Vectors:
        """One for each page, each region but the furniture, and in a recording each page's speech."""
        kinds = [(1, WHOLE), *((n, kind.value) for n, (kind, *_) in enumerate(LAYOUT[:-1], 1))]
        rows = [(page, number, kind) for page in range(1, PAGES + 1) for number, kind in kinds]
        rng, noise = np.random.default_rng(file - is_recording(file)), self._noise
        topic = self._centre(file // FILES_PER_TOPIC)
        pages = topic + noise[rng.integers(len(noise), size=(3, PAGES))].sum(axis=0) / 3**0.5
        values = np.repeat(pages, len(kinds), axis=0) + noise[rng.integers(len(noise), size=len(rows))]
        if is_recording(file):
            rows, values = rows + [(None, 3 * at + 1, "speech") for at in range(PAGES)], np.vstack([values, pages])
        return Vectors.of(rows, values.astype(np.float32))

    def _codes(self, rng: np.random.Generator) -> PageCodes:
        """Most keypoints get the halves of their code from two others, which makes words that are rare."""
        like = self.slides[rng.integers(PLANTED, SLIDES)][1]
        size, pool = len(like.points), self._points
        points, own = pool[rng.integers(len(pool), size=size)], round(SHARED_POINTS * size)
        points["atoms"][own:, 1] = pool["atoms"][rng.integers(len(pool), size=size - own), 1]
        return replace(like, points=points)

    def _centre(self, topic: int) -> np.ndarray:
        if topic not in self._centres:
            self._centres[topic] = self._embedder.passages([" ".join(self._topic(topic)[:12])])
        return self._centres[topic]

    def _topic(self, number: int) -> np.ndarray:
        return np.random.default_rng([number, 2]).choice(self._words[500:], TOPIC_WORDS, replace=False)

    @cached_property
    def _embedder(self):
        return embedder(self.model, self.settings.prepared_models)

    @cached_property
    def _words(self) -> np.ndarray:
        folder = model_folder(WORDS_FROM, self.settings.prepared_models, lambda _: ["tokenizer.json"])
        vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        words = sorted((each for each in vocabulary if each.isascii() and each.isalpha()), key=vocabulary.get)
        return np.array([word for word in words if len(word) > 1], object)

    @cached_property
    def _noise(self) -> np.ndarray:
        width = self._embedder.width
        return np.random.default_rng(0).standard_normal((16_384, width), np.float32) / width**0.5

    @cached_property
    def _points(self) -> np.ndarray:
        return np.concatenate([codes.points for _, codes in self.slides[PLANTED:]])


def is_recording(file: int) -> bool:
    return file % FILES_PER_TOPIC == FILES_PER_TOPIC - 1


def _zipf(rng: np.random.Generator, size: int, shape: tuple[int, int]) -> np.ndarray:
    """Draw ranks whose frequency falls as 1 / rank."""
    return ((size + 1) ** rng.random(shape)).astype(np.intp) - 1
