"""All that one audience can ask of a library. What it may not see is not found, just as if it did not exist."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from courselens.errors import LibraryError
from courselens.finding import answers, browsing
from courselens.finding.questions import UNFILTERED, Filters, Question, check_length, check_top
from courselens.finding.records import Course, Features, File, Hit, Original, PageView, Picture, Results
from courselens.finding.sight import Sight
from courselens.library.snapshot import PAUSE_SECONDS, READS
from pipeline_lib.records import Cue, Line, Page, Region

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from pipeline_lib.summary.chapters import Chapter

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


def _steady(
    method: Callable[Concatenate["View", _Arguments], _Answer],
) -> Callable[Concatenate["View", _Arguments], _Answer]:
    """Ask again, of what is live by then, if a prune or an erase may have deleted what the view was reading."""

    @wraps(method)
    def steady(view: "View", /, *arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Answer:
        for _ in range(READS):
            try:
                return method(view, *arguments, **options)
            except LibraryError:
                if view._renew is None:
                    raise
            failed, view._sight = view._sight, view._renew()
            if view._sight.edition is failed.edition:  # at most its copies in the cache were being deleted
                time.sleep(PAUSE_SECONDS)
                break
        return method(view, *arguments, **options)

    return steady


class View:
    """A file is named by its id or its path. A wrong argument raises `UsageError`, and an unknown id `NotFound`."""

    def __init__(self, sight: Sight, renew: Callable[[], Sight] | None = None) -> None:
        self._sight, self._renew = sight, renew

    @property
    def key(self) -> int:
        """Stays the same while the audience and what is live do, so that callers can cache by it."""
        return self._sight.serial

    @_steady
    def search(self, question: Question) -> Results:
        return answers.answer(self._sight, question)

    def similar(self, hit: str, filters: Filters = UNFILTERED, top: int = 10, offset: int = 0) -> Results:
        """Find what means or looks the same as a hit, apart from its own page and that page's twins and showings."""
        return self.search(Question(like=hit, filters=filters, top=top, offset=offset))

    @_steady
    def hit(self, hit: str) -> Hit:
        """Return the hit that has an id, with its links."""
        return answers.single(self._sight, hit)

    @_steady
    def features(self, hits: Sequence[str], *, looks: bool = True) -> dict[str, Features]:
        """Return the features of some hits by their ids, leaving out those of files that are not found."""
        return answers.features(self._sight, hits, looks)

    @_steady
    def near(self, vector: "NDArray[np.float32]", filters: Filters = UNFILTERED, top: int = 10) -> list[Hit]:
        """Return the hits nearest in meaning to a vector. Each one's score is its cosine."""
        check_top(top)
        return answers.near(self._sight, vector, filters, top)

    @_steady
    def salient(self, filters: Filters = UNFILTERED, top: int = 10) -> list[Hit]:
        """Return the most salient regions of the newest files, a few of each. Each one's score is its salience."""
        check_top(top)
        return browsing.salient(self._sight, filters, top)

    @_steady
    def suggest(self, text: str, filters: Filters = UNFILTERED, top: int = 8) -> list[str]:
        """Return a query with its last word completed in several ways, each of which finds something."""
        check_length(text)
        check_top(top)
        return answers.suggest(self._sight, text, filters, top)

    def courses(self) -> list[Course]:
        return list(self._sight.visible.courses)

    def files(self, filters: Filters = UNFILTERED, top: int | None = None, offset: int = 0) -> list[File]:
        """List files by course and path. One that two courses share is listed in both."""
        return browsing.files(self._sight, filters, slice(offset, None if top is None else offset + top))

    def count_files(self, filters: Filters = UNFILTERED) -> int:
        return len(self._sight.select(filters).files)

    def file(self, file: str) -> File:
        """Given the id of captions that have a recording, this and the methods below answer for the recording."""
        return browsing.file(self._sight, self._sight.place(file))

    def original(self, file: str) -> Original:
        """Tell where a file's media is, to stream it."""
        place = self._sight.place(file)
        return Original(place.origin, place.face, place.media)

    @_steady
    def pages(self, file: str) -> list[PageView]:
        return browsing.pages(self._sight, self._sight.place(file))

    @_steady
    def page(self, file: str, number: int) -> PageView:
        return browsing.page(self._sight, self._sight.place(file), number)

    @_steady
    def jpeg(self, file: str, number: int) -> Picture:
        """Return a page's picture. Its bytes are read only when they are asked for."""
        return browsing.picture(self._sight, self._sight.place(file), number)

    def stored(self, file: str) -> Iterator[tuple[Page, tuple[Line, ...]]]:
        """Return a file's pages, one at a time, each with its picture and its lines of text."""
        return browsing.stored(self._sight, self._sight.place(file))

    @_steady
    def regions(self, file: str) -> list[tuple[Region, ...]]:
        """Return the regions of each of those pages as they were found, those without words too."""
        return browsing.regions(self._sight, self._sight.place(file))

    @_steady
    def regions_on(self, file: str, number: int) -> tuple[Region, ...]:
        return browsing.regions_on(self._sight, self._sight.place(file), number)

    @_steady
    def cues(self, file: str) -> list[Cue]:
        """Return what is said in a recording: its caption file's cues, or else its own, or else another angle's."""
        return browsing.cues(self._sight, self._sight.place(file))

    @_steady
    def chapters(self, file: str) -> list["Chapter"]:
        return browsing.chapters(self._sight, self._sight.place(file))
