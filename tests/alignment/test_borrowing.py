"""What a frame borrows from a deck, what it never does, and what that saves."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine
from pipeline_lib.raster import decode_grey, encode
from pipeline_lib.records import Appearance, Face, Kind, Page, Region
from pipeline_lib.stages import PageReader
from pipeline_lib.summary.alignment import Deck, align
from pipeline_lib.summary.alignment.loans import lay
from pipeline_lib.text import words
from tests.alignment.lessons import deck, filmed, screen, segments, slide

WEEK = tuple(slide(seed) for seed in range(4))
SUM = ("Worked example", "The mean of the sample is 4.68", "So the error stays small", "Check it against the table")


@pytest.fixture
def work(monkeypatch):
    """Lists each line that is recognised, and "page" for each run of the detector."""
    done, recognise, run = [], words.recognise_all, type(engine(BUNDLED)).run

    def recognising(*arguments):
        texts = recognise(*arguments)
        done.extend(text for text, _ in texts)
        return texts

    def running(self, program, *inputs):
        done.extend([program] * (program == "page"))
        return run(self, program, *inputs)

    monkeypatch.setattr(words, "recognise_all", recognising)
    monkeypatch.setattr(type(engine(BUNDLED)), "run", running)
    return done


def read(pictures, *decks, **fields):
    return list(PageReader(decks=decks).read(segments(pictures, **fields)))


def text_of(reading):
    return " ".join(region.text for region in reading.regions if region.text)


def borrowed(reading):
    return [line.text for line in reading.lines if line.face is not Face.UNKNOWN]


@pytest.mark.parametrize("width", [960, 720])
def test_a_slide_shown_full_screen_takes_the_deck_s_text_and_runs_no_network(work, width):
    fetched, order = [], (WEEK[2], WEEK[0], WEEK[1])
    others = [deck([slide(seed, rows=5)], f"other {seed}", fetched, width=width) for seed in range(30, 33)]
    reader = PageReader(decks=[*others, deck(WEEK, width=width)])
    readings = list(reader.read(segments([screen(each, width=width) for each in order])))
    assert [tuple(region.text for region in each.regions) for each in readings] == list(order)
    assert (work, fetched, reader.lenders) == ([], [], {"deck"})
    assert readings[0].regions[0].box[0] == pytest.approx((960 - width) / 1920 + 60 / 960, abs=0.005)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.sampled_from(["4.88", "4.66", "4,68", "4.63", "-4.68", "4.681", "4.6", "468"]), st.sampled_from([1, 0.75]))
def test_a_line_that_differs_by_one_character_is_never_confirmed(number, scale):
    shown = screen((SUM[0], SUM[1].replace("4.68", number), *SUM[2:]))
    frame = decode_grey(encode(cv2.resize(shown, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)))
    lent = deck([SUM])
    assert lay((lent, 1), decode_grey(lent.jpeg(1)), frame, np.eye(3)).lines.keys() == {0, 2, 3}


def test_a_faint_answer_that_the_frame_lacks_is_not_confirmed():
    lent = deck([SUM])
    picture, frame = decode_grey(lent.jpeg(1)), decode_grey(encode(screen((SUM[0], SUM[1][:-4], *SUM[2:]))))
    picture[200:270, 615:] = 255 - (255 - picture[200:270, 615:]) // 9
    assert lay((lent, 1), picture, frame, np.eye(3)).lines.keys() == {0, 2, 3}


def test_a_revised_deck_adds_nothing_that_was_not_shown(work):
    revised = (SUM[0], SUM[1].replace("4.68", "4.88"), *SUM[2:], "Answer: 17")
    (reading,) = read([screen(SUM)], deck([revised]))
    assert text_of(reading) == " ".join(SUM)
    assert work == [SUM[1]]


@pytest.mark.parametrize("added", ["momentum helps", "7"])
def test_what_is_added_in_the_lecture_is_read(work, added):
    picture = cv2.putText(screen(SUM), added, (700, 600), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (40, 40, 220), 2, cv2.LINE_AA)
    (reading,) = read([picture], deck([SUM]))
    assert added in text_of(reading)
    assert borrowed(reading) == list(SUM)
    assert set(work) == {"page", added}


def test_a_pointer_and_a_webcam_tile_cost_no_detector_and_hide_what_they_hide(work):
    picture, tile = screen(SUM), (0.26, 0.48, 0.5, 0.75)
    picture[346:540, 333:640] = np.random.default_rng(0).integers(60, 200, (194, 307, 1))
    cv2.fillPoly(picture, [np.array([(0, 0), (0, 18), (4, 14), (8, 21), (13, 13)]) + np.array((900, 500))], 0)
    (reading,) = read([picture], deck([SUM]), moving=(tile,))
    assert "page" not in work
    assert borrowed(reading) == list(SUM[:3])
    assert "Check it against" in text_of(reading)
    assert "table" not in text_of(reading)
    assert (reading.regions[-1].kind, reading.regions[-1].box) == (Kind.PRESENTER, tile)


def test_a_filmed_screen_is_found_by_its_words_once_and_then_followed(work):
    readings = read([filmed(screen(each)) for each in WEEK[:3]], deck(WEEK))
    assert [tuple(borrowed(each)) for each in readings] == list(WEEK[:3])
    assert all(len(each.lines) == 4 for each in readings)
    assert len([text for text in work if text != "page"]) == 4


def test_without_the_deck_on_show_or_outside_a_recording_nothing_is_borrowed():
    pages = [*segments([screen(SUM)]), Page(2, encode(screen(WEEK[0])))]
    reader = PageReader(decks=[deck(WEEK)])
    assert [each.regions for each in reader.read(pages)] == [each.regions for each in PageReader().read(pages)]
    assert not reader.lenders


@pytest.mark.parametrize("lending", [True, False])
def test_each_region_has_the_time_of_its_own_ink(lending):
    lent = deck([SUM])
    came = tuple(Appearance(line.box, time) for line, time in zip(lent.lines[1], (0, 2, 4, 6), strict=True))
    (reading,) = read([screen(SUM)], lent if lending else replace(lent, lines={}), appearances=came)
    assert [region.start for region in reading.regions[:2]] == [0, 2]


def test_a_block_of_bullets_has_the_time_of_each():
    came = tuple(Appearance(line.box, time) for line, time in zip(deck([SUM]).lines[1], (0, 2, 4, 6), strict=True))
    lent = replace(deck([SUM]), regions=lambda _: [Region(Kind.TEXT, (0, 0, 1, 1), "\n".join(SUM), 0.5)])
    ((block,),) = (reading.regions for reading in read([screen(SUM)], lent, appearances=came))
    assert block.times == tuple(zip(map(block.text.index, SUM[1:]), (2, 4, 6), strict=True))


@pytest.mark.parametrize("shape", [(2, 2), (9, 700), (700, 9), (90, 160)])
def test_frames_of_any_shape_and_blank_ones_are_read_and_aligned(shape):
    pictures = [screen(WEEK[0]), cv2.resize(screen(WEEK[1]), shape[::-1]), np.zeros((*shape, 3), np.uint8)]
    readings = read(pictures, lent := deck(WEEK))
    stored = Deck("recording", {r.page.number: r.lines for r in readings}, lambda n: readings[n - 1].page.jpeg)
    assert readings[2].lines == ()
    assert {(match.page, match.deck_page) for match in align(stored, [lent])} - {(2, 2)} == {(1, 1)}


def test_a_pointer_is_tried_once_but_a_digit_as_small_is_read_every_time(work):
    arrow = np.array([(0, 0), (0, 18), (4, 14), (8, 21), (10, 19), (8, 13), (13, 13)])
    pointed = [cv2.fillPoly(screen(SUM), [arrow + np.array((left, 500))], 0) for left in (900, 700, 1010)]
    marked = [cv2.putText(screen(SUM), "7", (left, 600), 0, 1, (0, 0, 0), 2, cv2.LINE_AA) for left in (700, 900)]
    readings = PageReader(decks=[deck([SUM])]).read(segments([*pointed, *marked]))
    next(readings)
    work.clear()
    assert [text_of(next(readings)) for _ in range(2)] == [" ".join(SUM)] * 2
    assert work == []
    assert [each.lines[-1].text for each in readings] == ["7", "7"]


def test_a_broken_word_is_not_borrowed_without_its_other_half():
    head = "Title", "Report the typical inter-"
    lent = deck([(*head, "val of each group")], leading=34)
    assert lent.lines[1][1].text == "Report the typical interval"
    for tail, confirmed in (("val of each group", {0, 1, 2}), ("nal of each group", {0})):
        frame = decode_grey(encode(screen((*head, tail), leading=34)))
        assert lay((lent, 1), decode_grey(lent.jpeg(1)), frame, np.eye(3)).lines.keys() == confirmed


def test_a_full_stop_is_no_hyphen_so_its_line_is_borrowed_without_the_next():
    head = "Title", "Report the typical gap.", "Plot the group."
    lent, frame = deck([(*head, "Take 12 samples")]), decode_grey(encode(screen((*head, "Take 17 samples"))))
    assert lay((lent, 1), decode_grey(lent.jpeg(1)), frame, np.eye(3)).lines.keys() == {0, 1, 2}


def test_the_still_side_of_a_webcam_tile_costs_no_detector(work):
    picture = screen(SUM)
    picture[560:, 1040:] = np.random.default_rng(0).integers(60, 200, (160, 240, 1))
    read([picture], deck([SUM]), moving=((1110 / 1280, 560 / 720, 1, 1),))
    assert "page" not in work
