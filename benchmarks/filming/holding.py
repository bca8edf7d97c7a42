"""Tells which of a lecture's items a key frame holds. It compares pixels, so it shares no model with the product.

The true picture is laid over the key frame, and each item is correlated with it a tile at a time. So a line that is
half written, behind the presenter or blended with another is not held.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from benchmarks.filming.boxes import in_pixels, moved, share_within

WIDTH = 1280
"""Key frames are compared at this width at most."""
TILE, SLACK = 24, 3
"""Pixels: the side of a tile, and how far an item may lie from its place."""
ALIKE = 0.8
"""The least correlation of a tile that is there. An even blend with other writing has about 0.7."""
WHOLE, PART = 0.9, 0.3
"""The share of its ink that an item must have to be held, and to count as a broken copy."""
RIM = 0.012
"""This much of a picture's edge is not compared, because the room around it shows in its strokes."""
LEAST_INLIERS, LEAST_AREA = 12, 0.1
"""For a picture to be found in a key frame by its features. One that collapses to a point would match anything."""


@dataclass(frozen=True)
class Holding:
    """The segment that a key frame shows best. ``whole`` gives each item that it holds its box in the key frame."""

    segment: int
    whole: dict
    broken: frozenset
    expected: int
    """How many of the segment's items lie within the key frame."""

    @property
    def share(self):
        return len(self.whole) / max(self.expected, 1)


class Picture:
    """A grey picture, with what is worked out from it only if needed."""

    def __init__(self, grey):
        scale = min(WIDTH / grey.shape[1], 1)
        self.grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        self.size = self.grey.shape[::-1]

    @cached_property
    def strokes(self):
        return _strokes(self.grey)

    @cached_property
    def features(self):
        """Return SIFT's points in 0..1, and their descriptors."""
        small = cv2.resize(self.grey, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)
        points, descriptors = cv2.SIFT_create(1500, contrastThreshold=0.02).detectAndCompute(small, None)
        return (np.float32([point.pt for point in points]).reshape(-1, 2) + 0.5) / small.shape[::-1], descriptors


class Examiner:
    def __init__(self, truth):
        self._truth = truth
        self._picture = cache(lambda segment: Picture(truth.picture(segment)))

    def holding(self, grey, start, end):
        """Examine the key frame of the time between two moments."""
        frame, segments = Picture(grey), self._truth.segments
        during = [n for n, each in enumerate(segments) if each.start < end and start < each.end] or [len(segments) - 1]
        tried = [self._laid(frame, n, np.array(pose)) for n in during for pose in segments[n].poses]
        if max(each.share for each in tried) < (WHOLE if len(tried) > len(during) else 0.5):
            # The camera was moving, or the key frame was put together on a canvas of its own.
            poses = [(n, _registered(self._picture(n), frame)) for n in during]
            tried += [self._laid(frame, n, pose) for n, pose in poses if pose is not None]
        best = max(tried, key=lambda each: 2 * len(each.whole) - each.expected if each.whole else -np.inf)
        return self._with_neighbours(frame, best) if self._truth.style == "board" else best

    def _with_neighbours(self, frame, best):
        """A board that is put together from several moments can hold ink of the segments before and after."""
        whole = dict(best.whole)
        for number in {best.segment - 1, best.segment + 1} & set(range(len(self._truth.segments))):
            for place, box in self._laid(frame, number, np.eye(3)).whole.items():
                if all(share_within(box, other) < PART for other in best.whole.values()):  # else it was written anew
                    whole[place] = box
        return Holding(best.segment, whole, best.broken - set(whole), best.expected)

    def _laid(self, frame, segment, pose):
        places, strokes = self._truth.segments[segment].items, self._warped(frame, segment, pose)
        boxes = moved(np.clip([self._truth.items[place].box for place in places], RIM, 1 - RIM), pose) if places else []
        inside = {
            place: box for place, box in zip(places, boxes, strict=True) if min(box) > -0.002 and max(box) < 1.002
        }
        shares = {place: _share_there(strokes, frame.strokes, box) for place, box in inside.items()}
        for edit in self._truth.edits:
            for place, other in ((edit.before, edit.segment), (edit.after, edit.segment - 1)):
                if shares.get(place, 0) >= WHOLE:
                    digit = moved([edit.box], pose)[0]
                    rival = self._warped(frame, other, pose)
                    shares[place] *= _fit(strokes, frame.strokes, digit)[0] > _fit(rival, frame.strokes, digit)[0]
        whole = {place: tuple(inside[place].tolist()) for place, share in shares.items() if share >= WHOLE}
        return Holding(segment, whole, frozenset(p for p in shares if PART <= shares[p] < WHOLE), len(inside))

    def _warped(self, frame, segment, pose):
        picture = self._picture(segment)
        centres = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        onto = np.linalg.inv(centres) @ in_pixels(pose, picture.size, frame.size) @ centres
        return _strokes(cv2.warpPerspective(picture.grey, onto, frame.size, borderMode=cv2.BORDER_REPLICATE))


def _strokes(grey):
    """Keep what is as fine as writing, without a camera's noise, and add a border of `SLACK`."""
    grey = grey.astype(np.float32)
    fine = cv2.GaussianBlur(grey, (0, 0), 1.2) - cv2.blur(grey, (11, 11))
    return cv2.copyMakeBorder(fine, *[SLACK] * 4, cv2.BORDER_CONSTANT)


def _fit(true, seen, box):
    """Return the correlation where a box of the true strokes fits best, and both patches."""
    size = np.array(true.shape[::-1]) - 2 * SLACK
    x0, y0 = np.floor(box[:2] * size).astype(int).clip(0, size - 1)
    x1, y1 = np.ceil(box[2:] * size).astype(int).clip((x0 + 1, y0 + 1), size)
    patch = true[y0 + SLACK : y1 + SLACK, x0 + SLACK : x1 + SLACK]
    around = seen[y0 : y1 + 2 * SLACK, x0 : x1 + 2 * SLACK]
    _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(around, patch, cv2.TM_CCORR_NORMED))
    return best, patch, around[y : y + len(patch), x : x + patch.shape[1]]


def _share_there(true, seen, box):
    _, wanted, found = _fit(true, seen, box)
    grid = [max(round(side / TILE), 1) for side in wanted.shape[::-1]]
    ink, other, both = (
        cv2.resize(a * b, grid, interpolation=cv2.INTER_AREA)
        for a, b in ((wanted, wanted), (found, found), (wanted, found))
    )
    return float(ink[both > ALIKE * np.sqrt(ink * other)].sum() / max(ink.sum(), 1e-6))


def _registered(picture, frame):
    """Return the homography from a true picture to a key frame, both in 0..1, or None if they have little in common."""
    (source, theirs), (target, ours) = picture.features, frame.features
    if min(len(source), len(target)) < LEAST_INLIERS:
        return None
    good = [a for a, b in cv2.BFMatcher().knnMatch(theirs, ours, k=2) if a.distance < 0.8 * b.distance]
    if len(good) < LEAST_INLIERS:
        return None
    points = source[[each.queryIdx for each in good]], target[[each.trainIdx for each in good]]
    pose, inliers = cv2.findHomography(*points, cv2.RANSAC, 0.002)
    if pose is None or inliers.sum() < LEAST_INLIERS:
        return None
    outline = cv2.perspectiveTransform(np.float32([[(0, 0), (1, 0), (1, 1), (0, 1)]]), pose)
    return pose if cv2.isContourConvex(outline) and cv2.contourArea(outline, oriented=True) > LEAST_AREA else None
