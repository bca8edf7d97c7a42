"""What a new generation must show before it goes live."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from courselens.errors import DamageError, LibraryError
from courselens.finding import view_of
from courselens.jobs.evaluate_queries import NDCG, answer_key, score
from courselens.jobs.judged import JudgedQuery
from courselens.library.catalogue import Holding
from courselens.library.manifest import Generation
from courselens.library.results import medium_in
from courselens.library.snapshot import Library, Snapshot
from index.records import Scope

TOLERANCE = 0.2
"""The share that may be lost. A better model also reads less of what was never text, and spells some words anew."""
SAMPLE = 30
"""Queries for each medium. At this size a model that loses half of all words passes about once in a thousand."""

_WORD = re.compile(r"(?<!\S)[^\W\d_]{4,24}(?!\S)")  # letters alone, and too many of them to be noise


@dataclass(frozen=True, slots=True)
class Check:
    """One finding about a new generation."""

    name: str
    passed: bool
    detail: str


def run_checks(
    snapshot: Snapshot, draft: Generation, failed: int, queries: Sequence[JudgedQuery], tolerance: float
) -> list[Check]:
    """Compare a draft with the live generation, of whose contents it could not redo some number."""
    live, held = snapshot.holdings, snapshot.held(draft)
    wrong = miscounted(snapshot.library, draft, held)
    redone = sum(1 for content, holding in held.items() if live.get(content, holding) != holding)
    checks = [
        Check("documents", not wrong, f"the index is complete for {len(held) - len(wrong):,} of {len(held):,} files"),
        Check("failures", failed <= max(1, tolerance * (redone + failed)), f"{failed:,} failed, {redone:,} redone"),
    ]
    # Medium by medium, since documents with a text layer would hide a model that can no longer read a recording.
    for medium in sorted({medium_in(content) for content in held}):
        pairs = [(live[c], held[c]) for c in sorted(held.keys() & live.keys()) if medium_in(c) == medium]
        for name in ("pages", "words"):
            before, after = (sum(getattr(pair[side], name) for pair in pairs) for side in (0, 1))
            if before:
                checks.append(
                    Check(f"{medium} {name}", after >= (1 - tolerance) * before, f"{before:,}, now {after:,}")
                )
        if tried := list(_try_sample(snapshot, draft, pairs)):
            missed = [word for word, found in tried if not found]
            detail = f"{len(tried) - len(missed)} of {len(tried)} found" + (f"; not {missed[0]!r}" if missed else "")
            checks.append(Check(f"{medium} queries", len(missed) <= tolerance * len(tried), detail))
    return [*checks, _try_judged(snapshot, draft, queries, tolerance)] if queries else checks


def miscounted(library: Library, generation: Generation, held: Mapping[str, Holding]) -> list[str]:
    """Name the contents of which a generation's indices do not have all that their results give."""
    if generation.text is None:
        return [content for content, holding in held.items() if holding.documents]
    return library.indices.incomplete(generation.text, held)


def _try_sample(
    snapshot: Snapshot, draft: Generation, pairs: Sequence[tuple[Holding, Holding]]
) -> Iterator[tuple[str, bool]]:
    """Draw words from the live results, and yield each with whether the draft finds it in the same file."""
    from courselens.library.documents import documents
    from index.ranking import rank

    library = snapshot.library
    indices = draft.text and library.indices.open(draft.text, snapshot.held(draft))
    chance = random.Random(len(pairs))  # a check that is run again gives the same answer
    worded = [pair for pair in pairs if pair[0].words]
    files = chance.sample(worded, min(SAMPLE, len(worded)))
    for old, new in files:
        try:
            texts = [passage.text for document in documents(library.store, old) for passage in document.passages]
        except DamageError:  # no fault of the draft
            continue
        words = sorted({word for text in texts for word in _WORD.findall(text)})
        for word in chance.sample(words, min(SAMPLE // len(files), len(words))):
            found = indices and rank(indices.text, f'"{word}"', Scope(frozenset([new.content])), 1)
            yield word, bool(found)


def _try_judged(snapshot: Snapshot, draft: Generation, queries: Sequence[JudgedQuery], tolerance: float) -> Check:
    """The same queries go to both, so chance plays little part, and the share that may be lost is smaller."""
    name, view = "judged queries", view_of(snapshot, draft)
    key, left_out = answer_key(queries, view)
    unused = f"; {len(left_out)} left out, since {left_out[0]}" if left_out else ""
    if not key:
        return Check(name, False, f"none has an answer in the library{unused}")
    after = score(view, key)
    now = f"{after.scores[NDCG]:.3f} on {len(key):,}"
    if after.notices:
        return Check(name, False, after.notices[0])
    try:
        before = score(view_of(snapshot, snapshot.manifest.live), key)
    except LibraryError:  # a reindex is how such an index is mended
        return Check(name, after.scores[NDCG] > 0, f"nDCG {now}; the live index cannot be searched{unused}")
    loss, query = max((old.ndcg - new.ndcg, new.query) for old, new in zip(before.queries, after.queries, strict=True))
    detail = f"nDCG {before.scores[NDCG]:.3f}, now {now}{f'; {query!r} loses most' if loss > 0 else ''}{unused}"
    return Check(name, after.scores[NDCG] >= (1 - tolerance**2) * before.scores[NDCG], detail)
