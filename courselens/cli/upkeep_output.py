"""The results of the upkeep commands as lines of text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from courselens.cli.output import counted, show, show_list

if TYPE_CHECKING:
    from courselens.jobs.erase import EraseReport
    from courselens.jobs.prune import PruneReport
    from courselens.jobs.reindex import ReindexReport
    from courselens.jobs.rollback import RollbackReport
    from courselens.jobs.verify import VerifyReport


def show_reindex(report: ReindexReport) -> None:
    show(f"{report.redone:,} redone, {report.kept:,} kept, {len(report.failed):,} failed")
    for check in report.checks:
        show(f"  {'ok    ' if check.passed else 'FAILED'} {check.name}: {check.detail}")
    if report.live:
        show(f"Generation {report.generation} is live. `courselens rollback` returns to generation {report.previous}.")
    else:
        show(f"Generation {report.generation} failed a check, so generation {report.previous} stays live.")
    if report.live and report.failed:
        show("Files that failed keep their old results. `courselens ingest SOURCE --retry-failed` tries them alone.")


def show_rollback(report: RollbackReport) -> None:
    if report.generation == report.previous:
        show(f"Generation {report.generation} is live already.")
    else:
        show(f"Generation {report.generation} is live. `courselens rollback --to {report.previous}` undoes this.")
    if report.to_redo:
        show(f"The next ingest redoes {counted(report.to_redo, 'newer file')} with its models.")


def show_prune(report: PruneReport) -> None:
    if report.generations:
        show(f"Generations dropped: {', '.join(map(str, report.generations))}")
    show(
        f"{counted(report.objects, 'object')} deleted ({report.bytes / 1e6:,.1f} MB), {report.waiting:,} in their grace"
    )
    if report.indices or report.documents:
        show(f"Deleted on the search server: indices {report.indices:,}, documents {report.documents:,}")


def show_erase(report: EraseReport) -> None:
    if report.lifted:
        show_list("No longer erased, and read by the next ingest:", report.files)
        return
    show_list(f"Erased, with {counted(report.objects, 'stored object')}:", report.files)
    show_list("These have the same bytes, and stay:", report.copies)
    show_list("These were never read and cannot be reached, so they are known by name alone:", report.unread)


def show_verify(report: VerifyReport) -> None:
    show_list("Repaired:", [f"{each.subject} {each.fault}" for each in report.repaired])
    show(f"{counted(report.objects, 'object')} checked, {counted(len(report.problems), 'problem')}")
    show_list("Problems:", [f"{each.subject} {each.fault}" for each in report.problems])
    if report.advice:
        show("Run, in this order:")
    for command in report.advice:
        show(f"  {command}")
    show_list("Erased, but the bytes are not all deleted. The next prune finishes this, or run:", report.unfinished)
