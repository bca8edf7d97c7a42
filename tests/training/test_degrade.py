"""A degraded page is where its homography says, and is as varied as training needs."""

import cv2
import numpy as np
import pytest

from pipeline_lib.raster import Pixels
from pipeline_lib.training.degrade import Homography, degrade, film

SIZE = (704, 416)
INK, PAPER = (0.35, 0.4), ((0.65, 0.4), (0.35, 0.6))


def page(width: int = 960, height: int = 540) -> Pixels:
    pixels = np.full((height, width, 3), 255, np.uint8)
    cv2.circle(pixels, (int(INK[0] * width), int(INK[1] * height)), min(width, height) // 20, (0, 0, 0), -1)
    return pixels


def shade(pixels: Pixels, homography: Homography, point: tuple[float, float]) -> float:
    x, y, w = homography @ (*point, 1)
    return float(pixels[int(y / w), int(x / w)].mean())


def test_the_same_seed_gives_the_same_picture_and_the_source_is_kept() -> None:
    source = page()
    for seed in range(30):
        first, second = (degrade(source, np.random.default_rng(seed), SIZE) for _ in range(2))
        assert np.array_equal(first[0], second[0])
        assert np.array_equal(first[1], second[1])
    assert np.array_equal(source, page())


@pytest.mark.parametrize("extent", [(960, 540), (600, 850), (2560, 1440), (200, 150)])
def test_the_homography_maps_ink_to_ink(extent: tuple[int, int]) -> None:
    source = page(*extent)
    for seed in range(50):
        out, homography, hidden = degrade(source, np.random.default_rng(seed), SIZE)
        assert out.shape == (SIZE[1], SIZE[0], 3)
        assert out.dtype == np.uint8
        for point in () if hidden else PAPER:
            assert abs(shade(out, homography, INK) - shade(out, homography, point)) > 40


def test_some_pages_stay_clean_and_some_are_tilted_or_hidden() -> None:
    results = [degrade(page(), np.random.default_rng(seed), SIZE) for seed in range(150)]
    clean = sum(shade(out, h, INK) == 0 and shade(out, h, PAPER[0]) == 255 for out, h, _ in results)
    assert 50 < clean < 120
    assert any(abs(homography[1, 0]) > 5 for _, homography, _ in results)
    hidden = [rect for _, _, rects in results for rect in rects]
    assert hidden
    assert all(0 <= x0 < x1 <= SIZE[0] and 0 <= y0 < y1 <= SIZE[1] for x0, y0, x1, y1 in hidden)


def test_filming_keeps_the_size_and_washes_out_the_ink() -> None:
    source = page()
    for seed in range(10):
        out, homography = film(source, np.random.default_rng(seed))
        assert out.shape == source.shape
        assert 0 < shade(out, homography, INK) < shade(out, homography, PAPER[0]) - 40
