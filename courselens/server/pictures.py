"""Crops, reduced copies and retargetings of pages, kept in memory by the hash of the page's picture."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from http import HTTPStatus

import cv2
from cachetools import LRUCache
from starlette.requests import Request
from starlette.responses import Response

from pipeline_lib.raster import Pixels, pixel_box, shrink
from pipeline_lib.records import Box

KEPT_BYTES = 64 * 2**20
"""Some thousands of crops."""
MARGIN = 0.012
"""Around a crop, as a share of the page's width, so that ink does not touch the edge."""
QUALITY = 80
ORANGE = (0, 123, 224)
"""As the web page outlines a hit."""


class Pictures:
    """Threads may share one. Whoever calls has got the picture's hash from the asker's own view."""

    def __init__(self) -> None:
        self._kept: LRUCache[Hashable, bytes] = LRUCache(KEPT_BYTES, len)
        self._lock = threading.Lock()

    def answer(self, request: Request, key: tuple[object, ...], draw: Callable[[], Pixels]) -> Response:
        def encoded() -> bytes:
            return cv2.imencode(".jpg", draw(), (cv2.IMWRITE_JPEG_QUALITY, QUALITY))[1].tobytes()

        return self.answer_with(request, key, encoded, "image/jpeg")

    def answer_with(self, request: Request, key: tuple[object, ...], make: Callable[[], bytes], media: str) -> Response:
        """A browser may keep a picture, but must ask before each use, so that a change of access holds at once."""
        tag = f'"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}"'
        headers = {"etag": tag, "cache-control": "private, no-cache"}
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
        with self._lock:
            body = self._kept.get(key)
        if body is None:
            body = make()
            with self._lock:
                if len(body) < KEPT_BYTES:
                    self._kept[key] = body
        return Response(body, media_type=media, headers=headers)


def cropped(pixels: Pixels, box: Box) -> Pixels:
    x0, y0, x1, y1 = _around(pixels, box)
    return pixels[y0:y1, x0:x1]


def outlined(pixels: Pixels, box: Box) -> Pixels:
    x0, y0, x1, y1 = _around(pixels, box)
    cv2.rectangle(pixels, (x0, y0), (x1, y1), ORANGE, max(pixels.shape[1] // 160, 1))
    return pixels


def _around(pixels: Pixels, box: Box) -> tuple[int, int, int, int]:
    down = MARGIN * pixels.shape[1] / pixels.shape[0]
    return pixel_box((box[0] - MARGIN, box[1] - down, box[2] + MARGIN, box[3] + down), pixels.shape)


def narrowed(pixels: Pixels, width: int) -> Pixels:
    """Reduce a picture to a width, unless it is narrower already."""
    height, own = pixels.shape[:2]
    return pixels if own <= width else shrink(pixels, width, max(round(height * width / own), 1))
