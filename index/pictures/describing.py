"""Describes a page: its keypoints, each with the sparse code of its edges and the signs of the residual."""

from collections.abc import Iterable

import numpy as np

from index.pictures.arrays import Box, Floats, Grey
from index.pictures.codebook import Codebook
from index.pictures.descriptors import telling_edges
from index.pictures.keypoints import Keypoints, find_keypoints, resized
from index.pictures.pages import ATOMS_IN_USE, LOG_STEPS, PLACE_STEPS, POINT, PageCodes

PIXELS = 416_000
"""At which a page is described: 860 x 484 for a wide slide. Body text is then about as sharp as a camera leaves it."""
CANDIDATES, MOST_POINTS = 800, 520
"""Keypoints that are described, and that are kept."""
PENALTY = 0.9
"""A high penalty admits a second atom only where a descriptor lies between two, which keeps histograms short."""


def describe(grey: Grey, codebook: Codebook, hidden: Iterable[Box] = ()) -> PageCodes:
    """Describe a page, except for the ``hidden`` boxes, such as those that show a person."""
    return encode_page(*page_edges(grey, hidden), codebook)


def page_edges(grey: Grey, hidden: Iterable[Box] = ()) -> tuple[Keypoints, Floats]:
    return telling_edges(find_keypoints(resized(grey, (PIXELS / grey.size) ** 0.5), CANDIDATES, hidden), MOST_POINTS)


def encode_page(keypoints: Keypoints, descriptors: Floats, codebook: Codebook) -> PageCodes:
    codes = codebook.encode(codebook.parts(descriptors), PENALTY, ATOMS_IN_USE)
    points = np.zeros(len(descriptors), POINT)
    points["place"] = np.rint((keypoints.places / keypoints.extent).clip(0, 1) * PLACE_STEPS)
    for name, values in (("size", keypoints.sizes), ("strength", keypoints.strengths)):
        points[name] = np.rint(np.log2(values) * LOG_STEPS).clip(0, 255)
    points["atoms"] = codes.atoms
    points["weights"] = np.rint(255 * codes.weights / np.maximum(codes.weights[..., :1], 1e-9))
    points["weights"][..., 0] = 255
    points["residuals"] = codes.residuals
    return PageCodes(keypoints.extent, points)
