"""Comparing a listing with the catalogue: what is new or changed, what has gone, and what must be left alone."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from courselens.errors import RemovalError
from courselens.library.catalogue import Catalogue, CourseFile, Entry
from courselens.library.erasures import lies_below
from courselens.library.manifest import timestamp
from courselens.sources.courses import arrange, read_course_file
from courselens.sources.source import Listing, Source, SourceFile, is_course_file
from pipeline_lib.formats import medium_of

LARGE_SHARE, FEW_FILES = 1 / 3, 3
"""A run that would remove more than this share of its source, and at least this many files, needs permission."""
PERMISSION = "If that is intended, run again with --allow-removal"


@dataclass(frozen=True, slots=True)
class Plan:
    """What a listing means for the library."""

    catalogue: Catalogue
    """The source's catalogue as it should be before any file is read."""
    removed: int
    """Not counting files that a new one has the size of. Those stay, as leaving, until it has been read."""
    unseen: Mapping[str, str]
    """Paths below which nothing is changed, each with the cause."""
    passed_over: tuple[str, ...]


def discover(source: Source, listing: Listing, known: Catalogue, *, allow_removal: bool, retry_failed: bool) -> Plan:
    """Plan an ingest, reading no file but a changed ``course.toml``. Raises `RemovalError` if too much has gone."""
    media = {file.path: file for file in listing.files if medium_of(file.path)}
    listed = {path: _listed(file, known.entries.get(path), retry_failed) for path, file in media.items()}
    new = [entry for path, entry in listed.items() if path not in known.entries]
    missing = [entry for path, entry in known.entries.items() if path not in media]
    moved = _moved([entry for entry in missing if not lies_below(entry.path, listing.unreadable)], new)
    unseen = {
        path: f"it cannot be listed, so nothing there is removed: {why}" for path, why in listing.unreadable.items()
    }
    if not allow_removal:
        unseen |= _emptied(listing.empty, {entry.path for entry in missing} - moved)
    gone = {entry.path for entry in missing if not lies_below(entry.path, unseen)}
    removed, leaving = gone - moved, gone & moved
    if not allow_removal:
        _guard(source, known, removed, looks_empty=not media)

    kept = {e.path: replace(e, leaving=e.path in leaving) for e in missing if e.path not in removed}
    files = _course_files(source, listing, known, unseen, _governs(leaving))
    others = [file.path for file in listing.files if file.path not in media and not is_course_file(file.path)]
    return Plan(
        arrange(Catalogue(kept | listed, files), source.base),
        len(removed),
        {path: why for path, why in unseen.items() if not is_course_file(path)},
        tuple(sorted((*others, *listing.special))),
    )


def settle(catalogue: Catalogue, base: str) -> Catalogue:
    """Remove the files that are leaving, but for those whose new name may still be waiting to be read."""
    entries = catalogue.entries.values()
    waiting = {entry.size for entry in entries if entry.waiting and not entry.content}
    kept = {entry.path: entry for entry in entries if not entry.leaving or entry.size in waiting}
    governs = _governs([path for path, entry in kept.items() if entry.leaving])
    files = {path: file for path, file in catalogue.course_files.items() if not file.leaving or governs(path)}
    return catalogue if Catalogue(kept, files) == catalogue else arrange(Catalogue(kept, files), base)


def _listed(file: SourceFile, entry: Entry | None, retry_failed: bool) -> Entry:
    """Return a file's entry as a listing leaves it."""
    if entry is None or (entry.token != file.token and not entry.content):
        return Entry(file.path, file.size, file.token, file.modified)
    awaited = None if entry.token == file.token else file.token
    if entry.awaited != awaited or entry.leaving:
        entry = replace(entry, awaited=awaited, leaving=False)
    return replace(entry, failed_recipe=None) if retry_failed and entry.failed_recipe else entry


def _governs(paths: Collection[str]) -> Callable[[str], bool]:
    """Return a test of whether a ``course.toml`` lies above any of some files."""
    above = {folder for path in paths for folder in PurePosixPath(path).parents}

    def test(course_file: str) -> bool:
        return bool(paths) and (course_file.startswith("../") or PurePosixPath(course_file).parent in above)

    return test


def _moved(missing: Collection[Entry], new: Collection[Entry]) -> frozenset[str]:
    sizes = Counter(entry.size for entry in new)
    moved = {entry.path for entry in missing if entry.leaving}  # by a run that was interrupted
    for entry in sorted(missing, key=lambda entry: entry.path):
        if not entry.leaving and sizes[entry.size] > 0:
            sizes[entry.size] -= 1
            moved.add(entry.path)
    return frozenset(moved)


def _emptied(empty: Collection[str], lost: Collection[str]) -> dict[str, str]:
    """Name the empty folders that held several files. Deleting a folder's only file is no sign of a missing disk."""
    below = Counter(str(folder) for path in lost for folder in PurePosixPath(path).parents) if empty else Counter()
    counts = {folder: below[folder] for folder in empty}
    return {
        folder: f"the folder is empty, as if not mounted, so its {count} files were not removed. {PERMISSION}"
        for folder, count in counts.items()
        if count > 1
    }


def _guard(source: Source, known: Catalogue, lost: Collection[str], *, looks_empty: bool) -> None:
    if lost and looks_empty:
        raise RemovalError(f"{source.name} has no media files, as if not mounted, so nothing was removed. {PERMISSION}")
    if len(lost) >= FEW_FILES and len(lost) > LARGE_SHARE * len(known.entries):
        raise RemovalError(
            f"this would remove {len(lost)} of the {len(known.entries)} files of {source.name}, "
            f"so nothing was changed. {PERMISSION}"
        )


def _course_files(
    source: Source, listing: Listing, known: Catalogue, unseen: Collection[str], needed: Callable[[str], bool]
) -> dict[str, CourseFile]:
    def current(file: SourceFile) -> CourseFile:
        earlier = known.course_files.get(file.path)
        trusted = earlier and earlier.token == file.token and not earlier.error
        return earlier if earlier and trusted else read_course_file(source, file)

    def dated(file: CourseFile) -> CourseFile:
        earlier = known.course_files.get(file.path)
        since = earlier.since if earlier and (earlier.token, earlier.error) == (file.token, file.error) else timestamp()
        return replace(file, since=since, leaving=False)

    found = [CourseFile(path, "", error=why) for path, why in listing.unreadable.items() if is_course_file(path)]
    found += [current(file) for file in listing.files if is_course_file(file.path)]
    files = {file.path: dated(file) for file in found}
    for path, file in known.course_files.items():
        if path not in files and ((hidden := lies_below(path, unseen)) or needed(path)):
            files[path] = replace(file, leaving=not hidden)
    return files
