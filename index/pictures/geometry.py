"""Finds how a page lies in a photo: keypoints that share a word and agree with each other give a homography."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from index.pictures.arrays import Floats, Integers, spans
from index.pictures.histograms import FAINTEST_ASKED, agreement
from index.pictures.pages import PageCodes, codes_of, measure_of
from index.pictures.photos import Photo, View

Plane = NDArray[np.complex64]
"""Places as ``x + iy`` in pixels."""
Homography = NDArray[np.float64]

MOST_ALIKE = 6
"""Of a photo's keypoints with one word, so many are paired. More are a pattern, which says nothing of a place."""
VOTERS = 64
"""The pairs with the rarest words, of which every two are compared."""
BEND = 0.25
"""How far the step between two keypoints may be from what their sizes foretell, as a share of its length."""
MOST_RATIO = 1.5
"""Between two zooms that count as the same. A keypoint's size is known only roughly."""
FEWEST_AGREEING = 4
JITTER = 4.0
"""In pixels: how far from its true place a keypoint may be found."""
SLACKS = (0.08, 0.04, 0.015)
"""For each fit in turn: the further error allowed for each pixel of distance from the pairs that it was fitted to."""
STIFFNESS = 150.0
"""In square pixels: the pull of a fit towards a plain turn and zoom, which decides it across a single line of text."""
SPAN = 400.0
"""In pixels: about half a page. Places are divided by it, so that a fit's unknowns are of like size."""


@dataclass(frozen=True, slots=True)
class Pairs:
    """Keypoints of a page with their likely counterparts in a photo."""

    on_page: Plane
    in_photo: Plane
    zooms: Floats
    """The ratio of their sizes."""
    agreeing: Integers
    """The places among these of the largest group that agrees."""


def as_plane(places: Floats) -> Plane:
    return np.asarray(places[:, 0] + 1j * places[:, 1], np.complex64)


def pair_up(page: PageCodes, photo: Photo, view: View, rarities: Floats) -> Pairs | None:
    """Pair keypoints by their words, if enough pairs agree. ``rarities`` has a weight for each of the view's words."""
    own_words, asked = codes_of(page.points).words(FAINTEST_ASKED), view.words
    starts = asked.words.searchsorted(own_words.words)
    met = np.flatnonzero(asked.words.take(starts, mode="clip") == own_words.words)
    counts = np.minimum(asked.words.searchsorted(own_words.words[met], "right") - starts[met], MOST_ALIKE)
    ours, theirs = np.repeat(met, counts), spans(starts[met], counts)
    weights = own_words.heights[ours] * asked.heights[theirs] * rarities[theirs] / np.repeat(counts, counts)
    weights *= agreement(own_words.signs[ours], asked.signs[theirs])
    keys = own_words.owners[ours] * len(view.vectors) + asked.owners[theirs]
    keys, members = np.unique(keys, return_inverse=True)
    if len(keys) < FEWEST_AGREEING:
        return None
    own, other = np.divmod(keys[np.argsort(-np.bincount(members, weights))], len(view.vectors))
    on_page, in_photo = as_plane(page.places()[own] * page.extent), as_plane(photo.keypoints.places[other])
    zooms = photo.keypoints.sizes[other] / measure_of(page.points, "size")[own]
    laid = (on_page.real * view.axes[0] + on_page.imag * view.axes[1]).astype(np.complex64)
    agreeing = _largest_group(laid[:VOTERS], in_photo[:VOTERS], zooms[:VOTERS])
    return Pairs(on_page, in_photo, zooms, agreeing) if len(agreeing) >= FEWEST_AGREEING else None


def _largest_group(on_page: Plane, in_photo: Plane, zooms: Floats) -> Integers:
    """Two pairs agree if the step between them is as their sizes foretell. Take those in the most agreeing threes."""
    steps, ratios = in_photo - in_photo[:, None], zooms / zooms[:, None]
    foretold = (on_page - on_page[:, None]) * np.sqrt(zooms * zooms[:, None])
    agree = (np.abs(steps - foretold) < BEND * np.abs(steps)) & (ratios < MOST_RATIO) & (ratios > 1 / MOST_RATIO)
    links = agree.astype(np.float32)
    triangles = (links @ links) * links
    leader = triangles.sum(axis=1).argmax()
    return np.append(np.flatnonzero(triangles[leader] > triangles[leader].max() / 2), leader)


def grow(pairs: Pairs) -> Homography | None:
    """Fit the agreeing pairs, take in all that then fit, and fit again with less slack."""
    chosen = pairs.agreeing
    for slack in SLACKS:
        homography = fit(pairs.on_page[chosen], pairs.in_photo[chosen])
        places, zooms = project(homography, pairs.on_page)
        allowed = JITTER * zooms + slack * (np.abs(places - pairs.in_photo[chosen].mean()) + SPAN / 4 * zooms)
        alike = (pairs.zooms < MOST_RATIO * zooms) & (zooms < MOST_RATIO * pairs.zooms)
        chosen = np.flatnonzero((np.abs(places - pairs.in_photo) < allowed) & alike)
        if len(chosen) < FEWEST_AGREEING:
            return None
    return fit(pairs.on_page[chosen], pairs.in_photo[chosen])


def fit(on_page: Plane, in_photo: Plane) -> Homography:
    """Return the homography of least squares, drawn towards the best turn and zoom where the pairs leave it open."""
    here, there = complex(on_page.mean()), complex(in_photo.mean())
    source = (on_page - here) / SPAN
    turn = complex(np.vdot(source, in_photo - there) / (np.vdot(source, source).real + 1e-9)) or 1
    target = (in_photo - there) / turn
    x, y, one = source.real, source.imag, np.ones(len(source))
    rows = np.column_stack([x, y, one, 1j * x, 1j * y, 1j * one, -target * x, -target * y])
    normal = (rows.conj().T @ rows).real + np.eye(8) * STIFFNESS / SPAN**2
    change = np.linalg.solve(normal, (rows.conj().T @ (target - source)).real)
    before = np.array([[1, 0, -here.real], [0, 1, -here.imag], [0, 0, SPAN]]) / SPAN
    after = np.array([[turn.real, -turn.imag, there.real], [turn.imag, turn.real, there.imag], [0, 0, 1]])
    return np.asarray(after @ (np.eye(3) + np.append(change, 0).reshape(3, 3)) @ before, np.float64)


def project(homography: Homography, places: Plane) -> tuple[Plane, Floats]:
    """Return where places go, and how much the picture is enlarged at each. What is past the horizon goes far away."""
    x, y, depth = homography[:, :2] @ (places.real, places.imag) + homography[:, 2:]
    depth = np.maximum(depth, 1e-3)
    zooms = np.sqrt(max(float(np.linalg.det(homography)), 1e-9) / depth**3)
    return np.asarray((x + 1j * y) / depth, np.complex64), np.asarray(zooms, np.float32)
