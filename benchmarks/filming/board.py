"""A whiteboard lecture, replayed from the ink of its key frames: what the next one lacks is rubbed out."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import cv2
import numpy as np

from benchmarks.filming.handwriting import Replay, key_frames, read_ink, runs_of
from benchmarks.filming.scenes import Grain, Scene, draw_person, exposed, gliding
from benchmarks.filming.script import Shot
from benchmarks.filming.truth import Item

MARKERS = ((45, 40, 40), (130, 65, 35), (50, 45, 150), (60, 95, 40))
HEAD = 0.13
"""The presenter's, as a share of the frame's height."""
# In widths of the frame a second. Writing and standing are then stretched or squeezed to fill the lecture.
WALKING, WIPING, WRITING = 0.3, 0.15, 0.08
STANDING_SECONDS = 4.0
BLANK_SECONDS = 150
"""A board is filled from blank only if the lecture has this long for each key frame. Otherwise it starts half full."""


@dataclass(frozen=True)
class Move:
    """The hand goes from one point to another, in 0..1, and writes a run, or wipes some, or stays down."""

    source: tuple
    target: tuple
    seconds: float
    writes: object = None
    wipes: tuple = ()


def board(whiteboard, chosen, size, seconds, rng, noise):
    """Return the shots and the scene, for the key frames at the chosen places."""
    masks = [key_frames(whiteboard)[place] for place in chosen]
    ground = _clean_board(masks[0], size)
    stages = list(_stages([read_ink(mask, size) for mask in masks]))
    first = stages[0][1]
    ready = [] if seconds / len(masks) >= BLANK_SECONDS else first[: len(first) // 2]
    stages[0] = [], first[len(ready) :]
    colours = dict.fromkeys(ready, MARKERS[0])
    for _, written in stages:
        colours |= dict.fromkeys(written, MARKERS[rng.integers(len(MARKERS))])
    timed = list(_timed([move for stage in stages for move in _moves(*stage, ground, rng)], seconds))

    items = {run: Item(run.box(ground), 0.0, 0.0, True) for run in ready}
    changes = [(0.0, 0.0, run.ink.shape[1], partial(_write, run, colours[run])) for run in ready]
    spans, start, wiping = [], 0.0, 0.0
    for move, begin, end in timed:
        if run := move.writes:
            items[run] = Item(run.box(ground), begin, end, True)
            changes.append((begin, end, run.ink.shape[1], partial(_write, run, colours[run])))
        elif move.wipes:
            spans.append((start, begin, wiping, dict(items)))
            items = {run: item for run, item in items.items() if run not in move.wipes}
            start, wiping = begin, end - begin
            left, right = (round(point[0] * size[0]) for point in (move.source, move.target))
            changes.append((begin, end, right - left, partial(_wipe, _painted(ground, items, colours), left)))
    spans.append((start, seconds, wiping, items))
    replay = Replay(ground, changes)
    shots = [
        Shot(start, end, replay, _painted(ground, held, colours), tuple(held.values()), wiping=wiping)
        for start, end, wiping, held in spans
    ]
    return shots, _scene(replay, timed, Grain(rng, size, noise))


def _clean_board(mask, size):
    """The lecture's own board and room, brighter, with the ink taken off."""
    photo = cv2.imread(str(mask.parents[1] / "keyframes" / f"{mask.stem}.jpg"))
    photo = cv2.resize(photo, size, interpolation=cv2.INTER_AREA)
    inked = cv2.dilate((read_ink(mask, size) > 0).astype(np.uint8), np.ones((9, 9)))
    cv2.copyTo(cv2.medianBlur(photo, size[1] // 48 * 2 + 1), inked, photo)
    return cv2.convertScaleAbs(photo, None, 175 / np.median(photo))


def _stages(inks):
    """For each key frame, yield the runs to rub out and the runs to write."""
    standing, reach = [], np.ones((len(inks[0]) // 160 * 2 + 1,) * 2)
    for ink in inks:
        near = cv2.dilate(ink, reach) > 0
        gone = [run for run in standing if (run.ink * near[run.window]).sum() < 0.85 * run.ink.sum()]
        standing = [run for run in standing if run not in gone]
        taken = np.zeros_like(ink)
        for run in standing:
            taken[run.window] += run.ink
        written = runs_of(ink * (cv2.dilate(taken, np.ones((len(reach) * 2 - 1,) * 2)) == 0))
        standing += written
        yield gone, written


def _moves(gone, written, ground, rng):
    """Yield a wipe, and then the writing, with a stand to one side now and then and at the end."""
    if gone:
        boxes = np.array([run.box(ground) for run in gone])
        left, right, middle = boxes[:, 0].min(), boxes[:, 2].max(), boxes[:, 1::2].mean()
        yield Move((left, middle), (right, middle), max((right - left) / WIPING, 1.0), wipes=tuple(gone))
    for run in written:
        x0, y0, x1, y1 = run.box(ground)
        yield Move((x0, (y0 + y1) / 2), (x1, (y0 + y1) / 2), (x1 - x0) / WRITING, writes=run)
        if run is written[-1] or rng.random() < 0.15:
            aside = (float(np.clip(x1 + rng.choice((-1, 1)) * rng.uniform(0.2, 0.4), 0.1, 1.05)), 0.6)
            yield Move(aside, aside, STANDING_SECONDS * rng.uniform(0.6, 1.4))


def _timed(moves, seconds):
    """Yield each move with its start and end. The presenter walks from one to the next."""
    walks = [0.0] + [0.2 + abs(move.source[0] - last.target[0]) / WALKING for last, move in pairwise(moves)]
    spare = seconds - sum(walks) - sum(move.seconds for move in moves if move.wipes)
    stretch = spare / sum(move.seconds for move in moves if not move.wipes)
    if stretch < 0.3:
        raise ValueError(f"{seconds} s are too few to write these boards: choose fewer key frames")
    now = 0.0
    for move, walk in zip(moves, walks, strict=True):
        start, now = now + walk, now + walk + move.seconds * (1 if move.wipes else stretch)
        yield move, start, now


def _scene(replay, timed, grain):
    times, states = [], []
    for move, start, end in timed:
        times += [start, end]
        states += [(*point, bool(move.writes or move.wipes), bool(move.wipes)) for point in (move.source, move.target)]
    hand = gliding(times, np.array(states, float))

    def person(frame, time):
        x, y, raised, wiping = hand(time)
        height, width = frame.shape[:2]
        pen = x * width, (y + (0.008 + 0.15 * wiping) * np.sin(8 * time)) * height
        draw_person(frame, pen[0] - 1.4 * HEAD * height, 0.36 * height, HEAD * height, time, (pen, raised))

    def draw(time):
        frame = replay(time).copy()
        person(frame, time)
        return exposed(frame, grain, time)

    return Scene(draw, person=person)


def _painted(ground, runs, colours):
    picture = ground.copy()
    for run in runs:
        run.paint(picture, colours[run])
    return picture


def _write(run, colour, picture, first, last):
    run.paint(picture, colour, first, last)


def _wipe(clean, left, picture, first, last):
    picture[:, left + first : left + last] = clean[:, left + first : left + last]
