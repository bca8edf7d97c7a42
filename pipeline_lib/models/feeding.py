"""Takes pages from their JPEG to what the networks see. For a GPU, a thread prepares one batch while another runs."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from pipeline_lib.models.runtime import Engine
from pipeline_lib.models.views import Sight, look, page_view, run_tiled
from pipeline_lib.raster import Pixels, decode

Item = TypeVar("Item")

BATCH_PIXELS = 16 * 1920 * 1080
"""A batch ends with the page that takes it to this many pixels, so that huge pages come a few at a time."""


def feed(engine: Engine, pages: Iterable[tuple[Item, bytes]]) -> Iterator[tuple[Item, Pixels, Sight]]:
    """Yield each item with its JPEG's pixels and their sight, in order. Only the caller's thread draws on ``pages``."""
    if engine.batch == 1:
        for item, jpeg in pages:
            pixels = decode(jpeg)
            yield item, pixels, look(engine, [pixels])[0]
        return
    for batch in _batches(engine, iter(pages)):
        maps = deque(run_tiled(engine, "page", [view for _, _, view in batch]))
        while batch:  # each page is let go as it is passed on
            (item, pixels, _), (lines, field, cells) = batch.popleft(), maps.popleft()
            yield item, pixels, Sight(lines[0], field[0], cells)


def _batches(engine: Engine, pages: Iterator[tuple[Item, bytes]]) -> Iterator[deque[tuple[Item, Pixels, Pixels]]]:
    waiting: deque[tuple[Item, bytes]] = deque()
    with ThreadPoolExecutor(1, "feeding") as thread:

        def begin() -> Future[deque[tuple[Item, Pixels, Pixels]]]:
            waiting.extend(islice(pages, max(engine.batch - len(waiting), 0)))
            return thread.submit(_prepare, waiting)

        coming = begin()
        while batch := coming.result():
            coming = begin()
            yield batch


def _prepare(waiting: deque[tuple[Item, bytes]]) -> deque[tuple[Item, Pixels, Pixels]]:
    """Take a batch of the waiting pages, and give each its pixels and its view."""
    batch: deque[tuple[Item, Pixels, Pixels]] = deque()
    room = BATCH_PIXELS
    while waiting and room > 0:
        item, jpeg = waiting.popleft()
        pixels = decode(jpeg)
        view = page_view(pixels)
        batch.append((item, pixels, view))
        room -= max(picture.shape[0] * picture.shape[1] for picture in (pixels, view))
    return batch
