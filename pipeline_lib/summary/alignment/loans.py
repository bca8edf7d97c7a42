"""Lays a deck's page over a frame, and sorts its lines into those that the frame confirms and those to be read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import WHOLE_PAGE, Box, Line
from pipeline_lib.regions.geometry import Rect, groups, hull, touching
from pipeline_lib.regions.wording import type_size
from pipeline_lib.summary.alignment.confirming import AROUND, BESIDE, confirms
from pipeline_lib.summary.alignment.differences import differences
from pipeline_lib.summary.alignment.poses import Pose, placed, warped
from pipeline_lib.summary.alignment.records import Leaf

ROOM = 0.02  # of the frame: the blank that the detector is given around what it is to read
REPLACED = 0.6  # share of a recognised line's box that borrowed lines must cover to take its place
HYPHEN = 0.2  # of a line's height: a hyphen is longer than this, and thinner
ROUND = 1.4  # a full stop is at most this many times wider than high
IN_VIEW = 0.98  # of a line's box; less means that a character may be cut off


@dataclass(frozen=True, slots=True)
class Loan:
    """A page as one frame shows it. Boxes are on the frame."""

    leaf: Leaf
    pose: Pose
    drawn: Pixels
    """The page at its pose, in grey."""
    lines: dict[int, Line]
    """Those that the frame confirms, by their places among the page's lines."""
    doubted: dict[int, Box]
    """Where the others would be."""

    @property
    def share(self) -> float:
        """How many of the page's characters are confirmed, in 0..1. All of them if it has none."""
        every = sum(len(line.text) for line in self.leaf[0].lines[self.leaf[1]])
        return sum(len(line.text) for line in self.lines.values()) / every if every else 1.0

    def changes(self, frame: Pixels, moving: Sequence[Box]) -> list[Box]:
        """Return where the frame differs from the page, other than in its lines and behind people."""
        lines = [*(line.box for line in self.lines.values()), *self.doubted.values()]
        return differences(self.drawn, frame, self.pose, [*lines, *moving])

    def over(self, read: Sequence[Line]) -> tuple[Line, ...]:
        """Put the confirmed lines in place of what OCR read there, unless it read them as part of longer lines."""
        lent = {line: Rect(*line.box) for line in self.lines.values()}
        kept = []
        for line in read:
            if sum(Rect(*line.box).share_in(rect) for rect in lent.values()) < REPLACED:
                kept.append(line)
        rects = [Rect(*line.box) for line in kept]
        return (*(line for line, rect in lent.items() if not any(map(rect.mostly_in, rects))), *kept)

    def unread(self, changed: Sequence[Box]) -> tuple[Box, ...]:
        """Return areas that do not meet, and that hold the doubted lines and whatever else has changed."""
        rects = [Rect(*box).grown(ROOM, ROOM) for box in (*self.doubted.values(), *changed)]
        while links := touching(rects):
            rects = [hull(rects[at] for at in group) for group in groups(len(rects), links)]
        return tuple(in_frame((r.x0, r.y0, r.x1, r.y1)) for r in sorted(rects, key=lambda rect: rect.y0))


def lay(leaf: Leaf, picture: Pixels, frame: Pixels, pose: Pose) -> Loan:
    """Check each line of a page against a frame. Both pictures are grey."""
    drawn, lines, doubted = warped(picture, pose, frame.shape), {}, {}
    page = in_frame(placed(pose, WHOLE_PAGE))
    for at, line in enumerate(leaf[0].lines[leaf[1]]):
        box = placed(pose, line.box)
        if not (in_view := Rect(*box).share_in(Rect(*WHOLE_PAGE))) or not line.text.strip():
            continue
        extent = Rect(*line.box).width * picture.shape[1], Rect(*line.box).height * picture.shape[0]
        em = type_size(line.text, *extent) * _magnification(pose, line.box, picture, frame)
        margins = np.array([-BESIDE, -AROUND, BESIDE, AROUND]) * em / (frame.shape[::-1] * 2)
        x0, y0, x1, y1 = pixel_box(tuple(np.clip(box + margins, page[:2] * 2, page[2:] * 2).tolist()), frame.shape)
        if in_view > IN_VIEW and confirms(drawn[y0:y1, x0:x1], frame[y0:y1, x0:x1], em):
            lines[at] = replace(line, box=in_frame(box))
        else:
            doubted[at] = in_frame(box)
    for at in sorted(lines, reverse=True):  # a broken word is stored whole, so its line holds a part of the next
        if at + 1 in doubted and _ends_in_hyphen(picture, leaf[0].lines[leaf[1]][at]):
            doubted[at] = lines.pop(at).box
    return Loan(leaf, pose, drawn, lines, doubted)


def in_frame(box: Box) -> Box:
    """The part of a box that is in the frame."""
    x0, y0, x1, y1 = (min(max(side, 0.0), 1.0) for side in box)
    return x0, y0, x1, y1


def _ends_in_hyphen(picture: Pixels, line: Line) -> bool:
    """Whether the last of a line's ink is one thin stroke that is clear of the line's top and bottom."""
    _, y0, x1, y1 = pixel_box(line.box, picture.shape)
    end = picture[y0:y1, max(x1 - round(HYPHEN * (y1 - y0)) - 1, 0) : x1].astype(np.int16)
    ink = abs(end - end[0, -1]) > np.ptp(end) / 2
    rows = np.flatnonzero(ink.any(axis=1))
    if line.text.endswith(".") and ink.any(axis=0).sum() <= ROUND * len(rows):
        return False  # a full stop is clear of the bottom too, where some letter descends
    return bool(len(rows) and np.ptp(rows) < HYPHEN * len(end) and HYPHEN < rows.mean() / len(end) < 1 - HYPHEN)


def _magnification(pose: Pose, box: Box, picture: Pixels, frame: Pixels) -> float:
    """Pixels of the frame to a pixel of the page, about a box."""
    depth = pose[2] @ (Rect(*box).x, Rect(*box).y, 1)
    return float(np.sqrt(abs(np.linalg.det(pose) / depth**3) * frame.size / picture.size))
