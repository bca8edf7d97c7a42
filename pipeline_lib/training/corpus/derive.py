"""Derives labels for the pages of one deck, from its PPTX shapes if it has them and else from its PDF objects."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from pipeline_lib.records import Face, Kind, Line, Page
from pipeline_lib.regions.geometry import hull
from pipeline_lib.training.corpus.draft import WIDTH, Draft
from pipeline_lib.training.corpus.model_labels import Marks
from pipeline_lib.training.corpus.page_objects import add_objects
from pipeline_lib.training.corpus.repeats import Template
from pipeline_lib.training.corpus.slide_shapes import add_shapes, shown_slides

HEADER_BAND, FOOTER_BAND = 0.07, 0.9
"""Shares of the page's height. What repeats between them may be a title that several slides share."""
NAVIGATION = 3
"""So many lines in the header are one row of navigation."""
LARGEST_LOGO, LONGEST_LOGO = 0.04, 0.4
"""Shares of the page's area and width. A picture of the template that exceeds either is a band or a backdrop."""


class Deriver:
    """Labels the pages of one deck."""

    def __init__(self, pages: Sequence[tuple[Page, Sequence[Line]]], template: Template, editable: Path | None) -> None:
        self._template = template
        slides = shown_slides(editable) if editable and editable.suffix == ".pptx" else []
        paired = len(slides) == len(pages)
        self._slides = {page.number: slide for (page, _), slide in zip(pages, slides, strict=False) if paired}
        prose = [line for page, _ in pages for line in page.layer if line.face is Face.PROSE]
        widths = [(line.box[2] - line.box[0]) / len(line.text) for line in prose if not template.has_line(line)]
        self._character_width = WIDTH * median(widths or [1])

    def derive(self, page: Page, lines: Sequence[Line]) -> Marks | None:
        """Return a page's labels, or None if too little of it is sure."""
        if not page.layer:
            return None
        draft = Draft(page, lines)
        self._add_furniture(draft, page)
        if page.number in self._slides:
            add_shapes(draft, self._slides[page.number])
        else:
            pictures = [draft.rect(box) for box in page.pictures if not self._template.has_picture(box)]
            add_objects(draft, pictures, self._character_width)
        return draft.finish()

    def _add_furniture(self, draft: Draft, page: Page) -> None:
        for rect in map(draft.rect, filter(self._template.has_picture, page.pictures)):
            small = rect.area < LARGEST_LOGO * draft.whole.area and rect.width < LONGEST_LOGO * WIDTH
            if small and (logo := draft.shrunk(rect)):
                draft.add(Kind.FURNITURE, logo)
        running = [line.box for line in page.layer if self._template.has_line(line)]
        header = [draft.rect(box) for box in running if box[3] < HEADER_BAND]
        footer = [draft.rect(box) for box in running if box[1] > FOOTER_BAND]
        for rect in [*([hull(header)] if len(header) >= NAVIGATION else header), *footer]:
            draft.add(Kind.FURNITURE, rect)
