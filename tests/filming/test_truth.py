"""The truth of a lecture agrees with the frames that are drawn."""

import numpy as np
import pytest

from benchmarks.filming.holding import Examiner
from tests.filming.summaries import grey


def held(staged, style, time):
    truth, scene = staged[style]
    return set(Examiner(truth).holding(grey(scene(time)), time, time + 0.01).whole)


def test_an_item_is_on_screen_once_it_is_done_and_not_before_it_starts(staged):
    truth, _ = staged["screen"]
    still = (segment for segment in truth.segments if not segment.scrolls)
    late = [(place, truth.items[place]) for s in still for place in s.items if truth.items[place].start > s.start]
    assert {item.by_hand for _, item in late} == {False, True}
    for place, item in late:
        assert place not in held(staged, "screen", item.start - 0.1)
        assert place in held(staged, "screen", item.done + 0.1)


def test_half_written_ink_is_not_held(staged):
    for place, item in enumerate(staged["screen"][0].items):
        if item.by_hand:
            assert place not in held(staged, "screen", (item.start + item.done) / 2)


def test_one_digit_tells_two_lines_apart(staged):
    truth, _ = staged["screen"]
    assert len(truth.edits) == 3
    for edit in truth.edits:
        assert sum(old != new for old, new in zip(edit.old, edit.new, strict=True)) == 1
        time, both = truth.segments[edit.segment].start, {edit.before, edit.after}
        assert held(staged, "screen", time - 0.1) & both == {edit.before}
        assert held(staged, "screen", time + 0.1) & both == {edit.after}


def test_a_wipe_ends_a_segment_and_spares_the_other_half(staged):
    truth, _ = staged["board"]
    first, second = truth.segments
    kept = set(first.items) & set(second.items)
    assert kept == {place for place in first.items if truth.items[place].box[2] < 0.5} != set()
    assert {truth.items[place].allowed for place in kept} == {2}
    assert held(staged, "board", second.start + second.wiping + 0.1) == kept


def test_what_the_presenter_hides_is_not_held(staged):
    truth, _ = staged["board"]
    place, item = max(enumerate(truth.items), key=lambda pair: pair[1].box[2] - pair[1].box[0])
    assert place not in held(staged, "board", item.done + 0.01)
    assert item.shown


@pytest.mark.parametrize("time", np.arange(1, 12, 1.5).tolist())
def test_a_slide_is_recognised_wherever_the_camera_points(staged, time):
    truth, _ = staged["hall"]
    (segment,) = (each for each in truth.segments if each.start <= time < each.end)
    assert set() < held(staged, "hall", time) <= set(segment.items)
