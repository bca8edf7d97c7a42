"""Results as lines of text or as JSON. All that comes from files and their names passes through `plain`."""

from __future__ import annotations

import json
import logging
import shlex
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from courselens.cli.options import FAILED
from courselens.clock import clock

if TYPE_CHECKING:
    from courselens.jobs.analyzing import Analysis
    from courselens.jobs.deferrals import Deferral
    from courselens.jobs.demo import Demo
    from courselens.jobs.export import ExportReport
    from courselens.jobs.failures import Failure
    from courselens.jobs.ingest import IngestReport
    from courselens.jobs.retarget import RetargetReport
    from courselens.jobs.status import Status
    from pipeline_lib.records import Box

EXCERPT_CHARACTERS = 200
"""Of a region's text: two lines of a terminal. JSON has all of it."""
LISTED_FILES = 20
"""Of those passed over. JSON has all of them."""


def plain(text: str) -> str:
    """Return one line with nothing that a terminal would act on: no escape, line break or change of direction."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "\ufffd" for char in text)


def note(message: str) -> None:
    print(plain(message), file=sys.stderr)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def note_logs() -> None:
    """Show what the jobs log as they go. Other libraries' logs, which may quote requests, stay out."""
    for package in ("courselens", "pipeline_lib"):
        logging.getLogger(package).addHandler(_Notes())
        logging.getLogger(package).setLevel(logging.INFO)


def note_failures(failed: Iterable[Failure]) -> None:
    for failure in failed:
        note(f"failed: {failure.source}: {failure.error}")


def end_with_written(report: ExportReport | RetargetReport, as_json: bool) -> None:
    if as_json:
        show_json(report)
    else:
        for written in report.written:
            show(written.path)
    note_failures(report.failed)
    if report.failed:
        raise SystemExit(FAILED)


def deferral(each: Deferral) -> str:
    cause = f", for this reason: {each.cause}" if each.cause else ""
    return f"No {each.stage} yet for {counted(each.files, 'file')}{cause}. A later ingest makes up for it."


def show_json(result: object) -> None:
    print(json.dumps(result, default=asdict), flush=True)


def show_analysis(analysis: Analysis) -> None:
    if analysis.error is not None:
        return
    sizes = {"page": len(analysis.pages), "cue": len(analysis.cues), "chapter": len(analysis.chapters)}
    show(f"{analysis.source}: {', '.join(counted(n, noun) for noun, n in sizes.items() if n) or '0 pages'}")
    for chapter in analysis.chapters:
        show(f"  chapter at {clock(chapter.start)}: {chapter.title}")
        show(f"    {_excerpt(chapter.summary)}")
    for page in analysis.pages:
        shown = "" if page.start is None or page.end is None else f", {clock(page.start)} to {clock(page.end)}"
        shown += f", the same as page {page.same_as}" if page.same_as else ""
        show(f"  page {page.page}{shown}" + (f", drawn in {page.drawing}" if page.drawing else ""))
        for region in page.regions:
            came = "" if region.start is None else f"{clock(region.start)}  "
            show(f"    {region.kind:<11} {_box(region.box)}  {region.salience:.2f}  {came}{_excerpt(region.text)}")
    for cue in analysis.cues:
        show(f"  {clock(cue.start)}  {cue.text}")


def show_ingest(report: IngestReport) -> None:
    counts = f"{report.added} added, {report.updated} updated, {report.unchanged} unchanged, {report.removed} removed"
    rare = {"renamed": report.renamed, "waiting": report.waiting, "withheld": report.withheld}
    show(f"{counts}, {len(report.failed)} failed" + "".join(f", {n} {name}" for name, n in rare.items() if n))
    if report.passed_over:
        types = Counter(PurePosixPath(path).suffix.lower() or "with no ending" for path in report.passed_over)
        tally = ", ".join(f"{count} {suffix}" for suffix, count in types.most_common(LISTED_FILES))
        show(f"{counted(len(report.passed_over), 'file')} passed over ({tally}):")
        for path in report.passed_over[:LISTED_FILES]:
            show(f"  {path}")
        if len(report.passed_over) > LISTED_FILES:
            show(f"  and {len(report.passed_over) - LISTED_FILES:,} more, which --json lists")


def show_status(status: Status) -> None:
    show(f"Library {status.library}, format {status.format}, updated {minute(status.updated)}")
    for source in status.sources:
        show(f"Source  {source}")
    rows = [(c.files, c.pages, c.regions, c.cues, f"{c.name}, {c.term}" if c.term else c.name) for c in status.courses]
    show("")
    show("".join(f"{heading:>10}" for heading in ("files", "pages", "regions", "cues")) + "  course")
    for *counts, name in (*rows, (status.files, status.pages, status.regions, status.cues, "(all)")):
        show("".join(f"{count:>10,}" for count in counts) + f"  {name}")
    show("")
    for each in status.generations:
        stages = " ".join(f"{stage}-{version}" for stage, version in each.stages.items())
        state = f"kept, last live {minute(each.retired)}" if each.retired else each.state
        size = counted(each.contents, "file")
        show(f"Generation {each.number} ({state}): {size}, {each.engine or 'no index'}, {stages}")
        for role, model in (("speech model", each.speech_model), ("embedder", each.embedder)):
            if model:
                show(f"  {role} {model}")
    for lacking in status.deferred:
        show(deferral(lacking))
    if status.outdated:
        show(f"A reindex is due: {counted(status.outdated, 'file')} read by other versions or models")
    for erasure in status.erasures:
        state = "" if erasure.finished else "; its bytes are not yet deleted, so run `courselens erase` again"
        show(f"Erased {minute(erasure.when)}: {erasure.source}{state}")
    show("")
    show(f"{status.waiting} waiting, {status.withheld} withheld, {len(status.failed)} failed")
    for failure in status.failed:
        show(f"  {failure.source}: {failure.error}")


def show_demo(demo: Demo) -> None:
    from courselens.cli.searching_output import show_hits  # which imports this module

    show(f"$ courselens ingest {shlex.quote(demo.source)} --library {shlex.quote(demo.library)}")
    show_ingest(demo.ingested)
    note_failures(demo.ingested.failed)
    for each in demo.ingested.deferred:
        note(deferral(each))
    show("")
    show(f"$ courselens search {shlex.quote(demo.query)} --library {shlex.quote(demo.library)}")
    show_hits(demo.hits)


def show(line: str) -> None:
    print(plain(line).rstrip(), flush=True)


def _excerpt(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= EXCERPT_CHARACTERS else f"{line[:EXCERPT_CHARACTERS]} ..."


def _box(box: Box) -> str:
    return f"[{', '.join(f'{edge:.2f}' for edge in box)}]"


def minute(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp):%Y-%m-%d %H:%M} UTC"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
