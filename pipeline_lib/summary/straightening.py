"""Shows a filmed screen or board from the front, by undoing the perspective of its four corners."""

import cv2
import numpy as np

from pipeline_lib.raster import Pixels, decode
from pipeline_lib.records import Page


def straightened(page: Page) -> Pixels:
    """Return the screen or board alone, as a rectangle. A page with no corners comes back as it is."""
    pixels = decode(page.jpeg)
    if not page.corners:
        return pixels
    corners = np.array(page.corners, np.float32) * np.array(pixels.shape[1::-1], np.float32)
    top, right, bottom, left = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)
    width, height = max(round(max(top, bottom)), 1), max(round(max(left, right)), 1)
    move = cv2.getPerspectiveTransform(
        corners, np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    )
    flat = cv2.warpPerspective(pixels, move, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(flat, np.uint8)
