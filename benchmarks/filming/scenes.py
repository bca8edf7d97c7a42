"""Two ways of recording slides: a screen capture, and a camera at the back of a hall."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from benchmarks.filming.boxes import in_pixels
from benchmarks.filming.script import slide_at

TILE = (5 / 6, 5 / 6, 1.0, 1.0)
"""Where a screen capture shows the webcam."""


@dataclass(frozen=True)
class Scene:
    """Called with a time, it draws the frame."""

    draw: Callable
    pose: Callable = lambda time: np.eye(3)
    """Gives the homography from what is on show to the frame, both in 0..1."""
    person: Callable = lambda frame, time: None
    """Draws whoever is in the way on a frame of any size."""
    tile: tuple | None = None

    def __call__(self, time):
        return self.draw(time)


def texture(rng, size, grain, spread):
    """Smooth random shading, in blue, green and red, around zero."""
    coarse = rng.normal(0, spread, (size[1] // grain + 2, size[0] // grain + 2, 1)) + rng.normal(0, 2, 3)
    return cv2.resize(coarse.astype(np.float32), size, interpolation=cv2.INTER_CUBIC)


def wander(rng, seconds, low, high, rests, moves):
    """Return a function of time that rests at one random value, glides to the next, and so on."""
    times, values = [0.0], [rng.uniform(low, high)]
    while times[-1] < seconds:
        times.append(times[-1] + rng.uniform(*rests))
        times.append(times[-1] + rng.uniform(*moves))
        values += [values[-1], rng.uniform(low, high)]
    return gliding(times, values)


def gliding(times, values):
    """Return a function of time that passes through each value, or row of values, at its time."""
    times, axes = np.array(times), np.reshape(values, (len(times), -1)).T.copy()
    return lambda time: np.array([np.interp(time, times, axis) for axis in axes])


class Grain:
    """A sensor's noise: new in each frame, cut at a random offset from one large field."""

    def __init__(self, rng, size, sigma):
        self._rng, self._size = rng, size
        self._field = np.rint(rng.normal(0, sigma, (size[1] + 200, size[0] + 200, 1))).astype(np.int8).repeat(3, 2)

    def add(self, frame):
        x, y = self._rng.integers(0, 200, 2)
        return cv2.add(frame, self._field[y : y + self._size[1], x : x + self._size[0]], dtype=cv2.CV_8U)


def draw_person(frame, x, y, unit, time, reach=None):
    """Draw someone who sways, talks and gestures, from the head at ``x, y`` down. ``unit`` is the head's height.

    ``reach`` is a pixel, and how far the hand has gone towards it, in 0..1.
    """
    x += unit * (0.12 * np.sin(0.9 * time) + 0.05 * np.sin(2.3 * time))
    y += unit * 0.04 * np.sin(1.7 * time)

    def at(right, down):
        return round(16 * (x + right * unit)), round(16 * (y + down * unit))

    def oval(right, down, width, height, colour):
        axes = round(16 * width * unit), round(16 * height * unit)
        cv2.ellipse(frame, at(right, down), axes, 0, 0, 360, colour, -1, cv2.LINE_AA, 4)

    shirt, skin, dark = (110, 70, 50), (125, 150, 195), (35, 35, 45)
    oval(0, 5, 0.7, 2.6, dark)
    oval(0, 2.1, 0.9, 1.6, shirt)
    for stripe in (-0.5, -0.17, 0.17, 0.5):
        oval(stripe, 2.1, 0.03, 1.1, (170, 140, 120))
    hand = 1.3 + 0.4 * np.sin(1.3 * time), 1.6 + 1.1 * np.sin(0.5 * time)
    if reach:
        hand += reach[1] * (np.subtract(reach[0], (x, y)) / unit - hand)
    cv2.line(frame, at(0.6, 1.1), at(*hand), shirt, max(round(0.3 * unit), 1), cv2.LINE_AA, 4)
    oval(*hand, 0.17, 0.17, skin)
    oval(0, -0.1, 0.43, 0.47, dark)
    oval(0, 0.05, 0.38, 0.47, skin)
    for side in (-0.15, 0.15):
        oval(side, -0.04, 0.06, 0.035, dark)
    oval(0, 0.28, 0.12, 0.015 + 0.05 * abs(np.sin(9 * time)), (60, 60, 130))


def webcam(rng, size):
    """Return a function of time that draws a talking head in an office."""
    office = (texture(rng, size, size[1] // 5, 25) + texture(rng, size, 4, 4) + 140).clip(0, 255).astype(np.uint8)
    cv2.rectangle(office, (size[0] // 12, size[1] // 8), (size[0] // 4, size[1] // 2), (40, 60, 80), size[1] // 30)
    grain = Grain(rng, size, 2.0)

    def draw(time):
        frame = office.copy()
        draw_person(frame, size[0] / 2, size[1] * 0.42, size[1] * 0.45, time)
        return grain.add(frame)

    return draw


def screen(showings, size, rng, with_webcam=True):
    """Draw the slides with a pointer and a webcam tile. Without the tile, an unchanged frame is the same array."""
    width, height = size
    tile = webcam(rng, (width // 6, height // 6))
    pointer = wander(rng, showings[-1].end, (0.1 * width, 0.2 * height), (0.8 * width, 0.9 * height), (1, 9), (0.4, 2))
    arrow = np.array([(0, 0), (0, 26), (6, 20), (11, 30), (15, 28), (11, 19), (19, 19)]) * height / 1080
    last = {}

    def draw(time):
        slide, outline = slide_at(showings, time), np.rint(arrow + pointer(time)).astype(np.int32)
        if with_webcam or last.get("slide") is not slide or (last["outline"] != outline).any():
            frame = slide.copy()
            cv2.fillPoly(frame, [outline], (255, 255, 255))
            cv2.polylines(frame, [outline], True, (0, 0, 0), 1, cv2.LINE_AA)
            if with_webcam:
                frame[-(height // 6) :, -(width // 6) :] = tile(time)
            last.update(slide=slide, outline=outline, frame=frame)
        return last["frame"]

    return Scene(draw, tile=TILE if with_webcam else None)


def operator(rng, seconds, rests):
    """Return a function of time that gives a camera's pan and zoom, as a matrix on the room in 0..1."""
    framing = wander(rng, seconds, (1.0, 0.2, 0.0), (1.35, 1.0, 0.6), rests, (1.5, 3))

    def camera(time):
        zoom, right, down = framing(time)
        return np.array([[zoom, 0, (1 - zoom) * right], [0, zoom, (1 - zoom) * down], [0, 0, 1]])

    return camera


def exposed(frame, grain, time):
    """Add a camera's drifting exposure and its noise."""
    return grain.add(cv2.convertScaleAbs(frame, None, 1 + 0.03 * np.sin(0.4 * time)))


def hall(showings, size, rng, noise=4.0, tremor=0.0, rests=None):
    """Draw a washed-out, keystoned screen with a presenter walking in front of it.

    With ``rests``, the shortest and the longest in seconds, the camera pans and zooms between them.
    """
    width, height = size
    room = (texture(rng, size, height // 4, 10) + texture(rng, size, 6, 3) + (70, 85, 95)).clip(0, 255).astype(np.uint8)
    for x in range(0, width, width // 9):
        cv2.line(room, (x, 0), (x, height), (45, 55, 65), max(height // 300, 1))
    cv2.rectangle(room, (width // 30, height * 7 // 10), (width // 7, height), (25, 40, 60), -1)
    corners = np.array([(0.19, 0.05), (0.93, 0.08), (0.92, 0.8), (0.2, 0.83)]) + rng.uniform(-0.015, 0.015, (4, 2))
    keystone = cv2.getPerspectiveTransform(np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]), np.float32(corners))
    walk = wander(rng, showings[-1].end, 0.08, 0.85, (2, 14), (2, 6))
    grain = Grain(rng, size, noise)
    camera = operator(rng, showings[-1].end, rests) if rests else lambda time: np.eye(3)
    last = {}

    def project(slide, framing):
        if last.get("slide") is not slide:
            washed = cv2.GaussianBlur(cv2.convertScaleAbs(slide, None, 0.55, 85), (0, 0), height / 1200)
            last.update(slide=slide, washed=washed, framing=None)
        if not np.array_equal(last["framing"], framing):
            view = cv2.warpAffine(room, in_pixels(framing, size, size)[:2], size, borderMode=cv2.BORDER_REPLICATE)
            onto = in_pixels(framing @ keystone, size, size)
            view = cv2.warpPerspective(last["washed"], onto, size, view, borderMode=cv2.BORDER_TRANSPARENT)
            last.update(framing=framing, view=view)
        return last["view"].copy()

    def person(frame, time):
        framing = camera(time)
        x, y, _ = framing @ (walk(time)[0], 0.5, 1)
        draw_person(frame, x * frame.shape[1], y * len(frame), 0.085 * framing[0, 0] * len(frame), time)

    def draw(time):
        frame = project(slide_at(showings, time), camera(time))
        person(frame, time)
        if tremor:
            shake = np.float32([[1, 0, tremor * np.sin(5.1 * time)], [0, 1, tremor * np.sin(3.7 * time)]])
            frame = cv2.warpAffine(frame, shake, size, borderMode=cv2.BORDER_REPLICATE)
        return exposed(frame, grain, time)

    return Scene(draw, lambda time: camera(time) @ keystone, person)
