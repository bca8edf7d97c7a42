"""Finds the paragraphs of a PPTX shape among the lines of the rendered page."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rapidfuzz import fuzz

from pipeline_lib.records import Face
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.corpus.draft import Draft, Run

LIKENESS = 88
"""Per cent. Ligatures, symbols and the order of scripts differ a little between a deck and its rendering."""
OVERFLOW = 10, 60
"""Pixels by which text may leave its box, sideways and up or down."""
SHORT = 4
"""Fewer letters are found in almost any text."""
OPENING = 12
"""The characters by which the first line of a paragraph is known."""

_BULLET = re.compile(r"[^\w\s(\[\"“„']\s|•|\(?\d{1,2}[.)]\s")


@dataclass(frozen=True, slots=True)
class Item:
    """A paragraph with those that are indented below it."""

    letters: str
    displayed: bool
    """Whether it holds displayed mathematics."""


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def items_of(shape: Any) -> list[Item]:
    """Read a shape's top-level paragraphs, with the text of their equations."""
    items: list[Item] = []
    top = (0, 0)
    for paragraph in shape.text_frame.paragraphs:
        element = paragraph._element
        text = letters("".join(node.text or "" for node in element.iter("{*}t")))
        if not text:
            continue
        displayed = element.find(".//{*}oMathPara") is not None
        depth = paragraph.level, int(next(iter(element.xpath("a:pPr/@marL")), 0))
        if items and (depth[0] > top[0] or (depth[0] == top[0] and depth[1] > top[1] > 0)):
            items[-1] = Item(items[-1].letters + text, items[-1].displayed or displayed)
        else:
            items.append(Item(text, displayed))
            top = depth
    return items


def lines_of(draft: Draft, rect: Rect, items: Sequence[Item]) -> list[Run]:
    """Return, in reading order, the free lines that spell parts of a shape's text."""
    text = "".join(item.letters for item in items)

    def belongs(run: Run) -> bool:
        own = letters(run.text)
        if run.face is Face.MATH or (run.face is Face.MONO and not own):
            return run.rect.mostly_in(rect)
        if len(own) < SHORT:
            return run.rect.mostly_in(rect) and any(map(str.isalpha, own)) and own in text
        likeness = fuzz.partial_ratio if len(own) < len(text) else fuzz.ratio
        return run.rect.mostly_in(rect.grown(*OVERFLOW)) and likeness(own, text) >= LIKENESS

    runs = [run for run in draft.free if belongs(run)]
    rows = {run: min(other.rect.y for other in runs if other is run or other.rect.level_with(run.rect)) for run in runs}
    return sorted(runs, key=lambda run: (rows[run], run.rect.x0))


def spells(runs: Sequence[Run], text: str) -> bool:
    return fuzz.ratio("".join(letters(run.text) for run in runs), text) >= LIKENESS


def split_lines(runs: Sequence[Run], items: Sequence[Item]) -> Iterator[tuple[Sequence[Run], bool]]:
    """Yield the lines of each item, and whether they are surely that item and nothing else."""
    start, pending = 0, [items[0]]
    for item in items[1:]:
        # Items may begin alike, so the best opening is the one that leaves the right amount of text before it.
        openings = [at for at in range(start + 1, len(runs)) if _opens(runs[at], item)]
        if openings:
            length = sum(len(part.letters) for part in pending)
            misfits = [abs(sum(len(letters(run.text)) for run in runs[start:at]) - length) for at in openings]
            end = openings[misfits.index(min(misfits))]
            yield _judged(runs[start:end], pending)
            start, pending = end, []
        pending.append(item)
    yield _judged(runs[start:], pending)


def is_bulleted(draft: Draft, run: Run) -> bool:
    return draft.with_bullet(run.rect).x0 < run.rect.x0 or bool(_BULLET.match(run.text))


def _opens(run: Run, item: Item) -> bool:
    own = letters(run.text)
    return any(len(text) > 1 and item.letters.startswith(text[:OPENING]) for text in (own, own.lstrip("0123456789")))


def _judged(runs: Sequence[Run], items: Sequence[Item]) -> tuple[Sequence[Run], bool]:
    return runs, len(items) == 1 and not items[0].displayed and spells(runs, items[0].letters)
