"""The pages of a recording: one for each segment that shows something, with its key frame."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from pipeline_lib.media.video import Video, open_video
from pipeline_lib.media.video_frames import still
from pipeline_lib.raster import Pixels, encode, pixel_box
from pipeline_lib.records import Appearance, Page
from pipeline_lib.summary.cells import CELL
from pipeline_lib.summary.composing import KeyFrame, compose, fullest
from pipeline_lib.summary.corners import find_corners
from pipeline_lib.summary.deletions import TRANSITION, Cause
from pipeline_lib.summary.moves import between, moved_box
from pipeline_lib.summary.repeats import Repeats, Shown, kept
from pipeline_lib.summary.scanning import Scanner
from pipeline_lib.summary.segments import Segment, Segmenter
from pipeline_lib.summary.steps import steps
from pipeline_lib.summary.tiles import webcam_tiles
from pipeline_lib.summary.tracker import Lifeline
from pipeline_lib.text.strips import WORD_ASPECT

PLAINLY_WORDS = 2  # long lines
BRIEF = 2.7  # seconds; what is left of a slide for less than this is its way out, not a slide


def read_recording(path: Path) -> Iterator[Page]:
    """Yield a page for each slide or board that a recording shows. Black and talking heads give none."""
    with open_video(path) as video:
        if video is not None:
            yield from _pages(video)


def _pages(video: Video) -> Iterator[Page]:
    """Each page is held back until the next, which may be the same slide after a moment's interruption."""
    held: tuple[Page, Shown] | None = None
    repeats, among_slides = Repeats(), False
    for segment in _segments(video):
        end = round(segment.end, 3)
        follows = held is not None and segment.start - (held[0].end or 0) <= TRANSITION
        if held and follows and not segment.adds:
            held = replace(held[0], end=end), held[1]
            continue
        page, shown, pixels = _page(segment, held[0].number + 1 if held else 1, video.pixel_aspect)
        doubted = follows and segment.cause not in (Cause.EDIT, Cause.OUT_OF_VIEW)
        if held and doubted and kept(held[1], shown, 0.0 if segment.end - segment.start < BRIEF else 1.0):
            held = replace(held[0], end=end), held[1]
            continue
        doubtful = segment.lively and (segment.cause is Cause.NEW_SHOT or not among_slides)
        among_slides = not doubtful or _shows_words(segment, pixels)
        if among_slides:
            if held:
                yield held[0]
            edited = (held[0].same_as or held[0].number) if held and segment.cause is Cause.EDIT else None
            held = replace(page, same_as=repeats.first_showing(shown, unlike=edited)), shown
    if held:
        yield held[0]


def _segments(video: Video) -> Iterator[Segment]:
    segmenter: Segmenter | None = None
    looks = Scanner(video, lambda: segmenter.watcher.unheeded() if segmenter else None).looks()
    for step in steps(looks, lambda: video.end):
        segmenter = segmenter or Segmenter(step)
        yield from segmenter.feed(step)


def _page(segment: Segment, number: int, pixel_aspect: float) -> tuple[Page, Shown, Pixels]:
    base = fullest(segment.state.takes)
    pixels = still(base.look.frame, pixel_aspect)
    tiles, in_tiles = webcam_tiles(segment, pixels), np.zeros_like(base.good)
    for tile in tiles:
        x0, y0, x1, y1 = pixel_box(tile, in_tiles.shape)
        in_tiles[y0:y1, x0:x1] = True
    frame = compose(segment.state.takes, base, pixels, pixel_aspect, in_tiles)
    appearances = _appearances(segment, frame)
    lines = [came.box for lifeline, came in appearances if lifeline.instance.appearance is not None]
    page = Page(
        number,
        encode(frame.pixels),
        round(segment.start, 3),
        round(segment.end, 3),
        moving=tiles if frame.pose is base.pose else (),
        appearances=tuple(came for _, came in appearances),
        corners=find_corners(frame.pixels, [((x0 + x1) / 2, (y0 + y1) / 2) for x0, y0, x1, y1 in lines]),
    )
    return page, Shown.of(page, frame), frame.pixels


def _appearances(segment: Segment, frame: KeyFrame) -> list[tuple[Lifeline, Appearance]]:
    """Return the lifelines in a key frame, each with its place there."""
    move, size = between(segment.state.pose, frame.pose), np.tile(frame.good.shape[::-1], 2) * CELL
    found = []
    for lifeline, box in segment.state.boxes.items():
        whole = moved_box(box, move) / size
        corner, sides = np.tile(whole[:2], 2), np.tile(whole[2:] - whole[:2], 2)
        for part, time in [(corner + each.box * sides, each.time) for each in lifeline.parts] or [
            (whole, lifeline.born)
        ]:
            x0, y0, x1, y1 = part.clip(0, 1).round(4).tolist()
            if x0 < x1 and y0 < y1:
                found.append((lifeline, Appearance((x0, y0, x1, y1), round(min(time, segment.end), 3))))
    return found


def _shows_words(segment: Segment, pixels: Pixels) -> bool:
    boxes = [box for each, box in segment.state.boxes.items() if each.instance.appearance is not None]
    if sum(x1 - x0 > 1.5 * WORD_ASPECT * (y1 - y0) for x0, y0, x1, y1 in boxes) >= PLAINLY_WORDS:
        return True
    # Only a lively segment with few lines comes here, for a closer look than the tracker's.
    from pipeline_lib.models.files import BUNDLED
    from pipeline_lib.models.runtime import engine
    from pipeline_lib.models.views import look
    from pipeline_lib.text.detection import find_strips

    (sight,) = look(engine(BUNDLED), [pixels])
    strips = find_strips(engine(BUNDLED), pixels, sight, (0, 0, pixels.shape[1], pixels.shape[0]))
    return any(strip.width > WORD_ASPECT * strip.height for strip in strips)
