"""Each format, read back by another program's reader."""

import ctypes
import json
import re
from dataclasses import dataclass, replace
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import av
import pyarrow.parquet as pq
import pypdfium2
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image
from pypdfium2 import raw
from reportlab.pdfgen.canvas import Canvas

from courselens.errors import UsageError
from courselens.exports import FORMATS, NothingToExport, export, markdown
from courselens.exports.subject import one_line
from courselens.exports.text_layer import draw_unseen
from courselens.exports.western import in_western_letters
from courselens.finding import NotFound
from pipeline_lib.records import WHOLE_PAGE, Kind, Region
from pipeline_lib.training.label_files.coco import read_coco

MPEG7 = {"": "urn:mpeg:mpeg7:schema:2001"}
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@dataclass(frozen=True)
class Without:
    ending: str

    def may_see(self, entry):
        return not entry.path.endswith(self.ending)


def made(lecture, form, view=None, file=None, **options):
    return b"".join(export(view or lecture.searcher.view(), file or lecture.name, form, **options).chunks())


def page_of(archive):
    return BeautifulSoup(MARKDOWN.render(ZipFile(BytesIO(archive)).read("summary.md").decode()), "html.parser")


def links_of(document):
    found, buffer = set(), ctypes.create_string_buffer(500)
    for page in document:
        place, link = ctypes.c_int(0), raw.FPDF_LINK()
        while raw.FPDFLink_Enumerate(page, place, link):
            raw.FPDFAction_GetURIPath(document, raw.FPDFLink_GetAction(link), buffer, len(buffer))
            found.add(buffer.value.decode())
    return found


def test_a_pdf_has_each_slide_once_with_its_words_on_it_and_links_to_every_showing(lecture):
    document = pypdfium2.PdfDocument(made(lecture, "pdf", link=lambda seconds: f"https://host/a (1)?t={seconds:.0f}"))
    images = [each for page in document for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    text = " ".join(page.get_textpage().get_text_range() for page in document)
    assert len(images) == 2
    for words in ("The mean of the sample is 4.68", "<script> error", "Привет, 世界 𠀀.", "slide 2 of slides.pdf"):
        assert words in text
    assert links_of(document) >= {f"https://host/a%20%281%29?t={seconds}" for seconds in (0, 6, 12, 13)}
    left, bottom, right, top = images[0].get_bounds()
    row = top - (top - bottom) * 150 / 540
    seen = document[0].get_textpage().get_text_bounded(left, row, right, row + 8)
    assert seen.strip() == "Minimise the squared error"
    assert any("Linear regression" in mark.get_title() for mark in document.get_toc())


@pytest.mark.parametrize("line", ["Größe λ ≤ ∞", "梯度下降 𠀀😀", "שלום עולם", "مرحبا بالعالم", "हिन्दी", ") Tj (\\"])
def test_unseen_text_is_read_back_in_any_script_and_draws_nothing(line):
    canvas = Canvas(out := BytesIO(), (300, 100))
    draw_unseen(canvas, line, 10, 40, 200, 20)
    canvas.save()
    page = pypdfium2.PdfDocument(out.getvalue())[0]
    assert sorted(page.get_textpage().get_text_bounded().split()) == sorted(line.split())
    assert page.render().to_numpy().min() == 255


def test_markdown_has_pictures_times_and_speech_and_makes_no_markup_of_them(lecture):
    archive = made(lecture, "markdown")
    page = page_of(archive)
    assert {image["src"] for image in page("img")} == set(ZipFile(BytesIO(archive)).namelist()) - {"summary.md"}
    assert len(page("img")) == 2
    assert {link["href"] for link in page("a")} == {f"week%20%231.mp4#t={time}" for time in (0, 1, 6, 7, 12, 13)}
    assert not page(["b", "script", "em"])
    for words in ("Markup <b>stays</b> text", "a_b * [c](d) & e --> f", "<script>", "Shown at 0:00, 0:12"):
        assert words in page.text
    assert page.text.index("Back to regression") < page.text.index("a_b")


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text("ab1. )\n\t\r`*_[]<>&|~#!-+=:\\/;\0", min_size=1), st.sampled_from([Kind.TEXT, Kind.FORMULA, Kind.CODE]))
def test_any_text_renders_as_itself_in_markdown(text, kind):
    page = BeautifulSoup(MARKDOWN.render(markdown._region(Region(kind, WHOLE_PAGE, text, 1), "")), "html.parser")
    assert {tag.name for tag in page()} <= {"p", "br", "pre", "code"}
    assert one_line(page.text) == one_line(text)


def test_a_table_keeps_its_cells_in_markdown():
    table = markdown._region(Region(Kind.TABLE, WHOLE_PAGE, "x\tP(a|b)\n1\t2\t*3*", 1), "")
    cells = BeautifulSoup(MARKDOWN.render(table), "html.parser")(["th", "td"])
    assert [cell.text for cell in cells] == ["x", "P(a|b)", "", "1", "2", "*3*"]


def test_ffmpeg_reads_the_captions_and_the_chapters(lecture):
    def cues(form):
        with av.open(BytesIO(made(lecture, form)), format="webvtt") as track:
            return [(packet.pts, packet.duration, bytes(packet).decode()) for packet in track.demux() if packet.size]

    assert cues("captions")[:2] == [
        (1000, 3500, "We minimise the &lt;script&gt; error --&gt; zero."),
        (7000, 3500, "Привет, 世界 𠀀."),
    ]
    assert cues("chapters")[0][::2] == (0, "Linear regression")


def test_mpeg7_has_the_forms_that_opencast_s_parser_needs(lecture):
    data = made(lecture, "mpeg7")
    assert b"<Mpeg7 " in data
    (parts,) = ElementTree.fromstring(data).findall("Description/MultimediaContent/Video/TemporalDecomposition", MPEG7)
    assert parts.get("criteria") == "temporal"
    times = [[each.text for each in segment[0]] for segment in parts]
    assert times == [[f"T00:00:{start:02}:0F1000", "PT00H00M06S0N1000F"] for start in (0, 6, 12)]
    texts = parts[1].findall("SpatioTemporalDecomposition/VideoText", MPEG7)
    assert texts[0].findtext("Text", namespaces=MPEG7) == "Markup <b>stays</b> text"
    box = texts[0].findtext(".//InitialRegion/Box", namespaces=MPEG7)
    assert re.fullmatch(r"\d+ \d+ \d+ \d+", box)
    assert int(box.split()[0]) == pytest.approx(82, abs=6)


def test_parquet_and_coco_hold_the_same_regions_and_coco_can_be_trained_on(lecture, tmp_path):
    rows = pq.read_table(BytesIO(made(lecture, "parquet"))).to_pylist()
    export(lecture.searcher.view(), lecture.name, "coco").save(tmp_path)
    samples = read_coco(labels := tmp_path / "annotations/instances_default.json", tmp_path)
    found = [(label.kind, pytest.approx(label.box, abs=1e-3)) for sample in samples for label in sample.labels]
    assert [(row["kind"], (row["x0"], row["y0"], row["x1"], row["y1"])) for row in rows] == found
    assert [row["text"] for row in rows] == [each["text"] for each in json.loads(labels.read_text())["annotations"]]
    assert {(row["page"], row["end"], row["same_as"]) for row in rows} == {(1, 6, None), (2, 12, None), (3, 18, 1)}


def test_a_filmed_page_is_straightened_with_its_words_unless_asked_not_to(lecture):
    view = lecture.searcher.view()
    stored, corners = view.stored, ((0, 0), (0.5, 0), (0.5, 0.35), (0, 0.35))
    view.stored = lambda file: ((replace(page, corners=corners), lines) for page, lines in stored(file))
    for straighten, size in ((True, (640, 252)), (False, (1280, 720))):
        archive = ZipFile(BytesIO(made(lecture, "markdown", view, straighten=straighten)))
        assert Image.open(archive.open("images/0001.jpg")).size == size
        text = pypdfium2.PdfDocument(made(lecture, "pdf", view, straighten=straighten))[0].get_textpage()
        assert ("sample is 4.68" in text.get_text_range().partition("Shown at")[0][-40:]) is not straighten


def test_an_export_holds_nothing_that_the_asker_may_not_see(lecture):
    for form in FORMATS:
        with pytest.raises(NotFound):
            made(lecture, form, lecture.searcher.view(Without(".mp4")))
    assert "slides.pdf" not in page_of(made(lecture, "markdown", lecture.searcher.view(Without(".pdf")))).text
    assert "zero" not in page_of(made(lecture, "markdown", lecture.searcher.view(Without(".vtt")))).text


def test_a_deck_has_a_summary_but_no_times(lecture):
    assert not page_of(made(lecture, "markdown", file="ml/slides.pdf"))("a")
    for form in ("captions", "chapters", "mpeg7"):
        with pytest.raises(NothingToExport, match=r"slides\.pdf has no"):
            made(lecture, form, file="ml/slides.pdf")
    with pytest.raises(UsageError, match="must be one of pdf"):
        made(lecture, "docx")


def test_seen_text_keeps_what_it_can_of_other_alphabets():
    texts = ("Größe σ ≤ 1 “ok”", "Příliš dobré, 好 indeed", "Привет, мир")
    assert list(map(in_western_letters, texts)) == [texts[0], "Príliš dobré, · indeed", ""]


def test_speech_with_no_pictures_has_a_summary_but_no_regions(lecture):
    assert "nought" in page_of(made(lecture, "markdown", file="radio/talk.vtt")).text
    assert (
        "nought"
        in pypdfium2.PdfDocument(made(lecture, "pdf", file="radio/talk.vtt"))[0].get_textpage().get_text_bounded()
    )
    with pytest.raises(NothingToExport, match="has no pages"):
        made(lecture, "parquet", file="radio/talk.vtt")
