"""A copy of the latest manifest, from which a damaged one is restored. Nothing else could be made again without it."""

import hashlib
import logging

from courselens.errors import LibraryError
from courselens.library.manifest import MANIFEST, Manifest, encoded
from courselens.library.store import Store, get_by_hash

SPARES = "spare/"

log = logging.getLogger(__name__)


def keep_spare(store: Store, manifest: Manifest) -> None:
    """Store a copy of a manifest that has gone live, and delete the earlier copies."""
    data = encoded(manifest)
    key = f"{SPARES}{manifest.revision:012}.{hashlib.sha256(data).hexdigest()}"
    try:
        store.put(key, data)
        for earlier in [each for each in store.list(SPARES) if each < key]:
            store.delete(earlier)
    except LibraryError as error:  # the change itself stands
        log.warning("The manifest has no up-to-date spare: %s", error)


def latest_spare(store: Store) -> str | None:
    return max(store.list(SPARES), default=None)


def restore(store: Store, spare: str, tag: str | None) -> None:
    """Put a spare in the place of the damaged manifest that has a tag, unless another repair has come between."""
    store.swap(MANIFEST, get_by_hash(store, spare), tag)
