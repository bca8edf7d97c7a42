"""Scores a summary against a lecture's truth. Scores are counts, so that those of several lectures add up."""

import re
from collections import Counter
from dataclasses import dataclass, field

import cv2
import numpy as np

from benchmarks.filming.boxes import share_within
from benchmarks.filming.holding import Examiner
from benchmarks.filming.script import words_of
from index.records import Passage
from pipeline_lib.summary.timing import words_in

TOLERANCE = 1.0
"""Seconds by which a cut or a first appearance may be off."""


@dataclass
class Score:
    right: Counter = field(default_factory=Counter)
    missed: Counter = field(default_factory=Counter)
    false: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)

    def __add__(self, other):
        counts = self.right + other.right, self.missed + other.missed, self.false + other.false
        return Score(*counts, self.faults + other.faults)

    def mark(self, measure, right, fault=None):
        (self.right if right else self.missed)[measure] += 1
        if fault and not right:
            self.faults.append(f"{measure}: {fault}")

    def charge(self, measure, fault, count=1):
        self.false[measure] += count
        self.faults.append(f"{measure}: {fault}")

    def f1(self, measure):
        return 2 * self.right[measure] / max(2 * self.right[measure] + self.missed[measure] + self.false[measure], 1)


def score_cuts(segments, found):
    """Pair each true cut with one found cut at most. A long page may be cut anywhere as it scrolls, or nowhere."""
    score, free = Score(), sorted(found)
    for segment in segments[1:]:
        near = [time for time in free if -TOLERANCE <= time - segment.start <= segment.wiping + TOLERANCE]
        score.mark("cuts", near, f"none at {segment.start:.1f} s")
        if near:
            free.remove(near[0])
    for time in free:
        if not any(each.scrolls and each.start < time < each.end for each in segments):
            score.charge("cuts", f"a false one at {time:.1f} s")
    return score


def examine(truth, pages):
    """Return what each page's key frame holds."""
    examiner = Examiner(truth)
    greys = (cv2.imdecode(np.frombuffer(page.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE) for page in pages)
    return [examiner.holding(grey, page.start, page.end) for page, grey in zip(pages, greys, strict=True)]


def score_content(truth, pages, holdings):
    """Each item that was shown should be held once. Further copies, broken ones and empty key frames are false.

    A page that repeats another is no part of the summary, so it holds nothing.
    """
    score, copies = Score(), Counter()
    for page, holding in zip(pages, holdings, strict=True):
        if page.same_as is not None:
            continue
        copies.update(holding.whole.keys())
        again = [p for p in holding.whole if truth.items[p].shown and copies[p] > truth.items[p].allowed]
        broken = [place for place in holding.broken if truth.items[place].shown]
        if again or broken:
            fault = f"page {page.number} repeats items {again} and has only part of {broken}"
            score.charge("content", fault, len(again) + len(broken))
        elif holding.expected and not holding.whole:
            score.charge("content", f"page {page.number} holds nothing whole", holding.expected)
    for place, item in enumerate(truth.items):
        if item.shown:
            score.mark(
                "content", copies[place], f"item {place} of {item.start:.1f} s at {np.round(item.box, 2)} is lost"
            )
            if item.by_hand:
                score.mark("ink", copies[place])
    for edit in truth.edits:
        if truth.items[edit.before].shown and truth.items[edit.after].shown:
            fault = f"{edit.old} to {edit.new} at {truth.segments[edit.segment].start:.1f} s"
            score.mark("edits", copies[edit.before] and copies[edit.after], fault)
    return score


def score_returns(truth, pages, holdings):
    """A return to a slide should be a page that names the first showing."""
    score, linked = Score(), set()
    shows = {page.number: holding.segment for page, holding in zip(pages, holdings, strict=True)}
    for page in pages:
        if page.same_as is not None:
            segment, first = shows[page.number], shows[page.same_as]
            if first in (segment, truth.segments[segment].same_as):
                linked.add(segment)
            else:
                score.charge("returns", f"page {page.number} does not repeat page {page.same_as}")
    for number, segment in enumerate(truth.segments):
        if segment.same_as is not None:
            score.mark("returns", number in linked, f"not seen at {segment.start:.1f} s")
    return score


def score_times(truth, pages, holdings, regions, lines=None):
    """A region starts with its earliest item. A hit on a late item, such as a fourth bullet, should start with that.

    That hit is what a search for the item's words gives. Where none were read, it starts with the region.

    An item appears between its first stroke and the moment at which half of it is in view.
    """
    score, met = Score(), set()
    for page, holding, found, read in zip(pages, holdings, regions, lines or [()] * len(pages), strict=True):
        boxes = {place: box for place, box in holding.whole.items() if truth.items[place].shown}
        for region in found if page.same_as is None else ():
            own = [
                p for p, box in boxes.items() if max(share_within(box, region.box), share_within(region.box, box)) > 0.5
            ]
            own.sort(key=lambda place: truth.items[place].start)
            for place in (place for place in own if place not in met):
                item = truth.items[place]
                last = min(truth.items[p].glimpsed for p in own) if place == own[0] else item.glimpsed
                if place == own[0]:
                    right = item.start - TOLERANCE <= region.start <= last + TOLERANCE
                    fault = f"item {place}, page {page.number}: {region.start:.1f} s, not {item.start:.1f}-{last:.1f}"
                    score.mark("times", right, fault)
                if item.start > truth.segments[holding.segment].start + TOLERANCE:
                    start = _hit_start(region, read, boxes[place])
                    fault = f"item {place}, page {page.number}: {start:.1f} s, not {item.start:.1f}-{last:.1f}"
                    score.mark("late", item.start - TOLERANCE <= start <= last + TOLERANCE, fault)
        met.update(boxes)
    return score


def _hit_start(region, lines, box):
    """Search the region for the words whose middles are in a box, and highlight them wherever its text has them."""
    x0, y0, x1, y1 = box
    placed = ((line.text.strip()[a:b], at) for line in lines for a, b, at in words_in(line))
    words = {word for word, at in placed if x0 < at.x < x1 and y0 < at.y < y1}
    passage = Passage(1, region.kind, region.text, region.salience, start=region.start, times=region.times)
    return passage.start_of(word.span() for word in re.finditer(r"\S+", region.text) if word[0] in words)


def score_matches(truth, pages, holdings, matches):
    """``matches`` gives a page's number its page in the deck that was shown, or 0 for a page of any other deck."""
    score = Score()
    for page, holding in zip(pages, holdings, strict=True):
        true, found = truth.segments[holding.segment].deck_page, matches.get(page.number)
        fault = f"page {page.number} is matched to {found}, not {true}"
        if true is not None:
            score.mark("deck", found == true, fault)
        if found is not None and found != true:
            score.charge("deck", fault)
    return score


def score_words(truth, pages, texts, ending=""):
    """A segment's words, and a number after an edit, should stand on a page that begins during it."""
    score = Score()

    def read(segment):
        during = (segment.start <= page.start + TOLERANCE < segment.end for page in pages)
        return " ".join(text for text, begins in zip(texts, during, strict=True) if begins)

    for segment in truth.segments:
        found = words_of(read(segment))
        for word in segment.words if segment.same_as is None else ():
            score.mark(f"words{ending}", word in found)
    for edit in truth.edits:
        if truth.items[edit.after].shown:
            text = read(truth.segments[edit.segment])
            right = edit.new in text and edit.old not in text
            score.mark(f"digits{ending}", right, f"{edit.old} has not become {edit.new} in {text!r}")
    return score
