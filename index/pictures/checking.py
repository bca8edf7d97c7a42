"""The geometric check: with a page laid over a photo, how much of each does the other explain?

Counting matches is not enough. Two slides of one template share a logo, and a slide shares all with its next build.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from index.pictures.arrays import Flags, Floats, Integers, inside
from index.pictures.codebook import joined
from index.pictures.geometry import FEWEST_AGREEING, JITTER, Homography, Pairs, Plane, as_plane, fit, grow, project
from index.pictures.pages import PageCodes, codes_of, measure_of
from index.pictures.photos import Photo, View, located

NEIGHBOURS, FURTHEST = 2, 20
"""Of the photo's keypoints, so many are compared with each of the page's, within so many pixels."""
LEAST_COSINE = 0.6
"""Between the descriptors of two keypoints at one place, if they show the same."""
CELL = 14
"""In the page's pixels: about a line of body text. A match explains its own cell and those around it."""
SMALLEST = 1.7
"""In pixels. A keypoint that would be smaller in the other picture is not expected there."""
FAINT = 0.45
"""Nor is one that has less than this share of the strength that is usual among the matches."""
FEWEST_MATCHES = 10
LEAST_SHARE, LEAST_PRODUCT = 0.33, 0.36
"""Of each of a sighting's two shares, and of their product. Glare or a lecturer may hide half of a slide."""
MOST_CLASH = 0.22
"""With more, the page is another of the same template. A lecturer in front of the right one comes to about 0.15."""
LEAST_CLOSENESS = (0.06, 0.36)
"""For a photo of a whole page and of a tiny part. Within a line of text, letters often fall together by chance."""
MOST_SKEW = 0.45
"""Of the map from page to photo: that of a view from 68 degrees to the side. A mirror image has more than 1."""


@dataclass(frozen=True, slots=True)
class Sighting:
    """A page as it is found in a photo."""

    matches: int
    page_share: float
    """Of the page's ink within the photo's frame, how much the photo shows."""
    photo_share: float
    """Of the photo's ink within the page's frame, how much the page has."""
    clash: float
    """Of the places where both have ink, the share at which it is not the same. Glare and builds make no clash."""
    closeness: float
    """The share of the expected keypoints that have a counterpart, each counted by how alike the two are."""
    window: Floats
    """The box of the page that the photo takes in."""

    @property
    def score(self) -> float:
        return float((self.page_share * self.photo_share * self.closeness**0.5) ** 0.5)

    @property
    def convincing(self) -> bool:
        side = np.sqrt(np.prod(self.window[2:] - self.window[:2]))
        return bool(
            self.matches >= FEWEST_MATCHES
            and min(self.page_share, self.photo_share) >= LEAST_SHARE
            and self.page_share * self.photo_share >= LEAST_PRODUCT
            and self.clash <= MOST_CLASH
            and self.closeness >= np.interp(side, (0, 1), LEAST_CLOSENESS[::-1])
        )


def sight(page: PageCodes, body: Floats, photo: Photo, view: View, pairs: Pairs) -> Sighting | None:
    """Lay the page over the photo as the pairs suggest, pair all keypoints by their places, and see what is left.

    ``body`` has the boxes of what the page says. Its background and its furniture do not count as its ink.
    """
    homography = grow(pairs)
    if homography is None or _is_skewed(homography, complex(pairs.on_page[pairs.agreeing].mean())):
        return None
    on_page, in_photo = as_plane(page.places() * page.extent), as_plane(photo.keypoints.places)
    sizes, vectors = measure_of(page.points, "size"), joined(photo.codebook.decode(codes_of(page.points)))
    for _ in range(2):
        own, other, cosines = _counterparts(homography, on_page, sizes, vectors, photo, view)
        if len(own) < FEWEST_AGREEING:
            return None
        homography = fit(on_page[own], in_photo[other])
    inverse = np.linalg.pinv(homography).astype(np.float64)
    there, zooms = project(homography, on_page)
    here, shrinks = project(inverse, in_photo)
    in_view = _expected(there, sizes * zooms, measure_of(page.points, "strength"), own, photo.keypoints.extent)
    in_frame = _expected(here, photo.keypoints.sizes * shrinks, photo.keypoints.strengths, other, page.extent)
    explained = _widened(_cells(on_page[own], page.extent))
    said = in_view & inside(page.places(), body).any(axis=1)
    page_ink = _cells(on_page[said if said.sum() >= FEWEST_AGREEING else in_view], page.extent)
    photo_ink = _cells(here[in_frame], page.extent)
    page_share, photo_share = float(explained[page_ink].mean()), float(explained[photo_ink].mean())
    both = page_ink & _widened(photo_ink) | photo_ink & _widened(page_ink)
    clash = float((both & ~explained).sum() / max(both.sum(), 1))
    width, height = photo.keypoints.extent
    corners = (
        _xy(project(inverse, np.array([0, width, 1j * height, width + 1j * height], np.complex64))[0]) / page.extent
    )
    window = np.r_[corners.min(axis=0), corners.max(axis=0)].clip(0, 1)
    return Sighting(len(own), page_share, photo_share, clash, float(cosines.sum() / in_view.sum()), window)


def _is_skewed(homography: Homography, place: complex) -> bool:
    origin, right, down = project(homography, np.array([place, place + CELL, place + CELL * 1j]))[0]
    return not abs((right - origin) + 1j * (down - origin)) < MOST_SKEW * abs((right - origin) - 1j * (down - origin))


def _counterparts(
    homography: Homography, on_page: Plane, sizes: Floats, vectors: Floats, photo: Photo, view: View
) -> tuple[Integers, Integers, Floats]:
    """Return the page's keypoints that the photo has at the same place, their counterparts, and their cosines."""
    there, zooms = project(homography, on_page)
    distances, nearest = photo.nearby.query(
        located(_xy(there), sizes * zooms), NEIGHBOURS, distance_upper_bound=FURTHEST
    )
    cosines = np.einsum("nl,nkl->nk", vectors, view.vectors.take(nearest, axis=0, mode="clip"))
    cosines[distances > (JITTER + (JITTER / 2 + sizes) * zooms)[:, None]] = 0
    own = np.flatnonzero(cosines.max(axis=1) >= LEAST_COSINE)
    best = cosines[own].argmax(axis=1)
    return own, nearest[own, best], np.minimum(cosines[own, best], 1)


def _expected(places: Plane, sizes: Floats, strengths: Floats, matched: Integers, extent: tuple[int, int]) -> Flags:
    """Tell which keypoints the other picture should have, given the places and sizes that they would have there."""
    framed = inside(_xy(places), np.array([[0, 0, *extent]], np.float32))[:, 0]
    expected = framed & (sizes >= SMALLEST) & (strengths >= FAINT * np.median(strengths[matched]))
    expected[matched] = True
    return np.asarray(expected)


def _cells(places: Plane, extent: tuple[int, int]) -> Flags:
    cells = np.zeros((extent[1] // CELL + 1, extent[0] // CELL + 1), bool)
    x, y = (_xy(places).clip(0, extent) / CELL).astype(np.intp).T
    cells[y, x] = True
    return cells


def _widened(cells: Flags) -> Flags:
    return np.asarray(cv2.dilate(cells.view(np.uint8), np.ones((3, 3), np.uint8)) > 0)


def _xy(places: Plane) -> Floats:
    return places.view(np.float32).reshape(-1, 2)
