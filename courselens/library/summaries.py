"""Finishing a result: its summary describes what is stored, which may be what a rival worker stored first."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

from courselens.library.catalogue import Holding
from courselens.library.recipes import FEATURES
from courselens.library.results import Result, Summary


def complete(result: Result, make: Callable[[], bytes] | None = None, lenders: tuple[str, ...] = ()) -> Result:
    """Make a result whole, and return it. `make` gives its last table, if that may be missing."""
    if not result.is_whole():
        result.store.delete(result.summary_key)
        if make and not result.has(result.stages[-1]):
            result.store.put(result.table(result.stages[-1]), make())
        result.finish(_of_feature(result) if result.stages[-1] in FEATURES else _of_text(result, lenders))
    return result


def _hashes(result: Result, stages: list[str]) -> dict[str, str]:
    return {stage: hashlib.sha256(result.read(result.table(stage))).hexdigest() for stage in stages}


def _of_feature(result: Result) -> Summary:
    summary = Summary(tables=_hashes(result, result.stages[-1:]))
    if result.stages != ["sound"]:
        return summary
    from courselens.library import tables
    from pipeline_lib.media.sound_prints import STEPS_A_SECOND

    seconds = len(tables.load_blob(result)) / STEPS_A_SECOND
    return replace(summary, seconds=seconds, fault=tables.load_fault(result, "sound"))


def _of_text(result: Result, lenders: tuple[str, ...]) -> Summary:
    from courselens.library import tables
    from courselens.library.documents import documents

    summary = Summary(tables=_hashes(result, result.stages), lenders=lenders)
    if "pages" in result.stages:
        times = tables.load_times(result)
        summary = replace(
            summary,
            pages=len(times),
            regions=sum(map(len, tables.load_regions(result))),
            showings=tuple((page, start, end) for page, start, end in times if start is not None and end is not None),
            pictures=tuple(sorted(set(tables.load_pictures(result)))),
            repeats=tuple(tables.load_repeats(result)),
        )
    if "cues" in result.stages:
        faults = (tables.load_fault(result, stage) for stage in ("cues", "speech") if stage in result.stages)
        fault = "; ".join(dict.fromkeys(filter(None, faults))) or None
        summary = replace(summary, cues=sum(1 for _ in tables.load_cues(result)), fault=fault)
    holding = Holding(result.content, result.recipe, summary.pages, summary.regions, summary.cues)
    found = documents(result.store, holding)
    words = [sum(len(passage.text.split()) for passage in document.passages) for document in found]
    return replace(summary, words=sum(words), documents=len(words))
