"""Sound tracks as recorders write them, read onto the player's clock."""

import tracemalloc

import av
import numpy as np
import pytest

from pipeline_lib.errors import MediaError
from pipeline_lib.media.audio import RATE, read_sound
from pipeline_lib.text.speech.voice import windows
from tests.speech.sounds import PICTURE, beeps, ffmpeg, silence, tone, wav


def onsets(path):
    loud = np.flatnonzero(np.abs(np.concatenate(list(read_sound(path)))) > 0.05) / RATE
    return pytest.approx(loud[np.diff(loud, prepend=-1) > 0.3].tolist(), abs=0.2)


@pytest.mark.parametrize("ending", ["mp3", "m4a", "aac", "flac", "ogg", "opus", "wma", "mka", "aiff", "caf"])
def test_audio_only_files(tmp_path, ending):
    source = wav(tmp_path / "in.wav", beeps(3, [0.5, 2]))
    assert onsets(ffmpeg("-i", source, tmp_path / f"talk #1?.{ending}")) == [0.5, 2]


@pytest.mark.parametrize("form", ["adts", "mp3", "mpegts"])
def test_the_sample_rate_and_the_channels_change_midway(tmp_path, form):
    source = wav(tmp_path / "in.wav", beeps(4, [1, 3]))
    halves = [
        ffmpeg("-i", source, "-ar", rate, "-ac", channels, "-f", form, tmp_path / str(rate)).read_bytes()
        for rate, channels in ((48000, 2), (22050, 1))
    ]
    (tmp_path / "joined").write_bytes(b"".join(halves))
    assert onsets(tmp_path / "joined") == [1, 3, 5.1, 7.1]


@pytest.mark.parametrize("gains", [(1, -1), (1, 1), (0, 1), (1, -0.9), (0, 0, 1, 0, 0, 0)], ids=str)
def test_no_wiring_of_the_channels_cancels_the_sound(tmp_path, gains):
    assert onsets(wav(tmp_path / "in.wav", np.outer(beeps(3, [0.5, 2]), gains))) == [0.5, 2]


def test_a_late_start_and_a_dropout_keep_the_players_clock(tmp_path):
    source = wav(tmp_path / "in.wav", beeps(4, [1, 3]))
    late = "asetpts='PTS+(2+if(gte(T,2),40,0))/TB'"
    film = ffmpeg(*PICTURE, "-i", source, "-af", late, "-t", 46, "-output_ts_offset", 600, tmp_path / "film.mkv")
    assert onsets(film) == [3, 45]


def test_a_silent_track_gives_way_to_the_next(tmp_path):
    mute, voice = wav(tmp_path / "a.wav", silence(35)), wav(tmp_path / "b.wav", beeps(35, [34]))
    assert onsets(ffmpeg("-i", mute, "-i", voice, "-map", 0, "-map", 1, "-c", "copy", tmp_path / "2.mka")) == [34]


def spoil(path, packets):
    with av.open(path) as container:
        places = [(packet.pos, packet.size) for packet in container.demux(audio=0) if packet.size]
    data = bytearray(path.read_bytes())
    for position, size in places[packets]:
        data[position : position + size] = np.random.default_rng(position).bytes(size)
    path.write_bytes(data)
    return path


def test_a_damaged_track_is_reported_with_its_cause(tmp_path):
    film = ffmpeg(*PICTURE, "-i", wav(tmp_path / "in.wav", tone(4)), "-t", 4, tmp_path / "film.mp4")
    with pytest.raises(MediaError, match=r"sound track is damaged: \d+ of its \d+ packets .*from 1 s"):
        list(read_sound(spoil(film, slice(16, 50))))


def test_a_few_lost_packets_move_nothing(tmp_path):
    sound = ffmpeg("-i", wav(tmp_path / "in.wav", beeps(4, [0.5, 3]) + tone(4) / 50), tmp_path / "talk.m4a")
    assert onsets(spoil(sound, slice(20, 24))) == [0.5, 3]


@pytest.mark.parametrize(("ending", "options"), [("m4a", ("-movflags", "faststart")), ("m4a", ()), ("mka", ())])
def test_a_truncated_file_is_reported(tmp_path, ending, options):
    sound = ffmpeg("-i", wav(tmp_path / "in.wav", tone(20)), *options, tmp_path / f"talk.{ending}")
    sound.write_bytes(sound.read_bytes()[: sound.stat().st_size // 2])
    with pytest.raises(MediaError, match="truncated"):
        list(read_sound(sound))


@pytest.mark.parametrize("text", ["", "not a recording", "ffconcat version 1.0\nfile other.wav\n"])
def test_nothing_but_the_file_itself_is_opened(tmp_path, text):
    wav(tmp_path / "other.wav", tone(1))
    (tmp_path / "talk.m4a").write_text(text)
    with pytest.raises(MediaError, match="not a recording" if text else "empty"):
        list(read_sound(tmp_path / "talk.m4a"))


def test_memory_is_flat_in_the_length(tmp_path, speech):
    def peak(minutes):
        path = wav(tmp_path / "long.wav", np.resize(speech.samples[::2], minutes * 30 * speech.rate), speech.rate // 2)
        tracemalloc.start()
        try:
            assert sum(window.seconds for window in windows(read_sound(path))) > 50 * minutes
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2) * 1.25 > peak(6)
