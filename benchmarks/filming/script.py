"""What a lecture shows and when: slides from a PDF deck, with builds and fades."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

FADE_SECONDS = 0.8
SHORT_SECONDS = 3.0


def words_of(text):
    """The distinct words of three letters or more, folded as a search would fold them."""
    return set(re.findall(r"[^\W\d_]{3,}", unicodedata.normalize("NFKC", text).casefold()))


@dataclass(frozen=True)
class Showing:
    """One slide's time on screen. ``start`` is the middle of its fade, if it has one."""

    start: float
    end: float
    steps: tuple  # the slide's picture after each build; the last is the whole slide
    fade: float = 0.0

    def at(self, time):
        progress = max(time - self.start, 0) / (self.end - self.start)
        return self.steps[min(int(progress * len(self.steps)), len(self.steps) - 1)]


@dataclass(frozen=True)
class Shot:
    """A segment as it is filmed: a showing that knows its content."""

    start: float
    end: float
    at: Callable
    """Gives what is on show at a time: the same array for as long as nothing changes."""
    picture: np.ndarray
    """Its finished state, which is longer than the screen if it scrolls."""
    items: tuple
    fade: float = 0.0
    wiping: float = 0.0
    scroll: Callable | None = None
    """Gives the picture's row at the top of the screen."""
    deck_page: int | None = None
    same_as: int | None = None
    words: frozenset = frozenset()
    edit: tuple | None = None
    """The item before, the item after, the digit's box, and the number before and after."""


def page_words(page):
    return frozenset(words_of(page.get_textpage().get_text_bounded()))


def finished_pages(deck):
    """Return the places of a deck's pages, but for those that the next only adds to: filmed, they are a build."""
    words = [page_words(page) for page in deck]
    return [place for place, following in enumerate([*words[1:], set()]) if len(words[place] - following) >= 2]


def letterboxed(page, size):
    """Draw a PDF page in the middle of a screen."""
    scale = min(size[0] / page.get_width(), size[1] / page.get_height())
    drawn = page.render(scale=scale).to_numpy()[: size[1], : size[0], :3]
    picture = np.zeros((size[1], size[0], 3), np.uint8)
    top, left = (size[1] - drawn.shape[0]) // 2, (size[0] - drawn.shape[1]) // 2
    picture[top : top + drawn.shape[0], left : left + drawn.shape[1]] = drawn
    return picture


def build_steps(picture, most=3):
    """Reveal a slide from the top down, stopping in the blank rows of its body."""
    height = len(picture)
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    body = range(int(0.35 * height), int(0.88 * height))
    edges = cv2.Canny(grey, 20, 40) > 0
    borders = edges[body].mean(axis=0) > 0.9
    busy = edges[:, ~borders].any(axis=1)
    gaps = [row for row in body if busy[row - 4] and not busy[row - 3 : row + 3].any()]
    steps = []
    for gap in gaps[:-1][:: max(len(gaps) // most, 1)][:most]:
        step = picture.copy()
        step[gap : gaps[-1]] = picture[gap]
        steps.append(step)
    return (*steps, picture)


def slide_at(showings, time):
    """Return the picture on screen at a time."""
    index = max(number for number, showing in enumerate(showings) if showing.start - showing.fade / 2 <= time)
    showing = showings[index]
    picture = showing.at(time)
    if time < showing.start + showing.fade / 2:
        share = 0.5 + (time - showing.start) / showing.fade
        return cv2.addWeighted(picture, share, showings[index - 1].at(time), 1 - share, 0)
    return picture
