"""Draws small slides with OpenCV's built-in font, and gives their lines as a reader would."""

from collections import Counter

import cv2
import numpy as np

from pipeline_lib.raster import encode
from pipeline_lib.reading import PageReader
from pipeline_lib.records import Face, Line, Page
from pipeline_lib.regions.geometry import Rect

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


class Slide:
    def __init__(self, width=1280, height=720, paper=WHITE, ink=BLACK):
        self.pixels = np.full((height, width, 3), paper, np.uint8)
        self.ink = ink
        self.lines = []

    def box(self, x0, y0, x1, y1):
        height, width = self.pixels.shape[:2]
        return x0 / width, y0 / height, x1 / width, y1 / height

    def write(self, text, x, y, size=24, face=Face.UNKNOWN):
        """Set a line whose capitals are ``size`` pixels high, with its ink's top left corner at ``x, y``."""
        stamp = lettering(text, size)
        self.paste(stamp, x, y)
        self.lines.append(Line(self.box(x, y, x + stamp.shape[1], y + stamp.shape[0]), text, face=face))

    def scrawl(self, text, x, y, chance):
        """Set a line whose letters vary in size and height, as a hand's do."""
        left, bottom = x, y
        for letter in text:
            if letter != " ":
                stamp, drop = lettering(letter, int(chance.integers(22, 36))), int(chance.integers(0, 12))
                self.paste(stamp, x, y + drop)
                x, bottom = x + stamp.shape[1], max(bottom, y + drop + stamp.shape[0])
            x += 18 if letter == " " else 4
        self.lines.append(Line(self.box(left, y, x, bottom), text, confidence=0.93))

    def paste(self, stamp, x, y):
        patch = self.pixels[y : y + stamp.shape[0], x : x + stamp.shape[1]]
        cover = stamp[: patch.shape[0], : patch.shape[1], None] / 255
        patch[:] = patch * (1 - cover) + np.array(self.ink) * cover

    def rule(self, x0, y0, x1, y1):
        cv2.line(self.pixels, (x0, y0), (x1, y1), self.ink, 2, cv2.LINE_AA)

    def bullet(self, text, x, y):
        cv2.circle(self.pixels, (x - 28, y + 13), 6, self.ink, cv2.FILLED, cv2.LINE_AA)
        self.write(text, x, y)

    def plot(self, x0, y0, x1, y1):
        self.rule(x0, y0, x0, y1)
        self.rule(x0, y1, x1, y1)
        xs = np.arange(x0, x1)
        ys = (y0 + y1) / 2 + (y1 - y0) * 0.4 * np.sin((xs - x0) / 35)
        cv2.polylines(self.pixels, [np.stack([xs, ys], 1).astype(np.int32)], False, (200, 120, 40), 3, cv2.LINE_AA)

    def photo(self, x0, y0, x1, y1, seed=0):
        coarse = np.random.default_rng(seed).integers(0, 256, ((y1 - y0) // 12, (x1 - x0) // 12, 3), np.uint8)
        self.pixels[y0:y1, x0:x1] = cv2.resize(coarse, (x1 - x0, y1 - y0), interpolation=cv2.INTER_CUBIC)

    def film(self, degrees, seed=0):
        """Show the slide on a screen in a room: turned, washed out and grainy. Returns the map of boxes."""
        height, width = self.pixels.shape[:2]
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 0.8)
        scene = cv2.warpAffine(self.pixels * 0.3 + 160, turn, (width, height), borderValue=(70, 80, 90))
        scene += np.random.default_rng(seed).normal(0, 4, scene.shape)
        self.pixels = np.clip(scene, 0, 255).astype(np.uint8)

        def moved(box):
            corners = np.array([(x * width, y * height, 1) for x in box[::2] for y in box[1::2]]) @ turn.T
            return self.box(*corners.min(axis=0), *corners.max(axis=0))

        self.lines = [Line(moved(line.box), line.text) for line in self.lines]
        return moved

    def page(self, **fields):
        return Page(1, encode(self.pixels), **fields)

    def regions(self, **fields):
        return next(PageReader().read([self.page(**fields)], [self.lines])).regions


def lettering(text, size):
    scale = cv2.getFontScaleFromHeight(cv2.FONT_HERSHEY_SIMPLEX, size)
    canvas = np.zeros((4 * size, 2 * size * (len(text) + 1)), np.uint8)
    cv2.putText(canvas, text, (size, 2 * size), cv2.FONT_HERSHEY_SIMPLEX, scale, 255, 1, cv2.LINE_AA)
    x, y, width, height = cv2.boundingRect(canvas)
    return canvas[y : y + height, x : x + width]


def iou(first, second):
    a, b = Rect(*first), Rect(*second)
    shared = a.share_in(b) * a.area
    return shared / (a.area + b.area - shared)


def tokens(items):
    return Counter(token for item in items for token in item.text.split())
