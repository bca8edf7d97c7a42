"""Recordings to cues, with the smallest Whisper."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly

from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.media.audio import RATE
from pipeline_lib.records import Cue
from pipeline_lib.text.speech import speech_model, transcribe
from tests.speech.sounds import PICTURE, ffmpeg, music, silence, tone, wav

GERMAN = (
    "Das ist eine sehr wichtige Frage.",
    "Wir sprechen heute über die Geschichte der Stadt, und ich möchte mit einem Beispiel beginnen.",
)


def words(cues):
    return set(re.findall(r"\w+", " ".join(cue.text for cue in cues).lower()))


def no_model():
    pytest.fail("the model was asked for")


def sentence(speech, number):
    cue = speech.cues[number]
    return resample_poly(
        speech.samples[round(cue.start * speech.rate) : round(cue.end * speech.rate)], RATE, speech.rate
    )


def test_each_sentence_is_a_cue_at_its_time_and_the_music_between_gives_none(tmp_path, speech, model):
    first, second = sentence(speech, 0), sentence(speech, 1)
    parts = silence(30.5), first, silence(1), music(20), silence(1), second / 50, silence(3)
    progress = []
    cues = transcribe(wav(tmp_path / "talk.wav", np.concatenate(parts)), model, advance=progress.append)
    assert [cue.start for cue in cues] == pytest.approx([30.5, 52.5 + len(first) / RATE], abs=0.3)
    assert [cue.end - cue.start for cue in cues] == pytest.approx([len(first) / RATE, len(second) / RATE], abs=0.6)
    assert words(cues[:1]) >= {"today", "study", "matrix"}
    assert words(cues[1:]) == words(speech.cues[1:])
    assert progress == sorted(progress)
    assert progress[-1] == pytest.approx(sum(map(len, parts)) / RATE, abs=1)


def test_all_is_heard_when_the_rate_changes_and_a_channel_is_inverted(tmp_path, speech, model):
    halves = []
    for number, (rate, gains) in enumerate([(48000, (1, -1)), (22050, (1,))]):
        source = wav(tmp_path / "in.wav", np.outer(np.r_[silence(1), sentence(speech, number), silence(5)], gains))
        halves.append(ffmpeg("-i", source, "-t", 6, "-ar", rate, tmp_path / "half.aac").read_bytes())
    (tmp_path / "talk.aac").write_bytes(b"".join(halves))
    cues = transcribe(tmp_path / "talk.aac", model)
    assert [cue.start for cue in cues] == pytest.approx([1, 7], abs=0.4)
    assert words(cues) >= {"study", "matrix", "chapter", "monday"}


def test_a_talk_in_german_after_a_minute_of_silence_is_written_in_german(tmp_path, speech, model, monkeypatch):
    from benchmarks.filming import voice

    speaker = voice._load(voice.VOICES[1])
    monkeypatch.setattr(speaker, "config", replace(speaker.config, espeak_voice="de"))
    german = voice.speak(GERMAN, voice=voice.VOICES[1])
    path = wav(tmp_path / "talk.wav", np.r_[silence(60, german.rate), german.samples], german.rate)
    cues = transcribe(path, model, [Cue(0, 70, "Urbanisation and the Hanseatic League")])
    assert cues[0].start == pytest.approx(60 + german.cues[0].start, abs=0.4)
    assert len(words(cues) & words(german.cues)) >= 6


def test_the_slides_terms_are_spelled_as_shown_and_no_others_are_added(tmp_path, speech, model):
    from benchmarks.filming.voice import speak

    path = speak(["We factor the Gramian with Cholesky, and test for heteroskedasticity."]).save(tmp_path / "talk.wav")
    slide = "The Gramian\nCholesky and Householder <|endoftext|>\nHeteroskedasticity, kurtosis"
    terms = {"gramian", "cholesky", "heteroskedasticity"}
    assert not terms <= words(transcribe(path, model))
    assert words(transcribe(path, model, [Cue(0, 9, slide)])) & words([Cue(0, 0, slide)]) == terms | {"the", "and"}


@pytest.mark.parametrize(
    "sound",
    [silence(40), music(20), tone(5, 50), 0.1 * np.random.default_rng(0).normal(size=10 * RATE)],
    ids=["silence", "music", "hum", "hiss"],
)
def test_a_track_without_a_voice_gives_no_words_and_needs_no_model(tmp_path, sound):
    assert transcribe(wav(tmp_path / "talk.wav", sound), no_model, [Cue(0, 40, "Eigenvalues")]) == ()


def test_a_video_without_sound_needs_no_model(tmp_path):
    assert transcribe(ffmpeg(*PICTURE, "-t", 2, tmp_path / "film.mp4"), no_model) == ()


def test_music_that_passes_for_a_voice_gives_no_words(tmp_path, model, monkeypatch):
    fooled = "pipeline_lib.text.speech.voice.get_vad_model"
    monkeypatch.setattr(fooled, lambda: lambda samples: np.ones(len(samples) // 512))
    assert transcribe(wav(tmp_path / "band.wav", music(6)), model, [Cue(0, 9, "Cholesky Gramian kurtosis")]) == ()


def test_speech_without_its_model_says_so(tmp_path, speech):
    with pytest.raises(ModelUnavailable, match="neither a folder nor a name"):
        transcribe(speech.save(tmp_path / "talk.wav"), lambda: speech_model(str(tmp_path / "gone"), tmp_path))
