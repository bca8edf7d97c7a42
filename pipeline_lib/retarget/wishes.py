"""What a person may ask of a retargeting, and the limits on it. Importing this module loads no heavy library."""

import re
from collections.abc import Sequence

from pipeline_lib.records import Box, Point

LONGEST_SIDE, MOST_PIXELS = 16_384, 40_000_000
"""An 8K screen has 33 million pixels."""
MOST_KEPT = 32
"""Boxes to keep. Each is a patch on the gaze path."""
_SIZE = re.compile(r"\s*([0-9]{1,9})\s*[xX\u00d7]\s*([0-9]{1,9})\s*")


def size_of(size: str | Sequence[int], longest: int = LONGEST_SIDE) -> tuple[int, int]:
    """Read ``WxH`` or a pair. This and the functions below raise `ValueError` with the cause."""
    sides = (
        [int(side) for side in match.groups()] if isinstance(size, str) and (match := _SIZE.fullmatch(size)) else size
    )
    if not isinstance(sides, Sequence) or len(sides) != 2 or not all(type(side) is int for side in sides):
        raise ValueError(f"the size must be a width and a height in whole pixels, such as 1080x1920, not {size!r:.60}")
    width, height = map(int, sides)
    if min(width, height) < 1 or max(width, height) > longest:
        raise ValueError(f"each side must be from 1 to {longest:,} pixels, and the size is {width}x{height}")
    if width * height > MOST_PIXELS:
        raise ValueError(f"the size {width}x{height} has {width * height:,} pixels, over the limit of {MOST_PIXELS:,}")
    return width, height


def point_of(point: str | Sequence[float]) -> Point:
    x, y = _shares(point, "the focus", "X,Y", "0.3,0.5")
    return x, y


def boxes_of(boxes: Sequence[str | Sequence[float]]) -> tuple[Box, ...]:
    if len(boxes) > MOST_KEPT:
        raise ValueError(f"there are {len(boxes)} boxes to keep, and the limit is {MOST_KEPT}")
    found = []
    for box in boxes:
        x0, y0, x1, y1 = _shares(box, "a box to keep", "X0,Y0,X1,Y1", "0.1,0.2,0.4,0.9")
        if x0 >= x1 or y0 >= y1:
            raise ValueError(f"a box to keep must end to the right of and below its start, and {box!r} does not")
        found.append((x0, y0, x1, y1))
    return tuple(found)


def _shares(given: str | Sequence[float], name: str, form: str, example: str) -> list[float]:
    try:
        numbers = [float(each) for each in (given.split(",") if isinstance(given, str) else given)]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) != len(form.split(",")) or not all(0 <= each <= 1 for each in numbers):
        raise ValueError(f"{name} must be {form}, each from 0 to 1, such as {example}, not {given!r:.60}")
    return numbers
