"""Derives a page's regions from the shapes of the PPTX slide that it shows."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER

from pipeline_lib.records import Face, Kind
from pipeline_lib.regions.geometry import Rect, hull
from pipeline_lib.training.corpus.draft import Draft, Run
from pipeline_lib.training.corpus.drawings import NEAR, add_drawings
from pipeline_lib.training.corpus.paragraphs import Item, is_bulleted, items_of, lines_of, spells, split_lines

TITLES = PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE
FURNITURE = PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.SLIDE_NUMBER
SENTENCE = 30
"""A text box with fewer letters may be the label of a diagram."""
MONO_SHARE = 0.8
INDENT, WRAP_GAP = 0.6, 0.6
"""In line heights: the least indent, and the most space between the lines of one paragraph."""
HEADING_BAND, FOOTER_BAND = 0.2, 0.9
"""Shares of the page's height, above and below which a plain text box may be the title or a footer."""
BACKGROUND_SHARE = 0.9

_PICTURE = "self::p:pic | self::p:grpSp | .//a:graphicData[contains(@uri, 'chart') or contains(@uri, 'diagram')]"


def shown_slides(path: Path) -> list[Any]:
    """Return the slides that the show includes, with the shapes that hold equations brought into view."""
    slides = [slide for slide in Presentation(str(path)).slides if slide.element.get("show") not in ("0", "false")]
    for slide in slides:
        for wrapper in slide.shapes.element.findall("{*}AlternateContent"):
            wrapper.getparent().replace(wrapper, wrapper[0][0])
    return slides


def add_shapes(draft: Draft, slide: Any) -> None:
    """Add a slide's shapes to the draft of its page."""
    pictures, loose, boxes = [], [], []
    for shape in sorted(slide.shapes, key=lambda shape: not shape.is_placeholder):
        rect = _frame(draft, shape, slide.part.package.presentation_part.presentation)
        role = shape.placeholder_format.type if shape.is_placeholder else None
        items = items_of(shape) if shape.has_text_frame else []
        if runs := lines_of(draft, rect, items) if items else []:
            if role is None:
                boxes.append((runs, items))
            else:
                _add_placeholder(draft, role, runs, items)
        elif getattr(shape, "has_table", False):
            draft.add(Kind.TABLE, draft.shrunk(rect) or rect)
        elif shape.element.xpath(_PICTURE):
            pictures.append(rect)
        elif role is None and rect.area < BACKGROUND_SHARE * draft.whole.area and (inked := draft.shrunk(rect)):
            loose.append(inked)
    drawn, titled = [*pictures, *loose], slide.shapes.title is not None and bool(slide.shapes.title.text.strip())
    for runs, items in boxes:
        rect = hull(run.rect for run in runs)
        if _is_code(runs) or _stands_alone(draft, rect, items, drawn, titled):
            _add_body(draft, runs, items)
        else:
            loose.append(rect)
    add_drawings(draft, pictures, loose)


def _frame(draft: Draft, shape: Any, deck: Any) -> Rect:
    x, y, width, height = (side or 0 for side in (shape.left, shape.top, shape.width, shape.height))
    if round(getattr(shape, "rotation", 0) / 90) % 2:
        x, y, width, height = x + (width - height) / 2, y + (height - width) / 2, height, width
    across, down = deck.slide_width, deck.slide_height
    return draft.rect((x / across, y / down, (x + width) / across, (y + height) / down))


def _add_placeholder(draft: Draft, role: PP_PLACEHOLDER, runs: Sequence[Run], items: Sequence[Item]) -> None:
    if role in (*TITLES, *FURNITURE):
        kind = Kind.TITLE if role in TITLES else Kind.FURNITURE
        whole = spells(runs, "".join(item.letters for item in items))
        close = all(below.rect.gap_y(above.rect) < above.rect.height for above, below in pairwise(runs))
        draft.add(kind if whole and close else None, hull(run.rect for run in runs))
    elif role == PP_PLACEHOLDER.SUBTITLE and len(items) > 1:  # its paragraphs are often the lines of one address
        draft.add(None, hull(run.rect for run in runs))
    else:
        _add_body(draft, runs, items)


def _stands_alone(draft: Draft, rect: Rect, items: Sequence[Item], drawn: Sequence[Rect], titled: bool) -> bool:
    return (
        max(len(item.letters) for item in items) >= SENTENCE
        and (titled or rect.y0 > HEADING_BAND * draft.whole.height)
        and rect.y < FOOTER_BAND * draft.whole.height
        and all(rect.gap(other) > NEAR for other in drawn)
    )


def _is_code(runs: Sequence[Run]) -> bool:
    return len(runs) > 1 and sum(run.face is Face.MONO for run in runs) >= MONO_SHARE * len(runs)


def _add_body(draft: Draft, runs: Sequence[Run], items: Sequence[Item]) -> None:
    if _is_code(runs):
        whole = spells(runs, "".join(item.letters for item in items))
        draft.add(Kind.CODE if whole else None, hull(run.rect for run in runs))
        return
    found: list[tuple[Kind | None, Rect]] = []
    for own, sure in split_lines(runs, items):
        rect, size = hull(draft.with_bullet(run.rect) for run in own), own[0].rect.height
        # Authors also indent with tabs and wrap lines by hand, so a new paragraph may go on with the one above.
        if found and (
            rect.x0 - found[-1][1].x0 > INDENT * size
            or (rect.gap_y(found[-1][1]) < WRAP_GAP * size and not is_bulleted(draft, own[0]))
        ):
            found[-1] = None, hull([found[-1][1], rect])
        else:
            found.append((Kind.TEXT if sure and _is_prose(own) else None, rect))
    for kind, rect in found:
        draft.add(kind, rect)


def _is_prose(runs: Sequence[Run]) -> bool:
    """Whether every row has prose in it, so that none is a displayed formula or a listing."""
    return all(any(other.face is Face.PROSE and other.rect.level_with(run.rect) for other in runs) for run in runs)
