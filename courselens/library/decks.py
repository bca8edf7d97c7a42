"""A stored deck or recording in the form that alignment takes. Pictures and regions are read only if asked for."""

from collections.abc import Mapping, Sequence
from functools import cache

from courselens.library import tables
from courselens.library.results import Result
from pipeline_lib.records import Line, Region
from pipeline_lib.summary.alignment import Deck


def load_deck(result: Result, words: Mapping[int, Sequence[Line]] | None = None, *, regions: bool = False) -> Deck:
    """Return a result as a deck. `words` stand in for its own, while those are not yet stored."""
    times, album = tables.load_times(result), tables.load_album(result)

    def jpeg(page: int) -> bytes:
        return result.read(result.picture(album[page][0]), album[page][0])

    @cache
    def all_regions() -> dict[int, tuple[Region, ...]]:
        return dict(zip(album, tables.load_regions(result), strict=True))

    lines = dict(zip(album, tables.load_words(result), strict=True)) if words is None else words
    starts = {page: start for page, start, _ in times if start is not None}
    return Deck(result.content, lines, jpeg, starts, (lambda page: all_regions()[page]) if regions else None)
