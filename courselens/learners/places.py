"""Finds the region that an event's place is today, whatever a reindex has made of its page."""

from collections.abc import Sequence

from courselens.finding import Hit, NotFound, View
from courselens.learners.records import Event
from pipeline_lib.regions.sides import iou, sides_of

NOWHERE = (0.0, 0.0, 0.0, 0.0)


def locate(view: View, event: Event) -> Hit | None:
    """Return None if the file has gone or may not be seen. What was said stands for the page that was showing."""
    try:
        regions = _regions(view, event)
    except NotFound:
        return None
    if not regions:
        return None
    overlaps = iou(sides_of([hit.box or NOWHERE for hit in regions]), sides_of([event.box or NOWHERE])).tolist()
    return max(zip(overlaps, regions, strict=True), key=lambda pair: (pair[0], pair[1].salience))[1]


def _regions(view: View, event: Event) -> Sequence[Hit]:
    if event.start is None:
        return view.page(event.file, event.page).regions if event.page else ()
    begun = [page for page in view.pages(event.file) if page.start is not None and page.start <= event.start]
    numbered = [page for page in begun[-2:] if page.number == event.page]  # speech often leads its slide a little
    return (numbered or begun)[-1].regions if begun else ()
