"""Storing the catalogue's tables in parts, so that a change writes little."""

import gzip
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from courselens.errors import LibraryError
from courselens.library.catalogue import Comparison, CourseFile, Entry, Holding, Setback, Trace, Unused
from courselens.library.store import Store, get_by_hash, put_by_hash, side_by_side

PART_ROWS = 1000
"""About how many rows a part has. A change writes only the parts that it touches."""
KEPT_PARTS = 1024
"""A job keeps this many parts in memory: enough for every table of a library of 200,000 files."""

Row = TypeVar("Row", Entry, CourseFile, Holding, Comparison, Setback, Trace, Unused)


class Tables:
    """Tables as gzipped JSON, split into parts by the hash of each row's name, which is its first field."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._part: Callable[[str, type], dict[str, Any]] = lru_cache(KEPT_PARTS)(self._load)

    def read(self, parts: Sequence[str], row: type[Row]) -> dict[str, Row]:
        """Return a table's rows by name."""
        loaded = side_by_side(lambda key: self._part(key, row), parts)
        return {name: found for part in loaded for name, found in part.items()}

    def write(self, rows: Mapping[str, Row], row: type[Row], earlier: Sequence[str] = ()) -> tuple[str, ...]:
        """Store a table, but for the parts that an earlier state of it has too. Equal rows give equal keys."""
        count = 1 << (len(rows) // PART_ROWS).bit_length() if rows else 0
        parts: list[dict[str, Row]] = [{} for _ in range(count)]
        for name, each in rows.items():
            parts[zlib.crc32(ascii(name).encode()) % count][name] = each

        def store(number: int) -> str:
            part = parts[number]
            if len(earlier) == count and self._part(earlier[number], row) == part:
                return earlier[number]
            text = json.dumps([vars(part[name]) for name in sorted(part)])
            return put_by_hash(self._store, "catalogue", gzip.compress(text.encode(), compresslevel=3, mtime=0))

        return tuple(side_by_side(store, range(count)))

    def _load(self, key: str, row: Any) -> dict[str, Any]:
        rows = json.loads(gzip.decompress(get_by_hash(self._store, key)))
        try:
            return {next(iter(fields.values())): row(**fields) for fields in rows}
        except TypeError as error:
            raise LibraryError(f"the catalogue of {self._store.location} needs a newer Courselens: {error}") from error
