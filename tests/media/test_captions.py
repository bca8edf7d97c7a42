"""WebVTT and SRT as people save them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.errors import MediaError
from pipeline_lib.media.captions import read_cues
from pipeline_lib.records import Cue

VTT = """WEBVTT - Lecture 3
Kind: captions

STYLE
::cue { color: lime }

NOTE checked against the recording

intro
00:01.000 --> 00:04.250 align:start position:10%
<v Dr. Müller>Größe &amp; <i>variance</i>
are <c.yellow>what</c> we<00:00:03.000><c> measure</c>

01:00:05.500 --> 01:00:07.000
so a &lt; b
"""
SRT = """1
00:00:01,000 --> 00:00:04,250  X1:40 X2:600 Y1:20 Y2:50
{\\an8}<font color="#ffff00">Größe & <I>variance</I></font><br>are what we measure

2
01:00:05,500 --> 01:00:07,000
so a < b
"""
CUES = Cue(1.0, 4.25, "Größe & variance are what we measure"), Cue(3605.5, 3607.0, "so a < b")


def read(folder, text, encoding="utf-8"):
    (folder / "download").write_bytes(text.encode(encoding))
    return read_cues(folder / "download")


@pytest.mark.parametrize("text", [VTT, SRT], ids=["vtt", "srt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n", " \n"])
def test_tags_byte_order_marks_and_line_ends_leave_plain_text(tmp_path, text, encoding, newline):
    assert read(tmp_path, text.replace("\n", newline), encoding) == CUES


@pytest.mark.parametrize(
    "text",
    [
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\n\n"),
        SRT.replace(",", "."),
        SRT.replace(" --> ", "-->"),
        SRT.strip(),
    ],
    ids=["no empty lines", "double spaced", "points", "tight arrows", "no last line end"],
)
def test_srt_edited_by_hand(tmp_path, text):
    assert read(tmp_path, text) == CUES


@pytest.mark.parametrize(
    ("said", "encoding"),
    [
        ("Die Größe der Stichprobe hängt davon ab, wie genau wir später schätzen müssen.", "cp1252"),
        ("Mañana veremos las señales y los sistemas.", "cp1252"),
        ("Où est la clé ? À côté de la fenêtre.", "cp1252"),
        ("It’s a naïve model, so we don’t expect it to do well on the test set.", "cp1252"),
        ("Wprowadzenie do języków, część pierwsza.", "cp1250"),
        ("Сегодня мы говорим о дисперсии.", "cp1251"),
        ("今天我们讨论偏差和方差的权衡", "gbk"),
        ("今日は機械学習について話します", "cp932"),
    ],
)
def test_srt_in_a_windows_code_page(tmp_path, said, encoding):
    assert read(tmp_path, f"1\n00:00:01,000 --> 00:00:02,000\n{said}\n", encoding) == (Cue(1, 2, said),)


def test_angle_brackets_and_numbers_that_were_said_are_kept(tmp_path):
    text = "1\n00:00:01,000 --> 00:00:02,000\na List<String> of\n42\n\n2\n00:00:03,000 --> 00:00:04,000\n7\n"
    assert [cue.text for cue in read(tmp_path, text)] == ["a List<String> of 42", "7"]


def test_cues_come_in_order_and_words_said_again_come_again(tmp_path):
    text = "WEBVTT\n\n00:09.000 --> 00:10.000\nAny questions?\n\n00:01.000 --> 00:02.000\nAny questions?\n"
    assert read(tmp_path, text) == (Cue(1, 2, "Any questions?"), Cue(9, 10, "Any questions?"))


def test_the_rolling_captions_of_a_video_site(tmp_path):
    text = (
        "WEBVTT\n\n00:00.000 --> 00:02.000\n \nthe<00:00:00.500><c> bias</c>\n\n"
        "00:02.000 --> 00:02.010\nthe bias\n \n\n"
        "00:02.010 --> 00:04.000\nthe bias\nand<00:00:03.000><c> variance</c>\n"
    )
    assert read(tmp_path, text) == (Cue(0, 2, "the bias"), Cue(2.01, 4, "and variance"))


def test_a_line_that_grows_word_by_word_comes_once(tmp_path):
    shown = ["the", "the bias", "the bias and\nvariance", "variance trade", "theory"]
    text = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n + 1}.000\n{lines}\n\n" for n, lines in enumerate(shown))
    assert [cue.text for cue in read(tmp_path, text)] == ["the", "bias", "and variance", "trade", "theory"]


@settings(max_examples=50, deadline=None, derandomize=True)
@given(
    lines=st.lists(st.text("abcäöß学习", min_size=1, max_size=12), min_size=1, max_size=20, unique=True),
    height=st.integers(1, 4),
)
def test_each_carried_line_comes_once_at_its_first_time(tmp_path_factory, lines, height):
    blocks = [
        "\n".join([f"00:{n:02}.000 --> 00:{n + 1:02}.000", *lines[max(n + 1 - height, 0) : n + 1]])
        for n in range(len(lines))
    ]
    cues = read(tmp_path_factory.mktemp("rolling"), "\n\n".join(["WEBVTT", *blocks]))
    assert [(cue.start, cue.text) for cue in cues] == list(enumerate(lines))


def test_a_track_without_speech_has_no_cues(tmp_path):
    assert read(tmp_path, "WEBVTT\n") == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("<html>Not found</html>", "no WebVTT or SRT"), (SRT.replace("01:00:07,000", "soon"), "line 6")],
)
def test_a_bad_file_fails_with_its_cause(tmp_path, text, cause):
    with pytest.raises(MediaError, match=cause):
        read(tmp_path, text)
