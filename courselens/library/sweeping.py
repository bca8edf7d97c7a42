"""Deleting from a library while other jobs run.

A job may find an old object that nothing names, take it for its own and name it, at any moment. So a deletion is first
announced in the manifest. That write defeats every change that was prepared before it, and a change prepared after it
waits if it needs something that is announced, and then stores it afresh.
"""

import json
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from courselens.library.manifest import Sweep
from courselens.library.publish import ON_SERVER, Change, names_in, publish
from courselens.library.results import folders_of
from courselens.library.snapshot import Library, Snapshot
from courselens.library.store import Stored, put_by_hash, side_by_side

DELETING_SECONDS = 30.0
"""No deletion starts later than this after its announcement."""
ANNOUNCED_SECONDS = 180.0
"""How long a dead sweeper on S3 can hold others up. The rest allows for slow requests and for clocks that differ."""
ROUND, MOST_ROUNDS = 2000, 20
"""Names in one announcement, so that a job which needs one waits for seconds. Each reads all holdings, so few do."""

Units = Mapping[str, list[Stored]]
"""What is kept or deleted as one, by name: an object, the folder of a result's stage, or an index on the server."""


def stored_units(library: Library, prefixes: Iterable[str]) -> dict[str, list[Stored]]:
    """List the objects below some prefixes, by the name that they are swept under."""
    units: dict[str, list[Stored]] = {}
    for stored in (each for prefix in prefixes for each in library.store.entries(prefix)):
        name = stored.key[: stored.key.rindex("/") + 1] if stored.key.startswith("content/") else stored.key
        units.setdefault(name, []).append(stored)
    return units


def server_units(library: Library) -> dict[str, list[Stored]]:
    """List the library's indices on the search server, in the same way."""
    names = {ON_SERVER + index.name: index.created for index in library.indices.on_server()}
    return {name: [Stored(name, 0, created)] for name, created in names.items()}


def in_use(snapshot: Snapshot) -> set[str]:
    """Name all that must not be swept."""
    held = {holding for each in snapshot.manifest.every_generation for holding in snapshot.held(each).values()}
    return names_in(snapshot.manifest).union(*map(folders_of, held))


def sweep(library: Library, units: Units) -> list[Stored]:
    """Delete those of the units that are not in use, and return their objects."""
    waiting = sorted(units, reverse=True)  # a later stage goes before the one that it was made from
    deleted: list[Stored] = []
    size = max(ROUND, len(waiting) // MOST_ROUNDS)
    while waiting:
        with announced(library, waiting[:size]) as (_, doomed, deadline):
            done = side_by_side(partial(_delete, library, deadline), [units[name] for name in doomed])
            left = {name: objects for name, objects in zip(doomed, done, strict=True) if objects}
        deleted += [stored for name in doomed for stored in units[name][len(left.get(name, ())) :]]
        units, waiting = {**units, **left}, [*left, *waiting[size:]]
    return deleted


@contextmanager
def announced(
    library: Library, unused: Collection[str], thinned: Collection[str] = ()
) -> Iterator[tuple[Snapshot, list[str], float]]:
    """Announce the deletion of what is still unused among some names, and of parts of what is `thinned`.

    Lends the library as it was then, the names that may be deleted, and the monotonic time at which to stop.
    """

    def announce(change: Change) -> tuple[Sweep, Snapshot, list[str], float]:
        used = in_use(change.before)
        doomed = [name for name in unused if name not in used]
        key = put_by_hash(library.store, "catalogue", json.dumps([*doomed, *thinned, change.revision]).encode())
        notice, manifest = Sweep(key, time.time() + ANNOUNCED_SECONDS), change.manifest
        change.manifest = replace(manifest, sweeps=(*manifest.sweeps, notice), epoch=manifest.epoch + 1)
        return notice, change.before, doomed, time.monotonic() + DELETING_SECONDS

    def withdraw(change: Change) -> None:
        change.manifest = replace(change.manifest, sweeps=tuple(s for s in change.manifest.sweeps if s != notice))

    with library.store.sweeping():
        notice, snapshot, doomed, deadline = publish(library, announce)
        try:
            yield snapshot, doomed, deadline
        finally:
            publish(library, withdraw)
            library.store.delete(notice.doomed)


def _delete(library: Library, deadline: float, objects: list[Stored]) -> list[Stored]:
    """Delete objects from the last to the first, and return those that there was no time for."""
    left = list(objects)
    while left and time.monotonic() < deadline:
        if (key := left.pop().key).startswith(ON_SERVER):
            library.indices.drop(key.removeprefix(ON_SERVER))
        else:
            library.store.delete(key)
    return left
