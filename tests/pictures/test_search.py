"""Photos, screenshots and crops against drawn slides of one template."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.pictures_photos import crop_of, photo_of
from index.pictures import PictureIndex, describe, describe_photo, train_codebook, update
from index.records import Found, Scope
from pipeline_lib.raster import Pixels
from tests.pictures.drawing import CODEBOOK, FIGURE, PASSAGES, TEXT, TITLE, codes, deck, grey, slide

ALL = Scope(frozenset({"lecture", "builds", "borrower"}))


@pytest.fixture(scope="module")
def index(tmp_path_factory: pytest.TempPathFactory) -> PictureIndex:
    folder = tmp_path_factory.mktemp("pictures")
    update(folder, remove=[], add=deck("lecture", *map(codes, range(1, 13))))
    builds = (codes(20, lines) for lines in range(3, 7))
    update(folder, remove=[], add=deck("builds", *builds) + deck("borrower", codes(30, figure=5)))
    return PictureIndex(folder)


def search(index: PictureIndex, picture: Pixels, scope: Scope = ALL) -> list[Found]:
    return index.search(describe_photo(picture, CODEBOOK), scope, 10)


def pages(found: list[Found]) -> list[tuple[str, int | None]]:
    return [(each.content, each.page) for each in found]


@pytest.mark.parametrize(("page", "degrees"), [(1, 0), (2, 0), (3, 90), (4, 180), (6, 270), (7, 25), (8, -110)])
def test_a_photo_finds_its_page_alone_however_it_is_turned(index: PictureIndex, page: int, degrees: int) -> None:
    assert pages(search(index, photo_of(slide(page), np.random.default_rng(page), degrees))) == [("lecture", page)]


def test_a_photo_from_far_to_the_side_finds_its_page(index: PictureIndex) -> None:
    frame, seen = [[0, 0], [1280, 0], [1280, 720], [0, 720]], [[300, 100], [1050, 230], [1050, 760], [300, 900]]
    slant = cv2.getPerspectiveTransform(np.array(frame, np.float32), np.array(seen, np.float32))
    assert pages(search(index, cv2.warpPerspective(grey(slide(9)), slant, (1400, 1000)))) == [("lecture", 9)]


@pytest.mark.parametrize("number", [TITLE, TEXT, FIGURE])
def test_a_crop_finds_its_region(index: PictureIndex, number: int) -> None:
    best = search(index, crop_of(slide(10), PASSAGES[number - 1].box, np.random.default_rng(number)))[0]
    assert (best.content, best.page, best.number) == ("lecture", 10, number)


@pytest.mark.parametrize("lines", range(3, 7))
def test_the_very_build_comes_first(index: PictureIndex, lines: int) -> None:
    assert pages(search(index, photo_of(slide(20, lines), np.random.default_rng(lines))))[0] == ("builds", lines - 2)


def test_a_crop_of_a_figure_finds_every_page_that_has_it(index: PictureIndex) -> None:
    crop = crop_of(slide(5), PASSAGES[FIGURE - 1].box, np.random.default_rng(0))
    assert sorted(pages(search(index, crop))) == [("borrower", 1), ("lecture", 5)]
    assert pages(search(index, crop, Scope(["borrower"]))) == [("borrower", 1)]


def test_a_kind_chooses_the_region(index: PictureIndex) -> None:
    assert [each.number for each in search(index, grey(slide(1)))] == [TEXT]
    assert [each.number for each in search(index, grey(slide(1)), Scope(ALL.contents, "figure"))] == [FIGURE]
    assert search(index, grey(slide(1)), Scope(ALL.contents, "table")) == []


@pytest.mark.parametrize(
    "picture",
    [
        grey(slide(99)),
        photo_of(slide(98), np.random.default_rng(0)),
        np.random.default_rng(0).integers(256, size=(600, 800), dtype=np.uint8),
        np.tile(np.eye(2, dtype=np.uint8).repeat(20, 0).repeat(20, 1) * 255, (12, 16)),
        np.full((480, 640), 255, np.uint8),
        np.zeros((1, 1), np.uint8),
        np.random.default_rng(0).integers(256, size=(30, 60_000), dtype=np.uint8),
    ],
    ids=["same template", "its photo", "noise", "chequers", "blank", "one pixel", "a strip"],
)
def test_what_is_not_in_the_archive_gets_no_hits(index: PictureIndex, picture: Pixels) -> None:
    assert search(index, picture) == []


def test_other_text_beside_the_same_title_and_figure_is_another_slide(index: PictureIndex) -> None:
    other = slide(7)
    other[300:620, :760] = slide(97)[300:620, :760]
    assert search(index, grey(other)) == []


def test_an_empty_index_or_scope_has_no_hits(index: PictureIndex, tmp_path: Path) -> None:
    assert search(index, grey(slide(1)), Scope([])) == search(PictureIndex(tmp_path), grey(slide(1))) == []


def test_forbidden_copies_do_not_crowd_out_the_permitted_one(tmp_path: Path) -> None:
    update(tmp_path, remove=[], add=deck("closed", *[codes(20)] * 80) + deck("open", codes(20, 5)))
    assert pages(search(PictureIndex(tmp_path), grey(slide(20)), Scope(["open"]))) == [("open", 1)]


def test_more_like_a_figure_is_first_the_same_figure_elsewhere(index: PictureIndex) -> None:
    best, *others = index.like("lecture", 5, FIGURE, ALL, 4)
    assert (best.content, best.number) == ("borrower", FIGURE)
    assert all(each.score < best.score / 2 and each.number == FIGURE for each in others)
    assert index.like("lecture", 5, 77, ALL, 4) == index.like("lecture", 77, FIGURE, ALL, 4) == []


def test_figures_look_like_figures_and_text_like_text(index: PictureIndex) -> None:
    looks = np.array([index.look("lecture", page, number, CODEBOOK) for number in (TEXT, FIGURE) for page in (1, 2)])
    assert np.linalg.norm(looks, axis=1) == pytest.approx(1, abs=1e-5)
    assert (looks @ looks.T - 2 * np.eye(4)).argmax(axis=1).tolist() == [1, 0, 3, 2]
    assert index.look("absent", 1, TEXT, CODEBOOK) is None


def test_a_codebook_of_ones_own_finds_pages_that_it_never_saw(tmp_path: Path) -> None:
    own = train_codebook(grey(slide(seed)) for seed in range(40, 58))
    update(tmp_path, remove=[], add=deck("lecture", *(describe(grey(slide(seed)), own) for seed in (1, 2, 3))))
    photo = describe_photo(photo_of(slide(2), np.random.default_rng(0)), own)
    assert pages(PictureIndex(tmp_path).search(photo, ALL, 5)) == [("lecture", 2)]
