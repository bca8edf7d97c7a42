"""Cuts a lecture at every moment where a chapter could begin, and says how much speaks for each."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pipeline_lib.records import Cue, Kind, Region
from pipeline_lib.summary.chapters.vocabulary import stems

SPOKEN_SECONDS = 20.0
"""Between the places where speech alone may begin a chapter."""
LONG_SHOWING_SECONDS = 120.0
"""A board, a talking head or a demonstration stays longer, and its topic may shift without a new page."""
NEW_TITLE, SECTION_SLIDE, SAME_TITLE, NEW_SENTENCE = 0.25, 1.0, -0.5, -0.3
"""What a beginning is worth, in the units of `shifts.CHAPTER_COST`."""
PAUSE_WORTH, LONG_PAUSE_SECONDS = 0.15, 4.0
SECTION_WORDS = 3
"""A slide with a title, no picture and at most so many other words announces what follows."""
SENTENCE_CHARACTERS, SENTENCE_PAUSE_SECONDS = 260, 3.0
"""Automatic captions have no full stops, so a sentence also ends at this length or pause."""
TITLE_CHARACTERS = 120
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[^a-z])|(?<=[。？！])")
_ENDED = tuple(".?!。？！")
_CONTINUED = re.compile(r"[\s,:–-]*(?:\(\s*\d+\s*(?:/\s*\d+\s*)?\)|\(?\bcont(?:inued|'?d|\.)\.?\)?)$", re.IGNORECASE)
_NO_CONTENT = (Kind.FURNITURE, Kind.PRESENTER)


@dataclass(frozen=True, slots=True)
class Shown:
    """A recording's page: when it was on screen, and what it held."""

    start: float
    end: float
    regions: Sequence[Region]


@dataclass(frozen=True, slots=True)
class Stretch:
    """A part of a lecture that no chapter divides."""

    start: float
    worth: float
    """Of its start as the start of a chapter."""
    title: str
    is_section: bool
    written: tuple[Region, ...]
    said: tuple[str, ...]


def stretches(shown: Sequence[Shown], cues: Sequence[Cue]) -> list[Stretch]:
    """Return the stretches of pages and cues that are in order of time. The first starts at zero."""
    sentences = list(_sentences(cues))
    worths = dict(_spoken_starts(shown, sentences)) | dict(_page_starts(shown))
    starts = sorted(worths)
    said: list[list[str]] = [[] for _ in starts]
    for sentence in sentences:
        said[_place(starts, (sentence.start + sentence.end) / 2)].append(sentence.text)
    written: list[list[Region]] = [[] for _ in starts]
    for page in shown:
        for region in _body(page):
            written[_place(starts, max(region.start or 0, page.start))].append(region)
    page_starts = [page.start for page in shown]
    result = []
    for at, start in enumerate(starts):
        on = shown[_place(page_starts, start)] if shown else None
        title = _title(on) if on and on.start <= start < on.end else ""
        is_section = bool(on and on.start == start and _is_section(on))
        result.append(Stretch(start if at else 0, worths[start], title, is_section, (*written[at],), (*said[at],)))
    return result


def _place(starts: Sequence[float], time: float) -> int:
    return max(bisect_right(starts, time) - 1, 0)


def _sentences(cues: Sequence[Cue]) -> Iterator[Cue]:
    held = None
    for cue in cues:
        pace, start = (cue.end - cue.start) / max(len(cue.text), 1), cue.start
        for text in filter(None, _SENTENCE_END.split(cue.text)):
            part = Cue(start, start := start + pace * len(text), text)
            if held and _runs_on(held, part):
                part = Cue(held.start, part.end, f"{held.text} {text}")
            elif held:
                yield held
            held = part
    if held:
        yield held


def _runs_on(held: Cue, part: Cue) -> bool:
    fits = len(held.text) + len(part.text) < SENTENCE_CHARACTERS and part.start - held.end < SENTENCE_PAUSE_SECONDS
    return fits and not held.text.endswith(_ENDED)


def _spoken_starts(shown: Sequence[Shown], sentences: Sequence[Cue]) -> Iterator[tuple[float, float]]:
    page_starts, last = [page.start for page in shown], -SPOKEN_SECONDS
    for before, sentence in pairwise([Cue(0, 0, ""), *sentences]):
        page = shown[_place(page_starts, sentence.start)] if shown else None
        if page and page.start - SPOKEN_SECONDS < sentence.start < page.end:
            room = min(sentence.start - page.start, page.end - sentence.start)
            if page.end - page.start < LONG_SHOWING_SECONDS or room < SPOKEN_SECONDS:
                continue
        pause = min(max(sentence.start - before.end, 0) / LONG_PAUSE_SECONDS, 1)
        if sentence.start - last >= SPOKEN_SECONDS * (1 - pause / 2):
            last = sentence.start
            yield round(sentence.start, 3), NEW_SENTENCE + PAUSE_WORTH * pause


def _page_starts(shown: Sequence[Shown]) -> Iterator[tuple[float, float]]:
    before, announced = set[str](), False
    new_title = 0 if sum(map(_is_section, shown)) > 1 else NEW_TITLE  # the author's own outline comes first
    for page in shown:
        title = set(stems(_title(page)))
        if announced or (title and title == before):
            yield page.start, SAME_TITLE
        elif _is_section(page):
            yield page.start, SECTION_SLIDE
        else:
            yield page.start, new_title * len(title - before) / max(len(title), 1)
        before, announced = title or before, _is_section(page)


def _title(page: Shown) -> str:
    title = next((region.text for region in page.regions if region.kind is Kind.TITLE and region.text.strip()), "")
    return _CONTINUED.sub("", " ".join(title.split())[:TITLE_CHARACTERS])


def _body(page: Shown) -> list[Region]:
    return [region for region in page.regions if region.kind not in (Kind.TITLE, *_NO_CONTENT)]


def _is_section(page: Shown) -> bool:
    body = _body(page)
    is_bare = all(region.kind is Kind.TEXT for region in body)
    return bool(_title(page)) and is_bare and sum(len(stems(region.text)) for region in body) <= SECTION_WORDS
