"""Plans a talk over a deck as a round of acts, such as a build, a return to an earlier slide, or a scroll."""

from dataclasses import replace
from functools import lru_cache
from itertools import cycle

import cv2
import numpy as np
import pypdfium2

from benchmarks.filming.boxes import edges, printed_boxes, share_within, unit_box, window
from benchmarks.filming.handwriting import Replay, Run
from benchmarks.filming.scenes import gliding
from benchmarks.filming.script import (
    FADE_SECONDS,
    SHORT_SECONDS,
    Shot,
    Showing,
    build_steps,
    finished_pages,
    letterboxed,
    page_words,
    words_of,
)
from benchmarks.filming.truth import Item
from benchmarks.filming.typeset import Example, notes

PEN = (60, 50, 235)
SCREENS = 2.6
"""The length of a page that scrolls."""


class Talk:
    """``deck`` is the PDF that is shown: the given one, with the worked examples after its last page."""

    def __init__(self, path, size, mean, rng, runs=(), sentences=()):
        self.deck = pypdfium2.PdfDocument(path)
        self.shots = []
        self._pages = iter(finished_pages(self.deck))
        self._size, self._mean, self._rng, self._runs, self._sentences = size, mean, rng, runs, sentences
        self._unmarked = []

    def give(self, acts, seconds):
        """Go round the acts until the time is up or the deck ends. The last act is finished."""
        for act in cycle(acts):
            if self._now >= seconds:
                break
            try:
                getattr(self, f"_{act}")()
            except StopIteration:
                break
        return self.shots

    @property
    def _now(self):
        return self.shots[-1].end if self.shots else 0.0

    def _length(self, least=4.0):
        return max(self._rng.uniform(0.5, 1.5) * self._mean, least)

    def _still(self, page, seconds, deck_page):
        picture, now = letterboxed(page, self._size), self._now
        items = tuple(Item(box, now, now) for box in printed_boxes(picture))
        return Shot(now, now + seconds, lambda _: picture, picture, items, deck_page=deck_page, words=page_words(page))

    def _next(self, seconds):
        place = next(self._pages)
        return self._still(self.deck[place], seconds, place + 1)

    def _plain(self):
        self._unmarked.append(len(self.shots))
        self.shots.append(self._next(self._length()))

    def _short(self):
        self.shots.append(self._next(SHORT_SECONDS))

    def _fade(self):
        self._plain()
        self.shots[-1] = replace(self.shots[-1], fade=FADE_SECONDS)

    def _build(self):
        shot = self._next(self._length(least=11.0))
        steps = build_steps(shot.picture)
        inks, items = [edges(step) for step in steps], []
        for item in shot.items:
            area = window(item.box, shot.picture)
            step = next(
                n for n, ink in enumerate(inks) if 2 * (ink[area] & inks[-1][area]).sum() >= inks[-1][area].sum()
            )
            time = shot.start + (shot.end - shot.start) * step / len(steps)
            items.append(Item(item.box, time, time))
        self._unmarked.append(len(self.shots))
        self.shots.append(replace(shot, at=Showing(shot.start, shot.end, steps).at, items=tuple(items)))

    def _back(self):
        """Show an earlier slide again."""
        place = int(self._rng.choice([place for place in self._unmarked[-4:] if place < len(self.shots) - 1]))
        first, end = self.shots[place], self._now + max(self._length() / 2, 4.0)
        self.shots.append(replace(first, start=self._now, end=end, at=lambda _: first.picture, fade=0.0, same_as=place))

    def _edits(self):
        """Show a worked example, and change one digit in each of three formulas in turn. The deck keeps the first."""
        example = Example.random(self._rng)
        self.deck.import_pages(pdf := example.pdf())
        self.shots.append(self._still(pdf[0], max(self._length() / 2, 4.0), len(self.deck)))
        for row in self._rng.permutation(len(example.numbers))[:3]:
            last, old, example = self.shots[-1], example.numbers[row], example.edited(row, self._rng)
            shot = self._still(example.pdf()[0], max(self._length() / 3, 4.0), last.deck_page)
            changed = (cv2.absdiff(shot.picture, last.picture).max(axis=2) > 40).astype(np.uint8)
            digit = unit_box(*cv2.boundingRect(changed), changed)
            before, after = (max(s.items, key=lambda item: share_within(digit, item.box)) for s in (last, shot))
            items = tuple(after if item is before else item for item in last.items)
            self.shots.append(replace(shot, items=items, edit=(before, after, digit, old, example.numbers[row])))

    def _pen(self):
        """Write on a slide where it is blank."""
        shot = self._next(self._length(least=12.0))
        picture, items, changes = shot.picture.copy(), list(shot.items), []
        slot = (shot.end - shot.start) / 4
        for turn in range(3):
            if run := self._placed(self._runs[self._rng.integers(len(self._runs))], picture):
                start = shot.start + slot * (turn + 0.7)
                run.paint(picture, PEN)
                items.append(Item(run.box(picture), start, start + 2, True))
                changes.append(
                    (start, start + 2, run.ink.shape[1], lambda on, *span, run=run: run.paint(on, PEN, *span))
                )
        self.shots.append(replace(shot, at=Replay(shot.picture, changes), picture=picture, items=tuple(items)))

    def _placed(self, run, picture):
        """Move a run to a blank place on the slide, clear of the letterbox and the webcam, if there is one."""
        (height, width), (rows, columns) = run.ink.shape, picture.shape[:2]
        busy = cv2.dilate(edges(picture), np.ones((height + 20, width + 20)), anchor=(10, 10))
        top, left = rows // 5, columns // 7
        free = np.argwhere(busy[top : rows * 9 // 10 - height, left : columns * 4 // 5 - width] == 0)
        if not len(free):
            return None
        y, x = free[self._rng.integers(len(free))].tolist()
        return Run(left + x, top + y, run.ink)

    def _scroll(self):
        """Go down a page of notes, which the deck does not hold, by a part of a screen at a time."""
        first = self._rng.integers(len(self._sentences) // 2)
        picture, text = notes(self._sentences[first : first + 30], self._size[0], SCREENS)
        height, now = self._size[1], self._now
        times, tops = [now, now + 4], [0, 0]
        while tops[-1] < len(picture) - height:
            tops += [min(tops[-1] + self._rng.uniform(0.25, 0.5) * height, len(picture) - height)] * 2
            times += [times[-1] + 0.7, times[-1] + 0.7 + max(self._length() / 3, 3.0)]
        top = gliding(times, tops)
        view = lru_cache(1)(lambda row: picture[row : row + height])

        def scroll(time):
            return round(top(time)[0])

        # A line starts as it comes over the bottom of the screen.
        moments = np.arange(now, times[-1], 0.05)
        bottoms = np.array([scroll(time) + height for time in moments]) / len(picture)
        boxes = printed_boxes(picture)
        starts = [float(moments[np.searchsorted(bottoms, box[1])]) for box in boxes]
        items = tuple(Item(box, start, start) for box, start in zip(boxes, starts, strict=True))
        words = frozenset(words_of(text))
        self.shots.append(Shot(now, times[-1], lambda t: view(scroll(t)), picture, items, scroll=scroll, words=words))
