"""Pools sparse codes into histograms over the product codebook. A page's histogram is the sum of its regions'."""

from dataclasses import dataclass

import numpy as np

from index.pictures.arrays import Floats, Integers, inside, unit
from index.pictures.codebook import PART_LENGTH, PARTS, WORDS, Codebook, Codes
from index.pictures.pages import Points, codes_of

FAINTEST_WORD = 0.15
"""A word with less of its descriptor than this is left out. It would lengthen the index and hardly move a cosine."""
HEIGHT_STEPS = 40
"""To a stored height of 1. A byte then holds a word that a region shows 40 times."""
LOOK_LENGTH = PARTS * PART_LENGTH


@dataclass(frozen=True, slots=True)
class Histograms:
    """The bins that are not empty, of one histogram or of several, in the order of group and word."""

    groups: Integers
    words: Integers
    heights: Floats


def pool(codes: Codes, groups: Integers | None = None) -> Histograms:
    """Sum each group's codes. The root of the sum keeps a pattern, such as a hatching, from outvoting the rest."""
    words, shares = codes.words()
    keys = words if groups is None else words + groups[:, None] * WORDS
    used = shares >= FAINTEST_WORD
    bins, members = np.unique(keys[used], return_inverse=True)
    heights = np.sqrt(np.bincount(members, shares[used] ** 2, len(bins)))
    stored = np.minimum(np.rint(heights * HEIGHT_STEPS), 255).astype(np.float32)
    return Histograms(bins // WORDS, bins % WORDS, stored)


def slots_of(places: Floats, boxes: Floats) -> Integers:
    """Give each keypoint to the smallest box that holds it, counting from 1, or to 0 if none does."""
    areas = (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])
    return np.asarray(np.c_[np.full(len(places), 2), np.where(inside(places, boxes), areas, 3)].argmin(axis=1))


def look(points: Points, codebook: Codebook) -> Floats | None:
    """Sum up what some keypoints look like in a unit vector: their histogram over each part's atoms, times the atoms.

    Regions that share no word are still near each other in it if both are, say, handwriting, or plots, or photos.
    """
    if not len(points):
        return None
    codes = codes_of(points)
    used = codebook.atoms[np.arange(PARTS)[:, None], codes.atoms]
    return unit(np.einsum("npa,npal->pl", unit(codes.weights), used).reshape(LOOK_LENGTH))
