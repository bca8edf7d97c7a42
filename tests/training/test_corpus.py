"""The corpus's data sets, built from a small corpus that the tests draw."""

import pytest
from PIL import Image
from pptx import Presentation
from reportlab.pdfgen.canvas import Canvas

from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.records import Kind
from pipeline_lib.training.corpus.build import build
from pipeline_lib.training.corpus.frames import whiteboards
from pipeline_lib.training.corpus.model_labels import LABELS, read_model_labels
from pipeline_lib.training.corpus.sources import author_of, pair_twins, trainable_files
from pipeline_lib.training.samples import Label, read_samples

DECK = "decks-pdf/optics/lenses.pdf"
SLIDES = [
    ("Lenses", [(0, "A lens bends the light that enters it")]),
    ("Mirrors", [(0, "A mirror sends the light back again")]),
    (
        "Mirrors",
        [(0, "A mirror sends the light back again"), (1, "at the angle of its arrival"), (0, "Curved ones focus it")],
    ),
    ("", []),
]


def list_sources(corpus, *rows):
    header = "path", "repository", "licence", "who made/labelled it"
    (corpus / "SOURCES.tsv").write_text("".join("\t".join(row) + "\n" for row in (header, *rows)))


@pytest.mark.parametrize(
    ("file", "licence", "maker", "allowed"),
    [
        (DECK, "CC BY 4.0 (README)", "a maker", True),
        (DECK, "CC BY-SA 4.0 (LICENSE; a badge says BY-NC-SA)", "a maker", True),
        (DECK, "BSD-3-Clause (README)", "a maker", True),
        (DECK, "Apache-2.0", "a maker", True),
        (DECK, "CC0 1.0", "a maker", True),
        (DECK, "MIT (LICENSE)", "a maker", True),
        (DECK, "MIT (LICENSE)", "unknown", False),
        (DECK, "MIT (repository); origin of the photos not stated", "a maker", False),
        (DECK, "MIT OpenCourseWare terms (CC BY-NC-SA)", "a maker", False),
        (DECK, "CC BY-NC-SA (deck)", "a maker", False),
        (DECK, "CC BY-ND 4.0", "a maker", False),
        (DECK, "GPL-3.0", "a maker", False),
        (DECK, "NO STATED LICENCE", "a maker", False),
        ("boxed-frames/images/a.jpg", "CC BY 4.0", "a maker", False),
    ],
)
def test_only_open_files_of_known_origin_train(tmp_path, file, licence, maker, allowed):
    list_sources(tmp_path, (file, "owner/name", licence, maker))
    assert trainable_files(tmp_path) == [file] * allowed


def test_an_author_has_one_name():
    folders = "smu-ai", "smu-data-mining", "py4e-es", "pg4e-databases", "cshl-rnaseq"
    assert [author_of(f"decks-pdf/{name}/a.pdf") for name in folders] == ["smu", "smu", "py4e", "py4e", "cshl-rnaseq"]


def test_a_twin_is_no_second_copy():
    twin, single = "decks-pptx/optics/lenses-V2.pptx", "decks-pptx/optics/prisms.pptx"
    assert pair_twins([DECK, twin, single]) == {DECK: twin, single: single}


def test_the_kept_labels_are_sound():
    labels = [label for pages in read_model_labels(LABELS).values() for page in pages.values() for label in page.labels]
    assert labels
    assert all(0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1 for x0, y0, x1, y1 in (label.box for label in labels))


def draw_pdf(path):
    path.parent.mkdir(parents=True)
    canvas = Canvas(str(path), (720, 540))
    for title, items in SLIDES:
        canvas.setFont("Helvetica", 36)
        canvas.drawString(50, 460, title)
        canvas.setFont("Helvetica", 20)
        for at, (level, text) in enumerate(items):
            canvas.drawString(50 + 30 * level, 380 - 40 * at, f"• {text}")
        canvas.showPage()
    canvas.save()


def draw_pptx(path):
    path.parent.mkdir(parents=True)
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[1]).element.set("show", "0")
    for title, items in SLIDES:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        for level, text in items:
            paragraph = slide.placeholders[1].text_frame.add_paragraph()
            paragraph.text, paragraph.level = text, level
    deck.save(path)


@pytest.mark.parametrize("editable", [False, True])
def test_pages_are_sorted_into_data_sets(tmp_path, editable):
    twin, closed = "decks-pptx/optics/lenses.pptx", "decks-pdf/closed/a.pdf"
    held_out = "spoken-queries/numerics/slides.pdf", "spoken-queries/physics/slides.pdf"
    for file in (DECK, closed, *held_out):
        draw_pdf(tmp_path / file)
    if editable:
        draw_pptx(tmp_path / twin)
    list_sources(
        tmp_path, *((f, "owner/name", "GPL" if f == closed else "MIT", "a maker") for f in (DECK, twin, closed))
    )
    rows = [f"{file}\t1\ttitle\t0\t0\t1\t0.2\t1" for file in (DECK, closed, held_out[0])]
    rows += [f"{DECK}\t1\tignore\t0\t0.5\t1\t1\t0", f"{held_out[1]}\t4\tempty"]
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/all.tsv").write_text("\n".join(["file\tpage\tkind\tx0\ty0\tx1\ty1\tkey", *rows]))

    counts = build(tmp_path, tmp_path / "out", lambda path: ((p, p.layer) for p in read_pdf(path)), tmp_path / "labels")

    sets = {name: list(read_samples(tmp_path / f"out/{name}.parquet")) for name in counts}
    assert {name: [sample.name for sample in samples] for name, samples in sets.items() if samples} == {
        "labelled": [f"{DECK}#1"],
        "derived": [f"{DECK}#3"],
        "unlabelled": [f"{DECK}#4"],
        "validation": [f"{held_out[0]}#1"],
        "test": [f"{held_out[1]}#4"],
    }
    assert sets["labelled"][0].labels == (Label(Kind.TITLE, (0, 0, 1, 0.2), True),)
    assert sets["labelled"][0].ignored == ((0, 0.5, 1, 1),)
    assert (sets["test"][0].labels, sets["unlabelled"][0].labels) == ((), None)
    title, item, last = sets["derived"][0].labels
    assert (title.kind, item.kind, last.kind, item.key) == (Kind.TITLE, Kind.TEXT, Kind.TEXT, None)
    assert (item.box[1], item.box[3]) == pytest.approx((145 / 540, 204 / 540), abs=0.01)


def test_whiteboard_boxes_are_those_of_the_frame(tmp_path):
    def tracked(name, *places):
        place = "<Frame>{}</Frame><Visible>{}</Visible><X>{}</X><Y>40</Y><W>96</W><H>54</H>"
        inner = "".join(f"<VideoObjectLocation>{place.format(*each)}</VideoObjectLocation>" for each in places)
        return f"<VideoObject><Name>{name}</Name>{inner}</VideoObject>"

    folder = tmp_path / "whiteboards/lecture"
    (folder / "keyframes").mkdir(parents=True)
    Image.new("RGB", (192, 108)).save(folder / "keyframes/50.jpg")
    objects = [
        tracked("speaker", (0, 1, 40), (100, 1, 232)),
        tracked("hw_erased", (0, 1, 40), (40, 1, 40)),
        tracked("hw_hidden", (0, 0, 40), (100, 1, 40)),
        tracked("background_top", (0, 1, 40), (100, 1, 40)),
    ]
    (folder / "objects.xml").write_text(f"<Annotations>{''.join(objects)}</Annotations>")
    (sample,) = whiteboards(tmp_path)
    assert sample.labels == (Label(Kind.PRESENTER, pytest.approx((0.1, 0, 0.2, 0.1)), False),)
