"""A faultless summary scores 1, and each kind of fault costs what it should."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.filming import scoring
from benchmarks.filming.truth import Segment
from pipeline_lib.records import Kind, Region
from tests.filming.summaries import ideal, jpeg


@pytest.fixture(scope="module")
def screen(staged):
    truth, _ = staged["screen"]
    return truth, ideal(truth), scoring.examine(truth, ideal(truth))


def content(truth, pages):
    return scoring.score_content(truth, pages, scoring.examine(truth, pages))


@pytest.mark.parametrize("style", ["screen", "board"])
def test_the_finished_pictures_are_a_faultless_summary(staged, style):
    truth, _ = staged[style]
    score = content(truth, ideal(truth))
    assert score.faults == []
    assert score.right["content"] == len(truth.items)


def test_a_return_that_is_not_linked_repeats_its_items(screen):
    truth, pages, holdings = screen
    assert scoring.score_returns(*screen).right["returns"] == 1
    unlinked = [replace(page, same_as=None) for page in pages]
    assert scoring.score_content(truth, unlinked, holdings).false["content"] == len(truth.segments[0].items)
    assert scoring.score_returns(truth, unlinked, holdings).missed["returns"] == 1


def test_keeping_only_the_last_state_catches_no_edit(screen):
    truth, pages, _ = screen
    first, last = truth.edits[0].segment - 1, truth.edits[-1].segment
    score = content(truth, [*pages[:first], replace(pages[last], start=pages[first].start), *pages[last + 1 :]])
    assert (score.right["edits"], score.missed["edits"], score.missed["content"]) == (0, 3, 3)


def test_a_blended_key_frame_is_both_missed_and_false(screen):
    truth, pages, _ = screen
    score = content(truth, [replace(pages[0], jpeg=jpeg(truth.picture(0) // 2 + truth.picture(1) // 2)), *pages[1:]])
    assert score.missed["content"] > 0
    assert score.false["content"] > 0


def test_regions_that_all_start_with_their_page_miss_just_the_late_items(screen):
    truth, pages, holdings = screen

    def scored(start):
        regions = [
            [Region(Kind.TEXT, box, "", 1, start=start(page, place)) for place, box in holding.whole.items()]
            for page, holding in zip(pages, holdings, strict=True)
        ]
        return scoring.score_times(truth, pages, holdings, regions)

    exact, lazy = scored(lambda _, place: truth.items[place].start), scored(lambda page, _: page.start)
    assert (exact.right["times"], exact.missed) == (len(truth.items), {})
    assert lazy.missed["times"] == lazy.missed["late"] == exact.right["late"] > 0


def test_a_match_to_another_page_or_deck_is_false(screen):
    truth, *_ = screen
    right = {n: segment.deck_page for n, segment in enumerate(truth.segments, 1) if segment.deck_page}
    assert scoring.score_matches(*screen, right).faults == []
    score = scoring.score_matches(*screen, right | {1: 2, len(truth.segments): 0})
    assert (score.missed["deck"], score.false["deck"]) == (1, 2)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.floats(0, 40), max_size=12))
def test_each_cut_is_counted_once(found):
    score = scoring.score_cuts([Segment(0, 10), Segment(10, 25), Segment(25, 40, wiping=4)], found)
    assert score.right["cuts"] == any(9 <= time <= 11 for time in found) + any(24 <= time <= 30 for time in found)
    assert score.right["cuts"] + score.missed["cuts"] == 2
    assert score.right["cuts"] + score.false["cuts"] == len(found)
