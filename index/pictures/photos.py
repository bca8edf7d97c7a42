"""Describes the picture of a query, once for each way in which the page may lie in it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from scipy.spatial import KDTree

from index.pictures.arrays import Floats, Grey
from index.pictures.codebook import Codebook, Words, joined
from index.pictures.descriptors import Axes, describe_edges, telling_edges, turned, variety_of
from index.pictures.histograms import FAINTEST_ASKED, pool
from index.pictures.keypoints import Keypoints, find_keypoints, resized

FEWEST_PIXELS, MOST_PIXELS = 1_000_000, 1_700_000
"""A larger picture is reduced. A slide that fills half of its width is then as large as it was described."""
MOST_ZOOM = 1.6
"""A smaller one is enlarged up to this, because it may be cut from a page that was shown small."""
CANDIDATES, MOST_POINTS = 2400, 1250
PENALTY, ATOMS_IN_USE = 0.9, 4
"""More atoms than a page has, so that a word is still met when the camera has moved a descriptor."""
VARIETIES, VARIETY_WEIGHTS = (0.24, 0.42), (0.1, 1)
"""A plain patch counts for less: the room around a screen is full of them."""
SIZE_POWER = 0.7
"""Of a keypoint's size, in its weight. A large patch shows words, and a small one a letter that any page has."""
LEAST_TILT = np.radians(3)
JUDGES, JUDGES_VARIETY = 400, 0.33
"""The keypoints that decide which way is up. A plain one fits the atoms at any turn."""
UPRIGHT_BONUS, DOUBT = 0.022, 0.032
"""Added to the fit of a photo as it is held, and how much worse than the best a turn may fit and still be tried."""
SQUEEZE = 1.2
"""The root of the foreshortening of a page that is seen from 45 degrees to the side."""
SIZE_WEIGHT = 8.0
"""In the search for a keypoint's counterpart, twice the size is as far as this many pixels."""


class View:
    """A photo's keypoints, described as if the page's axes lay as given."""

    def __init__(self, descriptors: Floats, sizes: Floats, axes: Axes, codebook: Codebook) -> None:
        parts = codebook.parts(descriptors)
        words = emphasised(codebook.encode(parts, PENALTY, ATOMS_IN_USE).words(FAINTEST_ASKED), descriptors, sizes)
        self.axes, self.vectors, self.histogram = axes, joined(parts), pool(words)
        self.words = words.take(np.argsort(words.words))


@dataclass(frozen=True, eq=False)
class Photo:
    """A photo, a screenshot or a crop, ready to be searched for."""

    keypoints: Keypoints
    codebook: Codebook
    nearby: KDTree
    """Finds keypoints by `located`."""
    likeliest: View
    other_axes: tuple[Axes, ...]
    """What to try when the likeliest view finds nothing: as it is held, other turns, no tilt, and foreshortened."""
    described: dict[Axes, View] = field(default_factory=dict)

    def views(self) -> Iterator[View]:
        """Yield the likeliest view, and then the others, each described when it is first needed."""
        yield self.likeliest
        for axes in self.other_axes:
            if axes not in self.described:
                descriptors = describe_edges(self.keypoints, axes)
                self.described[axes] = View(descriptors, self.keypoints.sizes, axes, self.codebook)
            yield self.described[axes]


def describe_photo(grey: Grey, codebook: Codebook) -> Photo:
    """Describe a picture of any size, in which a page may be tilted, on its side or upside down."""
    pixels = min(max(grey.size, FEWEST_PIXELS), MOST_PIXELS)
    picture = resized(grey, min((pixels / grey.size) ** 0.5, MOST_ZOOM))
    tilt = complex(np.exp(1j * _tilt(picture)))
    keypoints, descriptors = telling_edges(find_keypoints(picture, CANDIDATES), MOST_POINTS, _axes(tilt))
    turn, *doubtful = _likely_turns(descriptors[variety_of(descriptors) > JUDGES_VARIETY][:JUDGES], codebook)
    right = tilt * 1j**turn
    rights = dict.fromkeys([right, 1, *(tilt * 1j**each for each in doubtful), 1j**turn])
    others = [*map(_axes, list(rights)[1:]), (right / SQUEEZE, right * 1j * SQUEEZE)]
    likeliest = View(turned(descriptors, turn), keypoints.sizes, _axes(right), codebook)
    return Photo(keypoints, codebook, KDTree(located(keypoints.places, keypoints.sizes)), likeliest, tuple(others))


def emphasised(words: Words, descriptors: Floats, sizes: Floats) -> Words:
    """Weight a query's words by how much their patches can tell."""
    weights = np.interp(variety_of(descriptors), VARIETIES, VARIETY_WEIGHTS)
    weights *= (sizes / (np.median(sizes) if len(sizes) else 1)).clip(0.5, 2) ** SIZE_POWER
    return replace(words, heights=words.heights * weights[words.owners].astype(np.float32))


def _axes(right: complex) -> Axes:
    return right, right * 1j


def _likely_turns(descriptors: Floats, codebook: Codebook) -> list[int]:
    """The atoms were learned from upright pages, so they fit best at the quarter turn that sets a page upright."""
    turns = (codebook.parts(turned(descriptors, quarters)).transpose(1, 0, 2) for quarters in range(4))
    fits = np.array([(parts @ codebook.atoms.transpose(0, 2, 1)).max(axis=2).mean(axis=0).sum() for parts in turns])
    fits /= max(len(descriptors), 1)
    fits[0] += UPRIGHT_BONUS
    return [turn for turn in np.argsort(-fits).tolist() if fits[turn] > fits.max() - DOUBT]


def located(places: Floats, sizes: Floats) -> Floats:
    return np.column_stack([places, np.log2(sizes) * SIZE_WEIGHT]).astype(np.float32)


def _tilt(picture: Grey) -> float:
    """Return the mean direction of the edges up to quarter turns, clockwise in radians. Most of a page's are level."""
    smooth = cv2.GaussianBlur(resized(picture, 0.5).astype(np.float32), (0, 0), 1)
    edges = (cv2.Scharr(smooth, -1, 1, 0) + 1j * cv2.Scharr(smooth, -1, 0, 1)).ravel()
    edges = edges[np.abs(edges) > 2 * np.abs(edges).mean()]
    tilt = float(np.angle(np.sum((edges / np.abs(edges)) ** 4))) / 4
    return tilt if abs(tilt) >= LEAST_TILT else 0.0
