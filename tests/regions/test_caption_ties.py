"""Figures, tables and listings find their captions."""

import pytest

from pipeline_lib.records import Kind, Region
from pipeline_lib.regions.captions import tie_captions

FIGURE = Region(Kind.FIGURE, (0.3, 0.3, 0.7, 0.7), "", 0.5)


def text(words, y, x0=0.4, x1=0.6):
    return Region(Kind.TEXT, (x0, y, x1, y + 0.03), words, 0.5)


def ties(*regions):
    return {at: region.caption for at, region in enumerate(tie_captions(regions, 16 / 9)) if region.caption is not None}


@pytest.mark.parametrize("words", ["Figure 3: Loss", "Abb. 2.1 Verlust", "Tabla IV", "图3 损失", "Figure: Loss"])
def test_a_labelled_caption_beats_nearer_text(words):
    assert ties(FIGURE, text("Our results", 0.26), text(words, 0.78, 0.1)) == {0: 2}


def test_a_plain_caption_beats_a_credit():
    credit = text("Source: https://example.org", 0.7)
    assert ties(FIGURE, credit, text("Loss by epoch", 0.25)) == {0: 2}
    assert ties(FIGURE, credit) == {0: 1}


def test_the_body_is_no_caption():
    for body in text("• Loss falls", 0.72), text("Far off", 0.9), text("Figure 3 shows the loss", 0.72, 0.05, 0.9):
        assert ties(FIGURE, body) == {}


def test_each_of_two_has_its_own_and_a_spanning_one_serves_both():
    pair = [Region(Kind.FIGURE, (x, 0.3, x + 0.3, 0.7), "", 0.5) for x in (0.15, 0.55)]
    assert ties(*pair, text("After", 0.72, 0.65, 0.75), text("Before", 0.72, 0.25, 0.35)) == {0: 3, 1: 2}
    assert ties(*pair, text("Fig. 1: Before and after", 0.72, 0.3, 0.7)) == {0: 2, 1: 2}
