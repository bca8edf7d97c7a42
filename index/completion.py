"""Finishes what a person is typing, from the text of the best permitted pages, so nothing else can show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from index.analysis import is_unspaced, located_words
from index.grammar import FUNCTION_WORDS
from index.query import Query, parse
from index.records import FURNITURE, TITLE, Scope, TextEngine

PAGES_READ = 60
SHORTEST_STUB = 2
"""Letters of a first word. One letter begins too many."""
MOST_FURTHER_WORDS = 3
"""That a completion adds to the word being typed."""
IN_TITLE = 3
"""A title names its subject, so it counts as this many other pages."""
FEWEST_VOTES = 2
"""For a completion of several words. Once in passing is no phrase."""


def completions(engine: TextEngine, text: str, scope: Scope, top: int) -> list[str]:
    """Return whole queries that begin with `text`, the likeliest first, in lower case and with their accents."""
    typed = located_words(text)
    if not typed or not scope.contents or (len(typed) == 1 and len(typed[0][0]) < SHORTEST_STUB):
        return []
    *before, stub = (word for word, _, _ in typed)
    votes: Counter[str] = Counter()
    single: set[str] = set()
    for _, document in engine.retrieve(_begun(engine, scope, before, stub), scope, PAGES_READ):
        on_page: dict[str, int] = {}
        for passage in document.passages:
            if passage.kind != FURNITURE and scope.kind in (None, passage.kind):
                for ending, further in _endings(passage.text, before, stub):
                    on_page[ending] = max(on_page.get(ending, 1), IN_TITLE * (passage.kind == TITLE))
                    single |= {ending} if further <= is_unspaced(stub) else set()
        votes.update(on_page)
    likely = sorted(votes, key=lambda ending: (-votes[ending], len(ending), ending))
    whole = (text[: typed[-1][1]] + ending for ending in likely if ending in single or votes[ending] >= FEWEST_VOTES)
    return [each for each in whole if each.lower() != text.strip().lower()][:top]


def _begun(engine: TextEngine, scope: Scope, before: Sequence[str], stub: str) -> Query:
    """Return a query for pages with the last finished word, and a word that begins with the stub."""
    terms = parse(" ".join([*before[-1:], stub]), partial(engine.statistics, scope)).terms
    last = next((term for term in terms if term.text == stub), None)
    if last is None:  # the second of two characters that are indexed as a pair
        return Query(terms, (), ())
    begun = replace(last, prefix=not is_unspaced(stub), typos=0, form=None, essential=True)
    return Query((begun,), tuple((word,) for word in before[-3:]), ())


def _endings(text: str, before: Sequence[str], stub: str) -> Iterator[tuple[str, int]]:
    """Yield a passage's words from the stub on, each with the number of words that it adds."""
    located = located_words(text)
    for at, (word, start, end) in enumerate(located):
        if not word.startswith(stub) or (before and (at == 0 or located[at - 1][0] != before[-1])):
            continue
        yield text[start:end].lower(), 0
        for further, (following, begins, ends) in enumerate(located[at + 1 : at + 1 + MOST_FURTHER_WORDS], 1):
            if text[end:begins] not in ("", " ", "-") or not following.isalpha():
                break
            end = ends
            if following not in FUNCTION_WORDS:
                yield text[start:end].lower(), further
