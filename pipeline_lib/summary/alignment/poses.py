"""Finds where a frame shows a page: a homography from SIFT matches, sharpened by Lucas-Kanade flow."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels, shrink
from pipeline_lib.records import Box

Pose = NDArray[np.float64]
"""The homography from a page to a frame, both in 0..1."""
Points = NDArray[np.float32]

LANDMARK_SIDE, LANDMARKS = 800, 1500  # pixels of the long side, at which body text still has key points, and how many
FAINT = 0.015  # SIFT's least contrast; its default loses a washed-out projection
DISTINCT = 0.85  # the most that a match's distance may be of the runner-up's
AGREEING, ROUGH, FINE = 10, 3.0, 1.0  # so many points must fit, to within so many pixels before and after the flow
FLOW_SIDE, FLOW_POINTS = 960, 200
SMALLEST_SHARE, LARGEST_SHARE = 0.03, 12.0  # of the frame's area that a page takes up
LEVEL_ERROR = 1.3  # a plain scale and shift is preferred while its error is at most this many times a homography's

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


@dataclass(frozen=True, slots=True)
class Landmarks:
    """A picture's key points, in pixels of ``shape``."""

    shape: tuple[int, ...]
    points: Points
    descriptors: Points


def centred(aspect: float, shape: tuple[int, ...]) -> Pose:
    """The pose of a page that is so many times wider than high, shown full screen with bars where it does not fit."""
    across, down = min(aspect * shape[0] / shape[1], 1.0), min(shape[1] / shape[0] / aspect, 1.0)
    return np.array([[across, 0, (1 - across) / 2], [0, down, (1 - down) / 2], [0, 0, 1]])


def corners(pose: Pose, box: Box = (0, 0, 1, 1)) -> Points:
    """Where a box of the page lands, clockwise from its top left."""
    points = (_SQUARE * np.subtract(box[2:], box[:2]) + box[:2]).astype(np.float32)
    return np.asarray(cv2.perspectiveTransform(points[None], pose)[0], np.float32)


def placed(pose: Pose, box: Box) -> Box:
    """The upright box around where a box of the page lands. It may reach out of the frame."""
    xs, ys = corners(pose, box).T.tolist()
    return min(xs), min(ys), max(xs), max(ys)


def warped(picture: Pixels, pose: Pose, shape: tuple[int, ...]) -> Pixels:
    """Draw a picture at a pose in a frame of some shape. Its edge is carried on beyond it."""
    top, right, bottom, left = np.linalg.norm(np.diff(corners(pose)[[0, 1, 2, 3, 0]] * shape[1::-1], axis=0), axis=1)
    width, height = max(round(max(top, bottom)), 1), max(round(max(left, right)), 1)
    if width < picture.shape[1] / 1.5:
        picture = shrink(picture, width, height)
    move = _to_pixels(shape) @ pose @ np.linalg.inv(_to_pixels(picture.shape))
    if pose[2, :2].any():
        drawn = cv2.warpPerspective(picture, move, shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    else:
        drawn = cv2.warpAffine(picture, move[:2] / move[2, 2], shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(drawn, np.uint8)


def covered(pose: Pose, shape: tuple[int, ...]) -> Pixels:
    """One where a page at a pose covers a frame, and zero elsewhere."""
    outline = np.rint(corners(pose) * shape[1::-1] - 0.5).astype(np.int32)
    return np.asarray(cv2.fillConvexPoly(np.zeros(shape[:2], np.uint8), outline, (1,)), np.uint8)


def reduced(picture: Pixels, side: int) -> Pixels:
    """Shrink a picture whose long side is over some pixels."""
    scale = side / max(picture.shape[:2])
    return shrink(picture, *(max(round(n * scale), 1) for n in picture.shape[1::-1])) if scale < 1 else picture


def landmarks(grey: Pixels) -> Landmarks:
    small = reduced(grey, LANDMARK_SIDE)
    keys, descriptors = cv2.SIFT.create(LANDMARKS, contrastThreshold=FAINT).detectAndCompute(small, None)
    points = np.array([key.pt for key in keys], np.float32).reshape(-1, 2)
    return Landmarks(small.shape, points, np.asarray(descriptors if keys else np.zeros((0, 128)), np.float32))


def register(page: Landmarks, frame: Landmarks) -> Pose | None:
    """Find a page in a frame, to within a pixel or two."""
    if min(len(page.points), len(frame.points)) < AGREEING:
        return None
    ours, theirs = page.descriptors, frame.descriptors
    squares = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
    nearest, two = squares.argmin(axis=1), np.partition(squares, 1, axis=1)
    kept = (two[:, 0] < DISTINCT**2 * two[:, 1]) & (squares.argmin(axis=0)[nearest] == np.arange(len(ours)))
    move = _fit(page.points[kept], frame.points[nearest[kept]], ROUGH)
    return None if move is None else _plausible(np.linalg.inv(_to_pixels(frame.shape)) @ move @ _to_pixels(page.shape))


def refine(page: Pixels, frame: Pixels, pose: Pose) -> Pose | None:
    """Bring a pose that is some pixels off to within a fraction of one."""
    frame = reduced(frame, FLOW_SIDE)
    drawn, seen = _relief(warped(page, pose, frame.shape)), _relief(frame)
    inside = cv2.erode(covered(pose, frame.shape), np.ones((15, 15), np.uint8))
    points = cv2.goodFeaturesToTrack(drawn, FLOW_POINTS, 0.05, 16, mask=inside)
    if points is None:
        return None
    found, good, _ = cv2.calcOpticalFlowPyrLK(drawn, seen, points, points.copy(), winSize=(21, 21), maxLevel=2)
    to_pixels, kept = _to_pixels(frame.shape), good.ravel() == 1
    flat = np.linalg.inv(to_pixels @ pose)
    sources = cv2.perspectiveTransform(points, to_pixels @ flat).reshape(-1, 2)
    move = _fit(np.asarray(sources[kept], np.float32), np.asarray(found.reshape(-1, 2)[kept], np.float32), FINE)
    return None if move is None else _plausible(np.linalg.inv(to_pixels) @ move @ to_pixels)


def _relief(grey: Pixels) -> Pixels:
    """The picture with its local mean and contrast evened out, so that a projection looks like its slide."""
    detail = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 1.0) - cv2.blur(grey, (21, 21))
    return np.asarray(cv2.convertScaleAbs(detail / (cv2.blur(abs(detail), (21, 21)) + 3) * 25 + 128), np.uint8)


def _fit(sources: Points, targets: Points, tolerance: float) -> Pose | None:
    """Fit a homography, or a scale and a shift where they do as well: those hold true far from the points too."""
    if len(sources) < AGREEING:
        return None
    move, marks = cv2.findHomography(sources, targets, cv2.RANSAC, tolerance)
    if move is None or marks.sum() < AGREEING:
        return None
    sources, targets = sources[marks.ravel() == 1], targets[marks.ravel() == 1]
    spread = sources - sources.mean(axis=0)
    scales = (spread * targets).sum(axis=0) / np.maximum((spread**2).sum(axis=0), 1e-6)
    level = np.vstack([np.column_stack([np.diag(scales), (targets - scales * sources).mean(axis=0)]), (0, 0, 1)])
    full, plain = (abs(cv2.perspectiveTransform(sources[None], each)[0] - targets).mean() for each in (move, level))
    return np.asarray(level if plain <= LEVEL_ERROR * full + 0.02 else move, np.float64)


def _plausible(pose: Pose) -> Pose | None:
    if not np.isfinite(pose).all() or not pose[2, 2]:
        return None
    pose = pose / pose[2, 2]
    outline = corners(pose)
    in_front = (_SQUARE @ pose[2, :2] + 1 > 0).all()
    fits = in_front and SMALLEST_SHARE < cv2.contourArea(outline, oriented=True) < LARGEST_SHARE
    return pose if fits and cv2.isContourConvex(outline) else None


def _to_pixels(shape: tuple[int, ...]) -> Pose:
    """From 0..1 to OpenCV's pixels, whose middles have whole coordinates."""
    return np.array([[shape[1], 0, -0.5], [0, shape[0], -0.5], [0, 0, 1]], np.float64)
