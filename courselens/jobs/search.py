"""``search``: words or a picture in, regions out. What may be found is resolved when the query runs."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from courselens.finding import Filters, Hit, Question, Results, view_of
from courselens.jobs.options import in_force
from courselens.library.snapshot import Library, Snapshot
from courselens.settings import Location, Settings

__all__ = ["Hit", "ask", "search"]


def search(
    text: str = "",
    *,
    image: Location | bytes | None = None,
    like: str | None = None,
    learner: str | None = None,
    course: str | Sequence[str] | None = None,
    term: str | None = None,
    kind: str | None = None,
    scene: str | None = None,
    media: str | None = None,
    since: date | None = None,
    until: date | None = None,
    file: str | None = None,
    top: int = 10,
    offset: int = 0,
    library: Location | None = None,
    settings: Settings | None = None,
) -> list[Hit]:
    """Return the best hits for words, an image, or the id of a hit that they should be `like`.

    Raises `CourselensError` for a wrong call or library. Each call opens the library: to ask often, keep a `Searcher`.
    """
    courses = (course,) if isinstance(course, str) else tuple(course or ())
    filters = Filters(courses, term, kind, media, since, until, file, scene)
    picture = image if image is None or isinstance(image, bytes) else Path(image)
    question = Question(text, picture, like, filters, top, offset)
    return list(ask(question, learner=learner, library=library, settings=settings).hits)


def ask(
    question: Question, *, learner: str | None = None, library: Location | None = None, settings: Settings | None = None
) -> Results:
    """Return a page of hits, with whether there are more and with any notices."""
    settings = in_force(settings, library)

    def answer(snapshot: Snapshot) -> Results:
        view = view_of(snapshot, snapshot.manifest.live)
        if learner is None:
            return view.search(question)
        from courselens.learners import personalise  # loads the database's library

        return view.search(replace(question, rerank=personalise(settings, view, learner)))

    return Library(settings).read(answer)
