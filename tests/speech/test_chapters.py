"""Chapters and their summaries, from slides, from speech and from both."""

import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.records import WHOLE_PAGE, Cue, Kind, Region
from pipeline_lib.summary.chapters import Shown, chapters
from pipeline_lib.summary.chapters.extracts import SUMMARY_CHARACTERS

TOPICS = [
    "matrix eigenvalue vector determinant basis rank kernel trace pivot inverse",
    "enzyme protein membrane cell ribosome substrate nucleus lipid gene acid",
    "inflation market price wage demand supply interest currency tariff bank",
]
LENGTHS = 240, 540, 360
STARTS = [0, 240, 780]


def talk(form="So the {} of this {} gives us a {} with that {}."):
    rng = random.Random(0)
    return [
        Cue(time, time + 5.5, form.format(*rng.sample(topic.split(), 4)))
        for topic, start, length in zip(TOPICS, STARTS, LENGTHS, strict=True)
        for time in range(start, start + length, 6)
    ]


def slide(start, end, title, *texts, kind=Kind.TEXT):
    regions = [Region(Kind.TITLE, WHOLE_PAGE, title, 1), *(Region(kind, WHOLE_PAGE, text, 1) for text in texts)]
    return Shown(start, end, [*regions, Region(Kind.FURNITURE, WHOLE_PAGE, "University of Somewhere, autumn term", 0)])


@pytest.mark.parametrize("shown", [[], [Shown(0, 1140, [])]], ids=["audio only", "talking head"])
def test_speech_alone_is_cut_where_its_topic_shifts(shown):
    cues = talk()
    found = chapters(shown, cues)
    assert [chapter.start for chapter in found] == pytest.approx(STARTS, abs=20)
    for chapter, topic in zip(found, TOPICS, strict=True):
        assert set(chapter.title.lower().split(", ")) <= set(topic.split())
        said = {cue.text for cue in cues if chapter.start <= cue.start < chapter.end}
        assert {f"{sentence.strip()}." for sentence in chapter.summary.split(".")[:-1]} <= said
        assert chapter.summary


def test_captions_without_full_stops_still_give_short_summaries():
    found = chapters([], talk("so the {} of this {} gives us a {} with that {}"))
    assert [chapter.start for chapter in found] == pytest.approx(STARTS, abs=30)
    assert all(0 < len(chapter.summary) <= SUMMARY_CHARACTERS for chapter in found)


def test_a_chapter_begins_with_a_slide_and_takes_its_title():
    titles = ["The matrix"] * 4 + ["The cell"] * 9 + ["The market", *(f"The market ({n})" for n in range(2, 7))]
    shown = [slide(60 * n, 60 * n + 60, title, "", kind=Kind.FIGURE) for n, title in enumerate(titles)]
    assert [(c.start, c.title) for c in chapters(shown, talk())] == list(
        zip(STARTS, dict.fromkeys(titles[:14]), strict=True)
    )


def test_a_lecture_without_speech_is_cut_at_its_sections_and_summed_up_from_its_slides():
    texts = [cue.text for cue in talk()[:40]]
    titles = ["Foundations", "Span", "Rank", "Trace", "Applications", "Graphs", "Ranking pages", "Vibration"]
    shown = [
        slide(60 * n, 60 * n + 60, title, *([] if n % 4 == 0 else [f"• {texts[n]}\n• {texts[n + 9]}"]))
        for n, title in enumerate(titles)
    ]
    found = chapters(shown, [])
    assert [(c.start, c.end, c.title) for c in found] == [(0, 240, "Foundations"), (240, 480, "Applications")]
    assert all(c.summary.startswith(tuple(texts)) and "University" not in c.summary for c in found)


def test_a_short_clip_has_a_chapter_for_each_title():
    shown = [slide(20 * n, 20 * n + 20, topic.split()[0], topic) for n, topic in enumerate(TOPICS)]
    assert [chapter.title for chapter in chapters(shown, [])] == ["matrix", "enzyme", "inflation"]


def test_speech_in_chinese():
    said = ["矩阵的特征值决定线性变换。", "细胞中的蛋白质由核糖体合成。"]
    found = chapters([], [Cue(time, time + 5, said[time >= 300]) for time in range(0, 600, 5)])
    assert [(chapter.start, chapter.summary) for chapter in found] == [(0, said[0]), (300, said[1])]


def test_a_recording_without_words_has_no_chapters():
    assert chapters([], []) == chapters([Shown(0, 60, [])], []) == ()


TEXTS = st.lists(st.sampled_from([*TOPICS[0].split(), "the", "Why?", "42.", "学习", "\n", "•"]), max_size=30).map(
    " ".join
)
TIMES = st.floats(0, 2000)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    cuts=st.lists(TIMES, max_size=10, unique=True).map(sorted),
    texts=st.lists(TEXTS, min_size=11, max_size=11),
    said=st.lists(st.tuples(TIMES, st.floats(0, 30), TEXTS), max_size=15),
)
def test_chapters_follow_each_other_from_zero_to_the_end(cuts, texts, said):
    shown = [slide(start, end, *texts[n : n + 2]) for n, (start, end) in enumerate(pairwise(cuts))]
    cues = [Cue(start, start + length, text) for start, length, text in said]
    if found := chapters(shown, cues):
        assert [0, *(c.end for c in found)] == [*(c.start for c in found), max(x.end for x in [*shown, *cues])]
        assert all(c.title and (c.start < c.end or len(found) == 1) for c in found)
    else:
        assert not any("matrix" in cue.text for cue in cues)


def test_a_board_is_titled_by_words_that_a_second_place_bears_out():
    ink = "Systam of linear equations\nGeometical Intuutatim\ntwo linear equations in a plame"
    board = [Region(Kind.HANDWRITING, WHOLE_PAGE, ink, 1)]
    (chapter,) = chapters([Shown(0, 60, board), Shown(60, 120, board)], [])
    assert chapter.title == "Linear equations"
