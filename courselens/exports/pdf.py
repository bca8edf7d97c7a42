"""A summary as a PDF: each picture with its words unseen on top, links to its times, and what was said."""

from pathlib import Path
from typing import IO

from reportlab import rl_config
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

from courselens.clock import clock
from courselens.exports.subject import Subject, one_line, size_of
from courselens.exports.summary import Sheet, summarise
from courselens.exports.text_layer import draw_unseen
from courselens.exports.western import in_western_letters
from courselens.scratch import scratch_folder
from pipeline_lib.records import Box, Cue, Kind
from pipeline_lib.summary.chapters import Chapter

WIDTH, HEIGHT, MARGIN = 595, 842, 42
"""Points of A4."""
COLUMN, TALLEST = WIDTH - 2 * MARGIN, HEIGHT - 2 * MARGIN - 40
GUTTER = 42
"""Points to the left of a paragraph, for its time."""
LEADING, GAP = 1.35, 8
BODY, TITLE, CHAPTER, SMALL = ("Helvetica", 10), ("Helvetica-Bold", 17), ("Helvetica-Bold", 13), ("Helvetica", 9)
INK, FAINT, LINK = (0.1, 0.1, 0.1), (0.42, 0.42, 0.42), (0.05, 0.3, 0.7)
NOTED = "The text is in the note at the right."

rl_config.useA85 = 0  # pictures go in as they are, and not a quarter larger

Style = tuple[str, int]


def write_pdf(subject: Subject, out: IO[bytes]) -> None:
    with scratch_folder() as folder:
        pages = _Pages(subject, Canvas(out, (WIDTH, HEIGHT)), folder)
        waiting = None  # a chapter's heading stays with what follows it
        for part in summarise(subject):
            if waiting:
                pages.chapter(waiting, _picture_size(part)[1] if isinstance(part, Sheet) else 0)
            waiting = part if isinstance(part, Chapter) else None
            if isinstance(part, Sheet):
                pages.sheet(part)
            elif isinstance(part, Cue):
                pages.speech(part)
        if waiting:
            pages.chapter(waiting, 0)
        pages.save()


class _Pages:
    """Sets one thing under another, and turns the page where there is no room."""

    def __init__(self, subject: Subject, canvas: Canvas, folder: Path) -> None:
        self._subject, self._canvas, self._folder = subject, canvas, folder
        self._top, self._marks, self._depth = float(HEIGHT - MARGIN), 0, 0
        canvas.setTitle(subject.name)
        canvas.setAuthor("")
        canvas.setSubject(one_line(subject.file.course))
        canvas.setCreator("Courselens")
        self._paragraph(subject.name, TITLE)

    def chapter(self, chapter: Chapter, following: float) -> None:
        summary = simpleSplit(one_line(chapter.summary), *BODY, COLUMN - GUTTER)
        self._make_room(min(following, TALLEST / 2) + (len(summary) + 5) * LEADING * BODY[1])
        self._bookmark(f"{clock(chapter.start)} {one_line(chapter.title)}", 0)
        self._depth = 1
        self._paragraph(one_line(chapter.title), CHAPTER, chapter.start)
        self._paragraph(one_line(chapter.summary), BODY, indent=GUTTER, colour=FAINT)

    def speech(self, paragraph: Cue) -> None:
        self._paragraph(paragraph.text, BODY, paragraph.start)

    def sheet(self, sheet: Sheet) -> None:
        canvas, (width, height) = self._canvas, _picture_size(sheet)
        self._make_room(height + 2 * LEADING * SMALL[1])
        self._bookmark(sheet.title or f"Page {sheet.number}", self._depth)
        # From a file, ReportLab takes a JPEG without decoding it.
        (image := self._folder / f"{sheet.number}.jpg").write_bytes(sheet.jpeg)
        canvas.drawImage(str(image), MARGIN, self._top - height, width, height)
        image.unlink()
        canvas.setStrokeGray(0.8)
        canvas.rect(MARGIN, self._top - height, width, height)

        def placed(box: Box) -> tuple[float, float, float, float]:
            x0, y0, x1, y1 = box
            return MARGIN + x0 * width, self._top - y1 * height, (x1 - x0) * width, (y1 - y0) * height

        for line in sheet.lines:
            draw_unseen(canvas, one_line(line.text), *placed(line.box))
        for region in sheet.regions:
            if region.start is not None and region.kind not in (Kind.FURNITURE, Kind.PRESENTER):
                self._link(region.start, *placed(region.box))
        self._top -= height + 2
        self._legend(sheet)
        for paragraph in sheet.said:
            self.speech(paragraph)
        self._top -= GAP

    def save(self) -> None:
        self._canvas.showOutline()
        self._canvas.save()

    def _legend(self, sheet: Sheet) -> None:
        left = MARGIN + self._write("Shown at" if sheet.times else f"Page {sheet.number}", MARGIN, SMALL, FAINT)
        for time in sheet.times:
            if left > WIDTH - MARGIN - GUTTER:
                left, self._top = MARGIN, self._top - LEADING * SMALL[1]
                self._make_room(LEADING * SMALL[1])
            left += 5 + self._time(time, left + 5, SMALL)
        slide = in_western_letters(sheet.slide) or sheet.slide.partition(" of ")[0]
        if rows := simpleSplit(slide, *SMALL, WIDTH - MARGIN - left):
            self._write(rows[0], WIDTH - MARGIN - self._canvas.stringWidth(rows[0], *SMALL), SMALL, FAINT)
        self._top -= LEADING * SMALL[1] + GAP

    def _paragraph(
        self, text: str, style: Style, time: float | None = None, indent: int = 0, colour: tuple[float, ...] = INK
    ) -> None:
        """PDF's own fonts have only Western letters. Other text is also a note, set in the viewer's fonts."""
        if not text and time is None:
            return
        left, step = MARGIN + (indent if time is None else GUTTER), LEADING * style[1]
        self._make_room(step)
        if time is not None:
            self._time(time, MARGIN, SMALL, style[1])
        if (seen := in_western_letters(text)) != text:
            self._canvas.textAnnotation(text, (WIDTH - MARGIN, self._top - 16, WIDTH - MARGIN + 16, self._top))
            draw_unseen(self._canvas, text, left, self._top - step, WIDTH - MARGIN - left, 1)
            text, style, colour = (seen, style, colour) if seen else (NOTED, SMALL, FAINT)
        for row in simpleSplit(text, *style, WIDTH - MARGIN - left) or [""]:
            self._make_room(step)
            self._write(row, left, style, colour)
            self._top -= step
        self._top -= GAP / 2

    def _time(self, seconds: float, left: float, style: Style, drop: float = 0) -> float:
        width = self._write(clock(seconds), left, style, LINK, drop)
        self._link(seconds, left, self._top - (drop or style[1]) - 2, width, style[1] + 2)
        return width

    def _write(self, text: str, left: float, style: Style, colour: tuple[float, ...], drop: float = 0) -> float:
        """Set one row with its baseline ``drop`` or its own size below the top, and return its width."""
        self._canvas.setFont(*style)
        self._canvas.setFillColorRGB(*colour)
        self._canvas.drawString(left, self._top - (drop or style[1]), text)
        return float(self._canvas.stringWidth(text, *style))

    def _link(self, seconds: float, x: float, y: float, width: float, height: float) -> None:
        self._canvas.linkURL(self._subject.address(seconds), (x, y, x + width, y + height))

    def _bookmark(self, title: str, depth: int) -> None:
        self._marks += 1
        self._canvas.bookmarkHorizontalAbsolute(key := f"mark{self._marks}", self._top + GAP)
        self._canvas.addOutlineEntry(title, key, depth, closed=True)

    def _make_room(self, height: float) -> None:
        if self._top - height < MARGIN and self._top < HEIGHT - MARGIN:
            self._canvas.showPage()
            self._top = HEIGHT - MARGIN


def _picture_size(sheet: Sheet) -> tuple[float, float]:
    width, height = size_of(sheet.jpeg)
    scale = min(COLUMN / width, TALLEST / height)
    return width * scale, height * scale
