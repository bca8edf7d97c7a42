"""The results of the commands that read media, and a library's status, as lines of text."""

from __future__ import annotations

import shlex
from collections import Counter
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from courselens.cli.output import LISTED_FILES, corners, counted, excerpt, minute, note, note_failures, show, show_list
from courselens.cli.searching_output import show_hits
from courselens.clock import clock

if TYPE_CHECKING:
    from courselens.jobs.analyzing import Analysis
    from courselens.jobs.deferrals import Deferral
    from courselens.jobs.demo import Demo
    from courselens.jobs.ingest import IngestReport
    from courselens.jobs.status import Status


def show_analysis(analysis: Analysis) -> None:
    if analysis.error is not None:
        return
    sizes = {"page": len(analysis.pages), "cue": len(analysis.cues), "chapter": len(analysis.chapters)}
    show(f"{analysis.source}: {', '.join(counted(n, noun) for noun, n in sizes.items() if n) or '0 pages'}")
    for chapter in analysis.chapters:
        show(f"  chapter at {clock(chapter.start)}: {chapter.title}")
        show(f"    {excerpt(chapter.summary)}")
    for page in analysis.pages:
        shown = "" if page.start is None or page.end is None else f", {clock(page.start)} to {clock(page.end)}"
        shown += f", the same as page {page.same_as}" if page.same_as else ""
        show(f"  page {page.page}{shown}" + (f", drawn in {page.drawing}" if page.drawing else ""))
        for region in page.regions:
            came = "" if region.start is None else f"{clock(region.start)}  "
            show(f"    {region.kind:<11} {corners(region.box)}  {region.salience:.2f}  {came}{excerpt(region.text)}")
    for cue in analysis.cues:
        show(f"  {clock(cue.start)}  {cue.text}")


def show_ingest(report: IngestReport) -> None:
    counts = f"{report.added} added, {report.updated} updated, {report.unchanged} unchanged, {report.removed} removed"
    rare = {"renamed": report.renamed, "waiting": report.waiting, "withheld": report.withheld}
    show(f"{counts}, {len(report.failed)} failed" + "".join(f", {n} {name}" for name, n in rare.items() if n))
    if report.passed_over:
        types = Counter(PurePosixPath(path).suffix.lower() or "with no ending" for path in report.passed_over)
        tally = ", ".join(f"{count} {suffix}" for suffix, count in types.most_common(LISTED_FILES))
        show_list(f"{counted(len(report.passed_over), 'file')} passed over ({tally}):", report.passed_over)


def note_lacks(report: IngestReport) -> None:
    note_failures(report.failed)
    for each in report.deferred:
        note(_deferral(each))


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
        show(_deferral(lacking))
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
    show(f"$ courselens ingest {shlex.quote(demo.source)} --library {shlex.quote(demo.library)}")
    show_ingest(demo.ingested)
    note_lacks(demo.ingested)
    show("")
    show(f"$ courselens search {shlex.quote(demo.query)} --library {shlex.quote(demo.library)}")
    show_hits(demo.hits)


def _deferral(each: Deferral) -> str:
    cause = f", for this reason: {each.cause}" if each.cause else ""
    return f"No {each.stage} yet for {counted(each.files, 'file')}{cause}. A later ingest makes up for it."
