"""A night's report: what it did, what is new among the failures, and whether there was a night at all."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from courselens.jobs import nightly_journal as journal
from courselens.library.manifest import read_manifest, timestamp
from courselens.library.store import Store
from courselens.library.stores import open_store
from courselens.settings import Settings

MISSED_HOURS = 26.0
"""A day, and leeway for a late start and for the end of summer time."""
COUNTS = ("added", "updated", "renamed", "removed", "unchanged", "waiting", "withheld")


@dataclass(frozen=True, slots=True)
class FailedFile:
    """A failure as a night saw it."""

    origin: str
    source: str
    error: str
    since: str | None
    new: bool
    """No earlier night has reported it. Only such a failure fails a night."""


@dataclass(frozen=True, slots=True)
class PutOff:
    """A stage whose model could not be had."""

    stage: str
    files: int
    cause: str
    new: bool
    """The night before did not report it. Only then does it fail a night."""

    def __str__(self) -> str:
        return printable(f"{self.files:,} of the files can be found, but wait for their {self.stage}: {self.cause}")


@dataclass(frozen=True, slots=True)
class NightReport:
    """One night, over all its sources."""

    run: str
    """The scheduler's name for it."""
    began: str
    ended: str
    counts: Mapping[str, int]
    """Files, for each of the `COUNTS`. Those that are waiting are carried over to the next night."""
    failed: tuple[FailedFile, ...]
    faults: tuple[str, ...]
    """What kept a source or a step from finishing."""
    deferred: tuple[PutOff, ...] = ()

    @property
    def problems(self) -> list[str]:
        """Say, a line each, why the night has failed. A good night has none."""
        new = (f"{each.origin.rstrip('/')}/{each.source}: {each.error}" for each in self.failed if each.new)
        return [printable(line) for line in (*self.faults, *new, *(str(each) for each in self.deferred if each.new))]


def report_night(run: str, key: str | None, *, ended: int, errors: Sequence[str], settings: Settings) -> NightReport:
    """Store and return the report of a night that has the plan `key`, or that got no plan.

    The scheduler knows how many batches have `ended` well, and the `errors` of the steps that did not.
    """
    store = open_store(settings.library, settings)
    unplanned: dict[str, Any] = {"began": timestamp(), "batches": 0, "faults": []}
    plan = journal.read(store, f"{key}/plan") if key else unplanned
    stored = journal.newest_first(store, f"{key}/counts/") if key else []
    counts: dict[str, Any] = journal.read(store, stored[0]) if stored else {}
    faults = [*plan["faults"], *errors]
    if ended < plan["batches"]:
        faults.append(f"{plan['batches'] - ended} of {plan['batches']} batches did not finish; the next night goes on")
    if not stored:
        faults.append("the night's last step did not finish" if key else "the night could not be planned")
    before = _latest(store, besides=run)
    report = NightReport(
        run=run,
        began=plan["began"],
        ended=timestamp(),
        counts={name: sum(each[name] for each in counts.values()) for name in COUNTS},
        failed=_failures(counts, before),
        faults=tuple(dict.fromkeys(faults)),
        deferred=_deferred(counts, before),
    )
    if read_manifest(store):  # a place that is not a library is left as it is
        # Named after its plan first, so that repeating an old night's step does not make that night the last.
        planned = key.removeprefix(journal.PLANS) if key else journal.new_name()
        journal.write(store, f"{journal.REPORTS}{planned}-{journal.new_name()}", asdict(report))
    return report


def last_night(*, settings: Settings) -> NightReport | None:
    """Return the latest report, if there is any."""
    return _latest(open_store(settings.library, settings))


def is_missed(report: NightReport | None, hours: float = MISSED_HOURS) -> bool:
    """Tell whether a later night than the last should have ended by now."""
    return report is None or datetime.now(UTC) - datetime.fromisoformat(report.began) > timedelta(hours=hours)


def printable(text: str) -> str:
    """Spell out line breaks, control characters and bytes that are not UTF-8, so that a file's name is one line."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _latest(store: Store, besides: str | None = None) -> NightReport | None:
    for key in journal.newest_first(store, journal.REPORTS):
        if (fields := journal.read(store, key))["run"] != besides:
            failed = tuple(FailedFile(**each) for each in fields["failed"])
            deferred = tuple(PutOff(**each) for each in fields["deferred"])
            return NightReport(**{**fields, "failed": failed, "faults": tuple(fields["faults"]), "deferred": deferred})
    return None


def _deferred(counts: Mapping[str, Any], before: NightReport | None) -> tuple[PutOff, ...]:
    heard, files = {each.stage for each in before.deferred} if before else set(), Counter[tuple[str, str]]()
    for each in (each for report in counts.values() for each in report["deferred"]):
        files[each["stage"], each["cause"]] += each["files"]
    return tuple(PutOff(stage, count, cause, new=stage not in heard) for (stage, cause), count in files.items())


def _failures(counts: Mapping[str, Any], before: NightReport | None) -> tuple[FailedFile, ...]:
    """Compare with the last report, not with the clock: a failure may be from a night that never got to report."""
    earlier = before.failed if before else ()
    heard = {(each.origin, each.source, each.since) for each in earlier}
    seen = [
        FailedFile(origin, f["source"], f["error"], f["since"], new=(origin, f["source"], f["since"]) not in heard)
        for origin, report in counts.items()
        for f in report["failed"]
    ]
    return (*seen, *(replace(each, new=False) for each in earlier if each.origin not in counts))
