"""Pools sparse codes and their residuals into histograms over the product codebook.

A bin has a height and the signs of its summed residuals. The product of two bins is that of their heights, times the
cube of the cosine between their signs. That is an inner product, so histograms have a true cosine, and in it a word
that two pictures share by chance counts for nothing. A page's histogram is the sum of its regions'.
"""

import numpy as np

from index.pictures.arrays import Floats, Integers, inside, spans, unit
from index.pictures.codebook import WORDS, Codebook, Signs, Words, packed, unpacked
from index.pictures.pages import Points, codes_of

FAINTEST_STORED, FAINTEST_ASKED = 0.6, 0.1
"""The height that a descriptor's further words need in the index, and in a query, where they cost no memory."""
HEIGHT_STEPS = 40
"""To a height of 1. A byte then holds a word that a region shows 40 times."""

_AGREEMENTS = (np.linspace(1, -1, 33) ** 3).astype(np.float32)


def agreement(signs: Signs, others: Signs) -> Floats:
    """Return the cube of the cosine between each two sets of signs."""
    return np.asarray(_AGREEMENTS.take(np.bitwise_count(signs ^ others)), np.float32)


def pool(words: Words, groups: Integers | None = None) -> Words:
    """Return the bins of each group's histogram, in the order of word and group.

    A height is the root of a sum of squares, which keeps a pattern, such as a hatching, from outvoting the rest.
    """
    keys = words.words if groups is None else words.words + groups[words.owners] * WORDS
    order = np.lexsort((keys, words.words))
    keys, squares, signs = keys[order], words.heights[order] ** 2, words.signs[order]
    bounds = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [len(keys) > 0]]))
    firsts, counts = bounds[:-1], bounds[1:] - bounds[:-1]
    heights = np.rint(np.sqrt(np.add.reduceat(squares, firsts)) * HEIGHT_STEPS).clip(1, 255)
    several = np.flatnonzero(counts > 1)
    members = spans(firsts[several], counts[several])
    votes, signs = unpacked(signs[members]) * squares[members, None], signs[firsts]
    signs[several] = packed(np.add.reduceat(votes, members.searchsorted(firsts[several])))
    owners, bins = np.divmod(keys[firsts], WORDS)
    return Words(owners, bins, heights, signs)


def norm_of_sum(bins: Words) -> float:
    """Return the length of the sum of the histograms that `pool` gave."""
    starts = bins.words.searchsorted(bins.words)
    counts = bins.words.searchsorted(bins.words, "right") - starts
    one, other = np.repeat(np.arange(len(starts)), counts), spans(starts, counts)
    products = bins.heights[one] * bins.heights[other] * agreement(bins.signs[one], bins.signs[other])
    return float(np.sqrt(max(products.sum(), 0)))


def slots_of(places: Floats, boxes: Floats) -> Integers:
    """Give each keypoint to the smallest box that holds it, counting from 1, or to 0 if none does."""
    slots = np.zeros(len(places), np.intp)
    within = inside(places, boxes)
    for number in np.argsort((boxes[:, 0] - boxes[:, 2]) * (boxes[:, 3] - boxes[:, 1])).tolist():
        slots[within[:, number]] = number + 1
    return slots


def look(points: Points, codebook: Codebook) -> Floats | None:
    """Sum up what some keypoints look like in a unit vector: their histogram over each part's atoms, times the atoms.

    Regions that share no word are still near each other in it if both are, say, handwriting, or plots, or photos.
    """
    if not len(points):
        return None
    codes = codes_of(points)
    return unit(np.einsum("npa,npal->pl", unit(codes.weights), codebook.used(codes.atoms)).ravel())
