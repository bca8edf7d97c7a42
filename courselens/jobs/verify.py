"""``verify``: check every object against its hash and every index against the library, and say what to run."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from courselens.engines import is_current
from courselens.errors import LibraryError, ManifestError
from courselens.jobs.checks import miscounted
from courselens.jobs.locating import full_path
from courselens.jobs.options import in_force
from courselens.jobs.repair import Damage, mend, without
from courselens.library.cache import IndexCache
from courselens.library.inspection import ALTERED, MISSING, inspect_hashed, inspect_results
from courselens.library.manifest import MANIFEST, Generation, Manifest, model_keys
from courselens.library.snapshot import Library, Snapshot
from courselens.library.spares import latest_spare, restore
from courselens.settings import Location, Settings

INSPECTIONS = 3
"""What looks missing while a prune or an erase runs may only have been deleted, so it is looked at again."""


@dataclass(frozen=True, slots=True, order=True)
class Problem:
    """An object, an index or a file, and what is wrong with it."""

    subject: str
    fault: str


@dataclass(frozen=True, slots=True)
class VerifyReport:
    """A library is sound if there is no advice."""

    objects: int
    problems: tuple[Problem, ...]
    advice: tuple[str, ...]
    """Commands that mend the problems, in the order to run them."""
    repaired: tuple[Problem, ...] = ()
    unfinished: tuple[str, ...] = ()
    """Commands that finish erasures whose hits are gone and whose bytes are not. The next prune does so too."""


def verify(*, library: Location | None = None, repair: bool = False, settings: Settings | None = None) -> VerifyReport:
    """Read the whole library. With `repair`, also discard what is damaged and rebuild the indices that need it."""
    opened = Library(in_force(settings, library))
    IndexCache(opened.settings.cache, opened.store).heal()
    try:
        report, damage = _inspect(opened)
    except ManifestError as error:
        return _without_manifest(opened, error, repair)
    if not repair or _command(opened, "verify", "--repair") not in report.advice:
        return report
    mend(opened, damage)
    after, _ = _inspect(opened)
    # A file whose row was lost has left no sign of itself, so the advice to ingest its source is kept.
    advice = dict.fromkeys((*report.advice[1:], *after.advice))
    return replace(after, advice=tuple(advice), repaired=tuple(p for p in report.problems if p not in after.problems))


def _without_manifest(library: Library, error: ManifestError, repair: bool) -> VerifyReport:
    if (spare := latest_spare(library.store)) is None:
        raise LibraryError(f"{MANIFEST} in {library.store.location} is damaged and has no spare: restore a backup")
    problem = Problem(MANIFEST, MISSING if error.tag is None else ALTERED)
    if not repair:
        return VerifyReport(1, (problem,), (_command(library, "verify", "--repair"),))
    restore(library.store, spare, error.tag)
    after = verify(repair=True, settings=library.settings)
    return replace(after, repaired=(problem, *after.repaired))


def _inspect(library: Library) -> tuple[VerifyReport, Damage]:
    for left in reversed(range(INSPECTIONS)):
        snapshot = library.snapshot()
        report, damage = _inspect_at(snapshot)
        if not (left and report.problems and library.snapshot().manifest.epoch != snapshot.manifest.epoch):
            break
    return report, damage


def _inspect_at(snapshot: Snapshot) -> tuple[VerifyReport, Damage]:
    library, manifest = snapshot.library, snapshot.manifest
    findings = inspect_hashed(library.store, replace(manifest, sweeps=()).keys())
    readable = replace(snapshot, manifest=without(manifest, Damage({k: f for k, f in findings.items() if f})))
    held: dict[str, set[str]] = {}
    for generation in readable.manifest.every_generation:
        for holding in readable.held(generation).values():
            held.setdefault(holding.content, set()).update(holding.recipes)
    results, broken = inspect_results(library.store, held)
    faults = {key: fault for key, fault in (findings | results).items() if fault}
    indices = {
        each.number: fault for each in manifest.every_generation if (fault := _index_fault(readable, each, faults))
    }
    damage = Damage(faults, frozenset(broken), frozenset(indices))

    sound = {content for content, holding in readable.holdings.items() if (content, holding.recipe) not in broken}
    lost = [(s, e.path) for s, e in readable.entries() if e.content and e.content not in sound and not e.withheld]
    problems = [Problem(key, fault) for key, fault in faults.items()]
    problems += [Problem(f"the index of generation {number}", fault) for number, fault in indices.items()]
    problems += [Problem(path, "has no sound result") for _, path in lost]

    advice = list(_first_aid(library, manifest, damage))
    marred = {content for content, holding in readable.holdings.items() if damage.spared(holding) != holding}
    torn = {source for source, entry in readable.entries() if entry.content in marred}
    torn |= set(manifest.sources) if manifest.live.joins != readable.manifest.live.joins else set()
    torn |= {name for name, tables in manifest.sources.items() if tables != readable.manifest.sources[name]}
    advice += [_command(library, "ingest", name, "--retry-failed") for name in sorted(torn | {s for s, _ in lost})]
    unfinished = tuple(
        _command(library, "erase", full_path(each.source, each.path, readable.catalogues[each.source].entries))
        for each in manifest.erasures
        if not each.finished
    )
    return VerifyReport(len(findings) + len(results), tuple(sorted(problems)), tuple(advice), (), unfinished), damage


def _index_fault(snapshot: Snapshot, generation: Generation, faults: dict[str, str]) -> str | None:
    text = generation.text
    if text is None or any(key in faults for key in generation.holdings):
        return None
    if text.name:
        snapshot.library.require_server()
    if not is_current(text):  # that of a kept generation is rebuilt by the rollback that needs it
        return "is of another version" if generation.number == snapshot.manifest.live.number else None
    if any(key in faults for key in text.files.values()):
        return "has a damaged file"
    try:
        wrong = miscounted(snapshot.library, generation, snapshot.held(generation))
    except LibraryError as error:
        return f"cannot be searched: {error}"
    return f"differs from the library in {len(wrong):,} of its files" if wrong else None


def _first_aid(library: Library, manifest: Manifest, damage: Damage) -> Iterator[str]:
    """Advise a repair, and then the one thing that it cannot make again: the live generation's models."""
    models = model_keys(manifest.live.models)
    if damage.indices or any(key not in models or fault != MISSING for key, fault in damage.objects.items()):
        yield _command(library, "verify", "--repair")
    if not models.isdisjoint(damage.objects):
        yield _command(library, "models", "add", "FOLDER")


def _command(library: Library, *words: str) -> str:
    return shlex.join(("courselens", *words, "--library", library.store.location))
