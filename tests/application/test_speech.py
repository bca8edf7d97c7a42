"""Speech as a stage of its own: made once, only where nothing else has the words, and never at the pictures' cost."""

import json
import shutil
from pathlib import Path

import pytest

from courselens import analyze, erase, ingest, reindex, rollback, search, status, verify
from courselens.errors import UsageError
from courselens.jobs import ingest as steps
from pipeline_lib import versions
from pipeline_lib.text import speech
from tests.application.lectures import held, joins, screen, talk, voice
from tests.application.making import LIBRARY, captions, counts, follow, run, run_here, snapshot, stamps, write
from tests.speech.sounds import ffmpeg

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture(autouse=True)
def heard(models, require, monkeypatch):
    """The name and the hints of each recording that is transcribed. Whisper runs once for all tests that share it."""
    require("piper")
    monkeypatch.setenv("COURSELENS_EMBEDDER", "none")
    calls = []

    def counting(path, model, hints, *arguments, **options):
        calls.append((path.name, " ".join(hint.text for hint in hints)))
        key = path.read_bytes(), model()
        if key not in TRANSCRIPTS:
            TRANSCRIPTS[key] = TRANSCRIBE(path, model, hints, *arguments, **options)
        return TRANSCRIPTS[key]

    monkeypatch.setattr(speech, "transcribe", counting)
    return calls


TRANSCRIBE, TRANSCRIPTS = speech.transcribe, {}


def said(word="Monday"):
    return [(hit.source, hit.page) for hit in search(word, kind="speech")]


def test_speech_follows_a_run_without_it_and_a_new_detector_transcribes_nothing(source, heard, monkeypatch):
    talk(source / "talk.mp4")
    assert ingest(source, speech=False).deferred == () and (said(), heard) == ([], [])
    assert search("overfit") and [(each.stage, each.cause) for each in status().deferred] == [("speech", None)]
    assert counts(ingest(source)) == (0, 1, 0, 0) and said() == [("talk.mp4", 1)]
    assert "memorise" in heard[0][1] and status().deferred == ()
    assert snapshot().manifest.live.speech_model.startswith("openai/whisper-tiny@")

    before = stamps()
    monkeypatch.setenv("COURSELENS_SPEECH_MODEL", "nowhere")
    assert counts(ingest(source)) == counts(ingest(source, speech=False)) == (0, 0, 1, 0) and stamps() == before
    monkeypatch.setattr(versions, "REGIONS", "next")
    source.rename("away")
    assert reindex().redone == 1 and said() == [("talk.mp4", 1)] and len(heard) == 1


def test_without_its_model_the_pictures_are_indexed_and_a_later_run_adds_the_speech(source, heard, monkeypatch):
    talk(source / "talk.mp4")
    write(source / "silent.mp4", screen((2,)))
    with monkeypatch.context() as patch:
        patch.setenv("COURSELENS_SPEECH_MODEL", "nowhere")
        report, before = ingest(source), stamps()
        again = run("ingest", source)
    ((stage, files, cause),) = ((each.stage, each.files, each.cause) for each in report.deferred)
    assert (report.added, report.failed, stage, files) == (2, (), "speech", 1) and "nowhere" in cause
    assert again.returncode == 0 and "No speech yet for 1 file" in again.stderr and stamps() == before
    assert search("overfit") and status().deferred == report.deferred
    assert ingest(source).deferred == () and said() == [("talk.mp4", 1)] and len(heard) == 1


def test_captions_come_first_whenever_they_come_and_speech_returns_when_they_go(source, heard):
    talk(source / "talk.mp4")
    beside = captions(source / "talk.en.vtt", "the walrus dives")
    talk(source / "inside.mkv", "-af", "volume=0", inputs=[captions(Path("track.vtt"), "the badger digs")])
    ingest(source)
    assert (said("walrus"), said("badger"), heard) == ([("talk.mp4", 1)], [("inside.mkv", 1)], [])
    write(beside, "no captions at all")
    assert [each.source for each in ingest(source).failed] == [beside.name] and said() == [("talk.mp4", 1)]
    captions(beside, "the walrus dives")
    assert ingest(source).failed == () and said() == []
    beside.unlink()
    ingest(source)
    assert said() == [("talk.mp4", 1)] and len(heard) == 1


@pytest.mark.parametrize("apart", [False, True])
def test_two_recordings_of_one_lecture_are_transcribed_once(source, heard, apart):
    talk(source / "screen.mp4")
    ffmpeg("-i", write(Path("voice.wav"), voice()), "-af", "adelay=2000,highpass=300", source / "camera.flac")
    started, extractions = steps.begin(source)
    for batch in ([each] for each in sorted(extractions, key=lambda each: each.path)) if apart else [extractions]:
        steps.work(batch)
    assert steps.finish(started).failed == () and [name for name, _ in heard] == ["camera.flac"]
    (angle,) = joins().angles(held()["screen.mp4"].content)
    assert angle.offset == pytest.approx(2, abs=0.1) and said() == [("camera.flac", None)]
    erase("camera.flac")
    assert not list(LIBRARY.glob("content/**/speech.parquet"))
    ingest(source)
    assert said() == [("screen.mp4", 1)]


def test_a_damaged_track_is_reported_and_the_pictures_are_indexed(source, heard):
    talk(source / "talk.mp4", "-bsf:a", "noise=amount=1")
    write(source / "cut.flac", ffmpeg("-i", Path("voice.wav"), Path("whole.flac")).read_bytes()[:60_000])
    report, before = ingest(source), stamps()
    causes = {each.source: each.error for each in report.failed}
    assert "truncated" in causes["cut.flac"] or "damaged" in causes["cut.flac"]
    assert "damaged" in causes["talk.mp4"] and causes["talk.mp4"].endswith("the rest of it is indexed")
    assert [hit.source for hit in search("overfit")] == ["talk.mp4"]
    assert ingest(source).failed == report.failed and stamps() == before and heard == []


def test_a_transcription_that_breaks_off_keeps_the_pictures_and_is_tried_again(source, monkeypatch):
    def break_off(*_, **__):
        raise OSError("no room")

    talk(source / "talk.mp4")
    with monkeypatch.context() as patch:
        patch.setattr(speech, "transcribe", break_off)
        (first,), (second,) = ingest(source).failed, ingest(source).failed
    assert (first.error, first.since) == ("no room", second.since) and search("overfit")
    assert ingest(source).failed == () and said() == [("talk.mp4", 1)]


def test_another_speech_model_redoes_the_speech_alone(source, heard, small_models):
    talk(source / "talk.mp4")
    ingest(source)
    before, first = stamps(LIBRARY / "content"), held()
    with pytest.raises(UsageError, match="nowhere"):
        reindex(speech_model="nowhere")
    ready = speech.speech_model(small_models["COURSELENS_SPEECH_MODEL"], Path(small_models["COURSELENS_MODEL_CACHE"]))
    own = shutil.copytree(ready, Path("own"))
    assert reindex(speech_model=str(own)).live and len(heard) == 2 and said() == [("talk.mp4", 1)]
    assert {path.name for path in stamps(LIBRARY / "content").keys() - before} == {"speech.parquet", "summary.json"}
    assert status().generations[0].speech_model.startswith(f"{own.resolve()}@")
    rollback()
    assert held() == first
    write(next(LIBRARY.glob("content/**/sound.parquet")), "rot")
    follow(verify().advice)
    assert verify().problems == () and held() == first and len(heard) == 2


def test_analyze_gives_times_cues_and_chapters_and_can_do_without_speech(source, monkeypatch):
    path = talk(source / "talk.mp4")
    found = json.loads(run("analyze", path, "--json").stdout)
    assert "Monday" in " ".join(cue["text"] for cue in found["cues"]) and found["faults"] == []
    assert {region["start"] for region in found["pages"][0]["regions"]} == {0}
    assert [chapter["title"] for chapter in found["chapters"]] == ["Why models overfit"]

    monkeypatch.setattr("courselens.jobs.analyze.run_tasks", run_here)
    monkeypatch.setenv("COURSELENS_SPEECH_MODEL", "nowhere")
    sound = write(source / "sound.wav", voice())
    (quiet,), (wanting,) = analyze(sound, speech=False), analyze(sound)
    assert (quiet.cues, quiet.deferred, wanting.error) == ((), None, None) and "nowhere" in wanting.deferred
    captions(source / "sound.de.vtt", "das Walross")
    assert [cue.text for cue in analyze(sound)[0].cues] == ["das Walross"]
