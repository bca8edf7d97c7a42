"""What an update must change in one index, and the reading of what it adds, a little ahead of the index."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from courselens.library.catalogue import Holding
from courselens.library.results import Result
from courselens.library.store import Store
from index.records import Document
from pipeline_lib.records import Box, Kind

READ_AHEAD = 8
"""Results that are read at once. Each is a few small objects, so on S3 the time goes in waiting."""

Holdings = Mapping[str, Holding]
"""By content."""
_Item = TypeVar("_Item")


@dataclass(frozen=True, slots=True)
class Difference:
    """Between what an index holds and what it should."""

    remove: list[str]
    add: list[Holding]
    """In the order of their contents."""
    kept: int

    def __bool__(self) -> bool:
        return bool(self.remove or self.add)


def difference(held: Holdings, wanted: Holdings, key: Callable[[Holding], Hashable | None]) -> Difference:
    """`key` names all that decides a holding's part of the index. With None it has no part in it."""
    before, after = ({c: k for c, holding in each.items() if (k := key(holding))} for each in (held, wanted))
    remove = [content for content, name in before.items() if after.get(content) != name]
    add = [wanted[content] for content in sorted(after) if before.get(content) != after[content]]
    return Difference(remove, add, len(before) - len(remove))


def text_difference(held: Holdings, wanted: Holdings) -> Difference:
    return difference(held, wanted, lambda holding: holding.recipe)


def read_documents(store: Store, holding: Holding) -> Iterator[Document]:
    from courselens.library.documents import documents  # loads Parquet, which a removal never needs

    return iter(documents(store, holding))


def read_presenters(store: Store, holding: Holding) -> dict[int, list[Box]]:
    """Return where each page that has a person shows them. Nobody is to be found by their looks."""
    from courselens.library import tables

    result = Result(store, holding.content, holding.recipe)
    pages = zip(tables.load_times(result), tables.load_regions(result), strict=True)
    found = {page: [each.box for each in regions if each.kind is Kind.PRESENTER] for (page, _, _), regions in pages}
    return {page: boxes for page, boxes in found.items() if boxes}


def read_ahead(holdings: Sequence[Holding], read: Callable[[Holding], Iterable[_Item]]) -> Iterator[_Item]:
    """Yield all that `read` gives for each holding, in order."""
    with ThreadPoolExecutor(READ_AHEAD) as threads:
        reading: deque[Future[list[_Item]]] = deque()
        for holding in holdings:
            reading.append(threads.submit(lambda each: list(read(each)), holding))
            if len(reading) == READ_AHEAD:
                yield from reading.popleft().result()
        for future in reading:
            yield from future.result()
