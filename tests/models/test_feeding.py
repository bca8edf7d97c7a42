"""How pages reach an engine: in tiles, in batches, and ahead of time."""

import threading

import numpy as np
import pytest

from pipeline_lib.errors import MediaError
from pipeline_lib.models import feeding
from pipeline_lib.models.classes import CELL
from pipeline_lib.models.views import TILE, look, run_tiled
from pipeline_lib.raster import decode, encode


class Echo:
    """An engine whose maps are its views, at three scales."""

    def __init__(self, batch):
        self.batch, self.sizes = batch, []

    def run(self, program, views):
        self.sizes.append(len(views))
        maps = views.transpose(0, 3, 1, 2).astype(np.float32)
        return [maps[..., ::step, ::step] for step in (1, 4, CELL)]


def pages(count, side=64):
    return [(number, encode(np.full((side, side, 3), 10 * number, np.uint8))) for number in range(count)]


def feeders():
    return [thread for thread in threading.enumerate() if thread.name.startswith("feeding")]


@pytest.mark.parametrize("batch", [1, 3])
def test_the_maps_of_tiles_join_into_those_of_the_whole(batch):
    rng, shapes = np.random.default_rng(0), [(TILE + 32, 2 * TILE + 160), (64, 96), (3 * TILE, 32), (64, 96)]
    views, engine = [rng.integers(0, 256, (*shape, 3), np.uint8) for shape in shapes], Echo(batch)
    for view, joined in zip(views, run_tiled(engine, "page", views), strict=True):
        for ours, whole in zip(joined, Echo(1).run("page", view[None]), strict=True):
            assert np.array_equal(ours, whole[0])
    assert sum(engine.sizes) == 11
    assert max(engine.sizes) == min(batch, 2)


@pytest.mark.parametrize(("batch", "sizes"), [(1, [1] * 7), (3, [3, 3, 1]), (16, [7])])
def test_each_page_comes_in_order_with_its_own_sight(batch, sizes):
    engine, given = Echo(batch), pages(7)
    for (number, jpeg), (item, pixels, sight) in zip(given, feeding.feed(engine, given), strict=True):
        (alone,) = look(Echo(1), [decode(jpeg)])
        assert item == number
        assert np.array_equal(pixels, decode(jpeg))
        assert all(np.array_equal(getattr(sight, name), getattr(alone, name)) for name in ("lines", "field", "cells"))
    assert engine.sizes == sizes


def test_the_next_batch_is_decoded_while_the_engine_works(monkeypatch):
    engine, given, ahead = Echo(2), pages(4), threading.Event()
    run = engine.run
    monkeypatch.setattr(feeding, "decode", lambda jpeg: (jpeg is given[3][1] and ahead.set()) or decode(jpeg))
    monkeypatch.setattr(engine, "run", lambda *inputs: run(*inputs) if ahead.wait(60) else pytest.fail("it is idle"))
    assert [item for item, _, _ in feeding.feed(engine, given)] == [0, 1, 2, 3]


def test_a_cpu_takes_one_page_at_a_time_without_a_thread():
    source = iter(pages(3))
    fed = feeding.feed(Echo(1), source)
    next(fed)
    assert (len(list(source)), feeders()) == (2, [])


def test_huge_pages_come_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(feeding, "BATCH_PIXELS", 2 * 500 * 500)
    engine = Echo(16)
    assert [item for item, _, _ in feeding.feed(engine, pages(5, side=500))] == list(range(5))
    assert engine.sizes == [2, 2, 1]


def test_the_thread_ends_when_the_reader_stops_or_the_file_fails():
    def broken():
        yield from pages(5)
        raise MediaError("page 6 is damaged")

    fed = feeding.feed(Echo(2), pages(9))
    next(fed)
    assert feeders()
    fed.close()
    with pytest.raises(MediaError, match="page 6"):
        list(feeding.feed(Echo(2), broken()))
    assert not feeders()
