"""Finds the region that an event's place is today, whatever a reindex has made of its page."""

from collections.abc import Sequence

from courselens.finding import Hit, NotFound, View
from courselens.learners.records import Event
from pipeline_lib.records import Box


def locate(view: View, event: Event) -> Hit | None:
    """Return None if the file has gone or may not be seen. What was said stands for the page that was showing."""
    try:
        regions = _regions(view, event)
    except NotFound:
        return None
    return max(regions, key=lambda hit: (_overlap(hit.box, event.box), hit.salience), default=None)


def _regions(view: View, event: Event) -> Sequence[Hit]:
    if event.start is None:
        return view.page(event.file, event.page).regions if event.page else ()
    begun = [page for page in view.pages(event.file) if page.start is not None and page.start <= event.start]
    numbered = [page for page in begun[-2:] if page.number == event.page]  # speech often leads its slide a little
    return (numbered or begun)[-1].regions if begun else ()


def _overlap(one: Box | None, other: Box | None) -> float:
    """Intersection over union."""
    if one is None or other is None:
        return 0.0
    width, height = (max(min(one[at + 2], other[at + 2]) - max(one[at], other[at]), 0) for at in (0, 1))
    both = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other)) - width * height
    return width * height / both if both else 0.0
