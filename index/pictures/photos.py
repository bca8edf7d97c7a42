"""Describes the picture of a query, once for each way in which the page may lie in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial import KDTree

from index.pictures.arrays import Floats, Grey
from index.pictures.codebook import Codebook, joined
from index.pictures.descriptors import UPRIGHT, Axes, describe_edges, telling_edges
from index.pictures.histograms import FAINTEST_ASKED, pool
from index.pictures.keypoints import Keypoints, find_keypoints, resized

MOST_PIXELS = 1_000_000
"""A larger picture is reduced. A slide that fills half of its width is then about as large as it was described."""
MOST_ZOOM = 1.6
"""A smaller one is enlarged up to this, because it may be cut from a page that was shown small."""
CANDIDATES, MOST_POINTS = 1700, 1100
PENALTY, ATOMS_IN_USE = 0.5, 3
"""More atoms than a page has, so that a word is still met when the camera has moved a descriptor."""
LEAST_TILT = np.radians(3)
SQUEEZE = 1.2
"""The root of the foreshortening of a page that is seen from 45 degrees to the side."""
SIZE_WEIGHT = 8.0
"""In the search for a keypoint's counterpart, twice the size is as far as this many pixels."""


class View:
    """A photo's keypoints, described as if the page's axes lay as given."""

    def __init__(self, descriptors: Floats, axes: Axes, codebook: Codebook) -> None:
        parts = codebook.parts(descriptors)
        codes = codebook.encode(parts, PENALTY, ATOMS_IN_USE)
        words = codes.words(FAINTEST_ASKED)
        self.axes, self.vectors, self.histogram = axes, joined(parts), pool(codes, FAINTEST_ASKED)
        self.words = words.take(np.argsort(words.words))


@dataclass(frozen=True, eq=False)
class Photo:
    """A photo, a screenshot or a crop, ready to be searched for."""

    keypoints: Keypoints
    codebook: Codebook
    tilt: float
    """Of its edges against its frame, clockwise in radians, and at most an eighth of a turn."""
    nearby: KDTree
    """Finds keypoints by `located`."""
    likeliest: View

    @cached_property
    def others(self) -> list[View]:
        """The views to try when the likeliest finds nothing: untilted, on a side, upside down, and foreshortened."""
        right, down = self.likeliest.axes
        turns = [(right * turn, down * turn) for turn in (1j, -1j, -1)]
        axes = [*([UPRIGHT] if self.tilt else []), *turns, (right / SQUEEZE, down * SQUEEZE)]
        return [View(describe_edges(self.keypoints, each), each, self.codebook) for each in axes]

    def views(self) -> Iterator[View]:
        yield self.likeliest
        yield from self.others


def describe_photo(grey: Grey, codebook: Codebook) -> Photo:
    picture = resized(grey, min((MOST_PIXELS / grey.size) ** 0.5, MOST_ZOOM))
    tilt = _tilt(picture)
    axes = complex(np.exp(1j * tilt)), complex(np.exp(1j * tilt)) * 1j
    keypoints, descriptors = telling_edges(find_keypoints(picture, CANDIDATES), MOST_POINTS, axes)
    nearby = KDTree(located(keypoints.places, keypoints.sizes))
    return Photo(keypoints, codebook, tilt, nearby, View(descriptors, axes, codebook))


def located(places: Floats, sizes: Floats) -> Floats:
    return np.column_stack([places, np.log2(sizes) * SIZE_WEIGHT]).astype(np.float32)


def _tilt(picture: Grey) -> float:
    """Average the edges' directions, in which a quarter turn makes no difference. Pages are mostly level and plumb."""
    smooth = cv2.GaussianBlur(resized(picture, 0.5).astype(np.float32), (0, 0), 1)
    edges = (cv2.Scharr(smooth, -1, 1, 0) + 1j * cv2.Scharr(smooth, -1, 0, 1)).ravel()
    edges = edges[np.abs(edges) > 2 * np.abs(edges).mean()]
    tilt = float(np.angle(np.sum((edges / np.abs(edges)) ** 4))) / 4
    return tilt if abs(tilt) >= LEAST_TILT else 0.0
