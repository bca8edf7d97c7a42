"""Captions inside a recording."""

import pytest

from pipeline_lib.errors import MediaError
from pipeline_lib.media.caption_tracks import read_caption_track
from pipeline_lib.records import Cue
from tests.speech.sounds import PICTURE, ffmpeg

SOUND = "-f", "lavfi", "-i", "anullsrc=r=8000:cl=mono"


def srt(path, *texts):
    blocks = (f"{n}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{text}\n\n" for n, text in enumerate(texts, 1))
    path.write_text("".join(blocks), "utf-8")
    return path


@pytest.mark.parametrize(("ending", "codec"), [("mp4", "mov_text"), ("mkv", "srt"), ("mkv", "ass"), ("webm", "webvtt")])
def test_a_track_is_plain_text_with_each_carried_line_once(tmp_path, ending, codec):
    captions = srt(tmp_path / "in.srt", "<i>Größe</i>, a & b", "Größe, a & b\nand variance", "学习")
    film = ffmpeg(*PICTURE, "-i", captions, "-t", 5, "-c:s", codec, tmp_path / f"film.{ending}")
    assert read_caption_track(film) == (Cue(1, 2, "Größe, a & b"), Cue(2, 3, "and variance"), Cue(3, 4, "学习"))


def test_times_are_on_the_players_clock(tmp_path):
    captions = srt(tmp_path / "in.srt", "one")
    film = ffmpeg(*PICTURE, "-i", captions, "-t", 5, "-output_ts_offset", 600, tmp_path / "film.mkv")
    assert read_caption_track(film) == (Cue(1, 2, "one"),)


def test_the_full_track_in_the_spoken_language_is_chosen(tmp_path):
    inputs = [part for name in ("english", "forced", "deutsch") for part in ("-i", srt(tmp_path / f"{name}.srt", name))]
    languages = zip(("a:0", "s:0", "s:1", "s:2"), ("ger", "eng", "ger", "ger"), strict=True)
    tags = [part for track, code in languages for part in (f"-metadata:s:{track}", f"language={code}")]
    maps = [part for number in range(4) for part in ("-map", number)]
    roles = "-disposition:s:0", "default", "-disposition:s:1", "forced"
    film = ffmpeg(*SOUND, *inputs, *maps, *tags, *roles, "-c:a", "flac", "-t", 3, tmp_path / "film.mkv")
    assert [cue.text for cue in read_caption_track(film)] == ["deutsch"]


def test_a_recording_without_a_track_has_no_cues(tmp_path):
    assert read_caption_track(ffmpeg(*PICTURE, "-t", 1, tmp_path / "film.mp4")) == ()


def test_a_damaged_track_is_reported_with_its_cause(tmp_path):
    film = ffmpeg(*PICTURE, "-i", srt(tmp_path / "in.srt", "one", "spoilt"), "-t", 4, tmp_path / "film.mkv")
    film.write_bytes(film.read_bytes().replace(b"spoilt", b"\xff\xfe\xfd\xfc\xfb\xfa"))
    with pytest.raises(MediaError, match="caption track is damaged at 2 s"):
        read_caption_track(film)
