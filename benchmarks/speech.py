"""Measures transcription beside faster-whisper alone, with the same weights: CPU time, and errors on slides' terms.

    python -m benchmarks.speech LECTURES --folder FOLDER [--model NAME] [--tuning] [--seconds N] [--systems A,B]

LECTURES is as for `benchmarks.ranking`. From each lecture, Piper speaks sentences that hold a term, in a room with echo
and noise. A term is a word of the lecture's slides that no other lecture says or shows. The settings were chosen on the
lectures that ``--tuning`` selects; without it the others are measured. FOLDER keeps the sound and the transcripts.
"""

import argparse
import csv
import json
import re
import time
from collections import Counter
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np
import pypdfium2
from faster_whisper import BatchedInferencePipeline, WhisperModel
from rapidfuzz.distance import Levenshtein
from scipy.signal import fftconvolve, lfilter

from benchmarks.filming.voice import VOICES, speak
from courselens.settings import load_settings
from pipeline_lib.records import Cue
from pipeline_lib.text.speech import speech_model, transcribe

TERM_LETTERS = 5
FEWEST_WORDS, MOST_WORDS = 12, 30
WORDS_A_SECOND = 2.6
ECHO_SECONDS, ECHO_LEVEL, NOISE_LEVEL = 0.4, 0.3, 0.1
"""The time in which the echo falls by 60 dB, and its amplitude and that of the noise beside the voice's."""
SLIDE_SECONDS = 60
"""Slides for which no sentence is spoken follow the sound at this pace, as hints that mislead."""


@dataclass(frozen=True)
class Talk:
    sound: Path
    said: list[Cue]
    hints: list[Cue]
    terms: set[str]


def words(text):
    return re.findall(r"[^\W_]+", re.sub("['’]", "", text).casefold())


def in_a_room(samples, rate, seed=0):
    """Return the samples as a microphone at a few steps' distance would hear them."""
    rng = np.random.default_rng(seed)
    size = round(ECHO_SECONDS * rate)
    echo = rng.normal(size=size) * np.geomspace(1, 1e-3, size)
    heard = samples + ECHO_LEVEL * fftconvolve(samples, echo / np.linalg.norm(echo))[: len(samples)]
    noise = lfilter([1], [1, -0.9], rng.normal(size=len(samples)))
    heard += NOISE_LEVEL * samples.std() * noise / noise.std()
    return (0.7 * heard / np.abs(heard).max()).astype(np.float32)


def talks(lectures, folder, tuning, seconds):
    places = sorted(path for path in lectures.iterdir() if path.is_dir())
    decks = {
        p: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(p / "slides.pdf")] for p in places
    }
    known = {p: {*words(" ".join(decks[p])), *words((p / "sentences.tsv").read_text("utf-8"))} for p in places}
    spread = Counter(word for vocabulary in known.values() for word in vocabulary)
    for number, place in enumerate(places):
        if number % 2 == tuning:
            shown = words(" ".join(decks[place]))
            terms = {word for word in shown if spread[word] == 1 and word.isalpha() and len(word) >= TERM_LETTERS}
            if chosen := _with_new_terms(place, terms, seconds):
                sound = folder / f"{place.name}-{seconds}.wav"
                said = _spoken([sentence for sentence, _ in chosen], VOICES[number // 2 % 2], sound)
                yield Talk(sound, said, _hints(decks[place], [slide for _, slide in chosen], said), terms)


def _with_new_terms(place, terms, seconds):
    chosen, left, room = [], set(terms), seconds * WORDS_A_SECOND
    table = (place / "sentences.tsv").read_text("utf-8").splitlines()
    for _, number, sentence in list(csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]:
        own, slide = words(sentence), int(number)
        if slide < 1 or len(sentence.split()) < FEWEST_WORDS:
            continue
        if left.intersection(own) and len(own) <= min(MOST_WORDS, room) and not re.search(r"\d", sentence):
            chosen.append((sentence, slide))
            left, room = left.difference(own), room - len(own)
    return chosen


def _spoken(texts, voice, sound):
    note = sound.with_suffix(".json")
    if not note.is_file():
        speech = speak(texts, voice=voice)
        replace(speech, samples=in_a_room(speech.samples, speech.rate)).save(sound)
        note.write_text(json.dumps([astuple(cue) for cue in speech.cues]))
    return [Cue(*row) for row in json.loads(note.read_text())]


def _hints(deck, slides, said):
    hints = [Cue(cue.start, cue.end, deck[slide - 1]) for slide, cue in zip(slides, said, strict=True)]
    others = [text for number, text in enumerate(deck, 1) if number not in slides]
    starts = said[-1].end + SLIDE_SECONDS * np.arange(len(others))
    return hints + [Cue(start, start + SLIDE_SECONDS, text) for start, text in zip(starts, others, strict=True)]


def systems(model):
    """Return each system as a function from a talk to cues. All run on one thread, in int8."""
    peer = WhisperModel(str(model), "cpu", compute_type="int8", cpu_threads=1)

    def cues(result):
        return [Cue(segment.start, segment.end, segment.text) for segment in result[0]]

    def batched(talk):
        hotwords = " ".join(" ".join(dict.fromkeys(hint.text for hint in talk.hints[: len(talk.said)])).split())
        return cues(BatchedInferencePipeline(peer).transcribe(str(talk.sound), beam_size=1, hotwords=hotwords))

    return {
        "courselens": lambda talk: transcribe(talk.sound, lambda: model, talk.hints),
        "no-hints": lambda talk: transcribe(talk.sound, lambda: model),
        "faster-whisper": lambda talk: cues(peer.transcribe(str(talk.sound), vad_filter=True)),
        "batched-greedy-hotwords": batched,
    }


def score(talk, cues):
    """Count the errors: words, terms that were said and are missing, and terms that were written and not said."""
    truth, heard = ([word for cue in own for word in words(cue.text)] for own in (talk.said, cues))
    said, written = (Counter(word for word in own if word in talk.terms) for own in (truth, heard))
    starts = np.array([cue.start for cue in cues] or [np.inf])
    return Counter(
        seconds=talk.said[-1].end,
        words=len(truth),
        wrong=Levenshtein.distance(truth, heard),
        terms=said.total(),
        missed=(said - written).total(),
        invented=(written - said).total(),
        sentences=len(talk.said),
        timely=sum(np.abs(starts - cue.start).min() <= 0.5 for cue in talk.said),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("lectures", type=Path)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--seconds", type=int, default=100, help="of speech from each lecture")
    parser.add_argument("--systems", default="courselens,no-hints,faster-whisper,batched-greedy-hotwords")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    material = list(talks(options.lectures, options.folder, options.tuning, options.seconds))
    runners = systems(speech_model(options.model, load_settings().prepared_models))
    totals = {name: Counter() for name in options.systems.split(",") if name}
    for talk in material:
        for name, total in totals.items():
            began = time.process_time()
            cues = runners[name](talk)
            total.update(score(talk, cues), cpu=time.process_time() - began)
            talk.sound.with_suffix(f".{name}.txt").write_text("\n".join(cue.text for cue in cues), "utf-8")
    print(f"{len(material)} lectures, {sum(talk.said[-1].end for talk in material):.0f} s of speech, {options.model}")
    print(f"{'':24} CPU s/s  word errors  terms missed  invented  sentences with a cue within 0.5 s")
    for name, t in totals.items():
        print(
            f"{name:24} {t['cpu'] / t['seconds']:7.3f} {t['wrong'] / t['words']:12.1%}"
            f" {t['missed']:6} of {t['terms']:3} {t['invented']:9}  {t['timely']} of {t['sentences']}"
        )


if __name__ == "__main__":
    main()
