"""The cosine-histogram index: exact, whatever was added, removed and merged."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from index.pictures import PageCodes, PictureIndex, update, updating
from index.pictures.codebook import Words
from index.pictures.cosines import CosineIndex
from index.pictures.histograms import FAINTEST_ASKED, FAINTEST_STORED, pool, slots_of
from index.pictures.pages import POINT, codes_of
from index.records import Scope
from tests.pictures.drawing import PASSAGES, deck

BOXES = np.array([passage.box for passage in PASSAGES], np.float16).astype(np.float32)


def random_page(rng: np.random.Generator, count: int = 40) -> PageCodes:
    points = np.frombuffer(rng.bytes(count * POINT.itemsize), POINT).copy()
    points["atoms"] = rng.integers(12, size=points["atoms"].shape) * 37
    points["weights"][..., 0] = 255
    points["residuals"] &= 0x0F3F
    return PageCodes((860, 484), points)


def histograms(page: PageCodes, regions: bool) -> dict[int, Words]:
    bins = pool(codes_of(page.points).words(FAINTEST_STORED), slots_of(page.places(), BOXES))
    return {slot: bins.take(np.flatnonzero(bins.owners == slot)) for slot in (1, 2, 3)} if regions else {0: bins}


def product(one: Words, other: Words) -> float:
    """The inner product, straight from its definition."""
    signs = [((each.signs[:, None] >> np.arange(32)) & 1) * 2 - 1 for each in (one, other)]
    return float(
        one.heights @ ((one.words[:, None] == other.words) * (signs[0] @ signs[1].T / 32) ** 3) @ other.heights
    )


@pytest.mark.parametrize("seed", range(4))
def test_cosines_are_exact_after_any_updates(seed: int, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(updating, "MOST_PAGES", 12)
    rng, held, regions = np.random.default_rng(seed), dict[str, list[PageCodes]](), seed % 2 == 1
    for _ in range(14):
        gone, name = [content for content in held if rng.random() < 0.08], f"deck{rng.integers(12)}"
        pages = [random_page(rng, rng.choice([0, 40, 40, 90])) for _ in range(rng.integers(1, 9))]
        update(tmp_path, remove=[*gone, name], add=deck(name, *pages))
        held = {content: each for content, each in held.items() if content not in gone} | {name: pages}
        assert PictureIndex(tmp_path).counts() == {content: len(each) for content, each in held.items()}
    index, histogram, permitted = (
        CosineIndex(tmp_path),
        pool(codes_of(random_page(rng).points).words(FAINTEST_ASKED)),
        sorted(held)[1:],
    )
    query = index.weigh(histogram)
    exact = {
        (content, number, slot): product(query.bins, bins) / max(product(bins, bins), 1) ** 0.5
        for content in permitted
        for number, page in enumerate(held[content], 1)
        for slot, bins in histograms(page, regions).items()
    }
    nearest = list(index.nearest(query, Scope(permitted), 7, regions=regions))
    assert np.linalg.norm(query.bins.heights) == pytest.approx(1)
    assert [near.cosine for near in nearest] == pytest.approx(
        sorted(filter(lambda each: each > 1e-9, exact.values()))[::-1][:7], rel=1e-4
    )
    for near in nearest:
        assert near.cosine == pytest.approx(exact[near.entry.content, near.entry.page, near.slot], rel=1e-4)
        assert near.entry.codes.to_bytes() == held[near.entry.content][near.entry.page - 1].to_bytes()


def test_a_query_reads_no_more_postings_than_allowed(tmp_path: Path) -> None:
    rng = np.random.default_rng(0)
    update(tmp_path, remove=[], add=deck("a", *(random_page(rng) for _ in range(30))))
    query = CosineIndex(tmp_path).weigh(pool(codes_of(random_page(rng).points).words(FAINTEST_ASKED)), 200)
    assert 150 < query.lists[0][1][query.bins.heights > 0].sum() <= 200


def test_small_segments_merge(tmp_path: Path) -> None:
    rng = np.random.default_rng(0)
    for night in range(32):
        update(tmp_path, remove=[], add=deck(f"deck{night}", random_page(rng)))
        assert len(CosineIndex(tmp_path).segments) <= 4


def test_a_purge_leaves_no_byte_of_what_was_removed(tmp_path: Path) -> None:
    rng = np.random.default_rng(0)
    private = random_page(rng)
    update(tmp_path, remove=[], add=deck("public", *(random_page(rng) for _ in range(9))) + deck("private", private))
    update(tmp_path, remove=["private"], add=[])
    assert PictureIndex(tmp_path).has_traces("private")
    assert PictureIndex(tmp_path).like("private", 1, 2, Scope(["public"]), 5) == []
    files = update(tmp_path, remove=[], add=[], purge=True)
    stored = b"".join(path.read_bytes() for path in files)
    assert files == sorted(tmp_path.iterdir())
    assert b"private" not in stored and private.points[:1].tobytes() not in stored
    assert not PictureIndex(tmp_path).has_traces("private")
    assert PictureIndex(tmp_path).counts() == {"public": 9}


def test_an_update_of_hard_links_leaves_the_open_index_alone(tmp_path: Path) -> None:
    rng, live, draft = np.random.default_rng(0), tmp_path / "live", tmp_path / "draft"
    live.mkdir()
    files = update(live, remove=[], add=deck("a", *[random_page(rng)] * 2))
    before, index = [path.read_bytes() for path in files], PictureIndex(live)
    shutil.copytree(live, draft, copy_function=os.link)
    update(draft, remove=["a"], add=deck("b", random_page(rng)))
    assert [path.read_bytes() for path in files] == before
    shutil.rmtree(live)
    assert [found.page for found in index.like("a", 1, 2, Scope(["a"]), 5)] == [2]
