"""The list of an index's segments. A segment's files are written once; only the list is ever replaced."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

LISTING = "segments.json"


@dataclass(frozen=True)
class Listed:
    """The rows of some contents, one content after another. Each index adds what else it needs to know."""

    name: str
    """Its files are called this, a dot, and anything."""
    sizes: dict[str, int]
    """Each content's number of rows, in their order."""
    removed: Sequence[str]
    """The contents whose rows are still in the files, but no longer count."""

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    @property
    def dead(self) -> int:
        return sum(self.sizes[content] for content in self.removed)

    def live(self) -> Iterator[tuple[str, slice]]:
        """Yield the contents that count, each with its rows."""
        start, removed = 0, set(self.removed)
        for content, size in self.sizes.items():
            if content not in removed:
                yield content, slice(start, start + size)
            start += size

    def without(self, contents: Collection[str]) -> Self:
        return replace(self, removed=sorted({*self.removed, *(self.sizes.keys() & contents)}))


Kind = TypeVar("Kind", bound=Listed)


def read_listing(folder: Path, kind: type[Kind]) -> list[Kind]:
    """An empty folder is an empty index."""
    path = folder / LISTING
    return [kind(**entry) for entry in json.loads(path.read_bytes())] if path.exists() else []


def write_listing(folder: Path, segments: Sequence[Listed]) -> list[Path]:
    """Make the folder hold these segments and nothing else. Return its files."""
    names = {segment.name for segment in segments}
    for path in list(folder.iterdir()):  # the old list goes too: it may be a hard link to one that is being read
        if path.name.partition(".")[0] not in names:
            path.unlink()
    (folder / LISTING).write_text(json.dumps([asdict(segment) for segment in segments]))
    return sorted(folder.iterdir())
