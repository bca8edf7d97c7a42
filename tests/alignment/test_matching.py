"""Which page of which deck each segment shows, which files are twins, and which recordings are one lecture."""

import cv2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.summary.alignment import Deck, align, find_twins, lecture_offset
from tests.alignment.lessons import deck, filmed, recording, slide

WEEK = tuple(slide(seed) for seed in range(8))
OTHER = tuple(slide(seed) for seed in range(20, 28))
THANKS = ("Thank you for listening", "Questions are welcome in the forum", "Slides are under an open licence")


def found(shown, decks, **options):
    return {match.page: (match.deck, match.deck_page) for match in align(recording(shown, **options), decks)}


def in_a_window(picture):
    small = cv2.resize(picture, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(small, 150, 66, 300, 84, cv2.BORDER_CONSTANT, value=(200, 200, 200))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 8), min_size=1, max_size=10), st.booleans())
def test_segments_find_their_pages_in_any_order_and_beside_a_window_s_own_words(order, reverse):
    decks = [deck(WEEK), deck(OTHER, "other")][:: -1 if reverse else 1]
    matches = found([WEEK[number - 1] for number in order], decks, extra=["File Edit View"])
    assert matches == {at: ("deck", number) for at, number in enumerate(order, 1)}


def test_words_settle_it_without_a_picture_of_any_deck():
    fetched = []
    assert len(found(WEEK, [deck(WEEK, fetched=fetched), deck(OTHER, "other", fetched)])) == len(WEEK)
    assert fetched == []


def test_a_segment_that_no_deck_has_stays_unmatched():
    assert found([*WEEK[:3], slide(99), 5, WEEK[3]], [deck(WEEK)]).keys() == {1, 2, 3, 6}


def test_a_deck_that_only_shares_a_stock_slide_was_not_shown():
    assert found([*WEEK, THANKS], [deck([*OTHER, THANKS], "other")]) == {}
    both = [deck([*OTHER, THANKS], "a"), deck([*WEEK, THANKS], "b")]
    assert {key for key, _ in found([*WEEK, THANKS], both).values()} == {"b"}


def test_of_two_revisions_only_the_one_on_show_is_matched():
    revised = [*WEEK[:2], (*WEEK[2][:3], "The answer is 42"), *WEEK[3:]]
    for shown, key in ((WEEK, "old"), (revised, "new")):
        assert {name for name, _ in found(shown, [deck(WEEK, "old"), deck(revised, "new")]).values()} == {key}


def test_a_recap_from_last_week_s_deck_is_matched_to_it():
    matches = found([*OTHER[6:], *WEEK], [deck(WEEK), deck(OTHER, "last week")])
    assert [matches[1], matches[2], matches[3]] == [("last week", 7), ("last week", 8), ("deck", 1)]


@pytest.mark.parametrize("show", [lambda picture: picture, in_a_window, filmed])
def test_pages_with_the_same_words_or_none_are_told_apart_by_their_pictures(show):
    slides = [WEEK[0], ("Results", 1), ("Results", 2), 3, 4, WEEK[1]]
    order = [1, 3, 2, 5, 4, 6]
    matches = found([*(slides[number - 1] for number in order), ("Results", 77)], [deck(slides)], show=show)
    assert {at: page for at, (_, page) in matches.items()} == dict(enumerate(order, 1))


def test_an_agenda_that_returns_is_the_one_that_comes_next():
    slides = [WEEK[0], WEEK[1], WEEK[2], WEEK[0], WEEK[3], WEEK[4], WEEK[0], WEEK[5]]
    assert [page for _, page in found(slides[3:], [deck(slides)]).values()] == [4, 5, 6, 7, 8]


def test_nothing_is_matched_where_there_is_nothing():
    empty = Deck("empty", {}, bytes)
    assert align(empty, [deck(WEEK)]) == align(recording(WEEK), [empty]) == align(recording([1]), [deck([2])]) == []
    assert find_twins([]) == find_twins([empty, deck([1], "a"), deck([2], "b")]) == []
    assert lecture_offset(empty, empty) is None


def test_twins_pair_page_by_page_across_other_fonts_a_missing_page_and_a_page_without_words():
    slides = [*WEEK[:4], 7, *WEEK[4:]]
    exported = deck(slides[:1] + slides[2:], "pdf", face="Times-Roman")
    (twins,) = find_twins([deck(slides, "pptx"), exported, deck(OTHER, "other"), deck(WEEK[:3] + OTHER[3:], "mix")])
    assert (twins.one, twins.other) == ("pdf", "pptx")
    assert twins.pages == {1: 1} | {number: number + 1 for number in range(2, 9)}


def test_a_page_that_was_rewritten_has_no_twin():
    (twins,) = find_twins([deck(WEEK, "a"), deck([*WEEK[:3], THANKS, *WEEK[4:]], "b")])
    assert twins.pages.keys() == {1, 2, 3, 5, 6, 7, 8}


def test_two_files_of_one_lecture_have_an_offset_and_another_year_s_has_none():
    times = [0, 40, 95, 130, 210, 260, 333, 400]
    screen = recording(WEEK, starts=times)
    camera = recording(WEEK[2:], starts=[0, *(time - 101.5 + 0.2 * (time % 3 - 1) for time in times[3:])])
    assert lecture_offset(screen, camera) == pytest.approx(-101.5, abs=0.3)
    assert lecture_offset(camera, screen) == pytest.approx(101.5, abs=0.3)
    assert lecture_offset(screen, recording(WEEK, starts=[0, 44, 90, 141, 200, 277, 350, 391])) is None
    assert lecture_offset(screen, recording(OTHER, starts=times)) is None
