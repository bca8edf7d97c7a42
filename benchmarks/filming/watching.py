"""Works out a lecture's truth from its plan: where each picture lies in the frame, and when each item is in view."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np

from benchmarks.filming.boxes import moved, window
from benchmarks.filming.truth import Edit, Segment

STEP = 0.2
"""Seconds between two looks."""
LEAST_LOOKS = 5
"""An item counts as shown once it has been wholly in view for a second."""
GRID = (320, 180)


def watch(shots, scene):
    """Return the segments, the items and the edits."""
    places = {item: place for place, item in enumerate(dict.fromkeys(item for shot in shots for item in shot.items))}
    glimpsed, looks, allowed, segments, edits = {}, Counter(), Counter(), [], []
    for number, shot in enumerate(shots):
        rests, last = [], None
        for time in np.arange(shot.start + STEP / 2, shot.end, STEP).tolist():
            pose = scene.pose(time) @ _scrolled(shot, time)
            if np.array_equal(pose, last) and not (rests and np.array_equal(pose, rests[-1])):
                rests.append(pose)
            last = pose
            due = [item for item in shot.items if looks[item] < LEAST_LOOKS and 2 * time >= item.start + item.done]
            for item, share in zip(due, _in_view(due, pose, scene, time) if due else (), strict=True):
                looks[item] += share > 0.99 and time >= item.done and shot.same_as is None
                if share >= 0.5:
                    glimpsed.setdefault(item, time)
        if shot.same_as is None:
            allowed.update(_screenfuls(shot.items, rests) if shot.scroll else shot.items)
        if shot.edit:
            edits.append(Edit(number, places[shot.edit[0]], places[shot.edit[1]], *shot.edit[2:]))
        held, poses = [places[item] for item in shot.items], [pose.tolist() for pose in rests or [last]]
        origin = shot.deck_page, shot.same_as, sorted(shot.words)
        segments.append(Segment(shot.start, shot.end, shot.wiping, held, poses, bool(shot.scroll), *origin))
    items = [
        replace(item, glimpsed=glimpsed.get(item), shown=bool(looks[item] >= LEAST_LOOKS), allowed=allowed[item] or 1)
        for item in places
    ]
    return segments, items, edits


def _scrolled(shot, time):
    if not shot.scroll:
        return np.eye(3)
    screen = len(shot.at(time))
    return np.array([[1, 0, 0], [0, len(shot.picture) / screen, -shot.scroll(time) / screen], [0, 0, 1]])


def _in_view(items, pose, scene, time):
    """Return the share of each item that is in the frame, and behind neither the presenter nor the webcam."""
    hiding = np.zeros((*GRID[::-1], 3), np.uint8)
    scene.person(hiding, time)
    if scene.tile:
        hiding[window(scene.tile, hiding)] = 255
    clear = cv2.integral((hiding[..., 0] == 0).astype(np.uint8))
    boxes = moved([item.box for item in items], pose) * np.tile(GRID, 2)
    boxes = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])]).astype(int)
    x0, y0, x1, y1 = boxes.clip(0, np.tile(GRID, 2)).T
    return (clear[y1, x1] - clear[y0, x1] - clear[y1, x0] + clear[y0, x0]) / (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)


def _screenfuls(items, rests):
    """Yield the items of the fewest rests that together show a scrolling page."""
    boxes = [moved([item.box for item in items], pose) for pose in rests]
    views = [{item for item, box in zip(items, each, strict=True) if box[1] >= 0 and box[3] <= 1} for each in boxes]
    covered = set()
    for view, following in zip(views, [*views[1:], set()], strict=True):
        if view - following - covered:
            covered |= view
            yield from view
