"""Transcribes a recording a few windows at a time, so that memory does not grow with its length."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

from pipeline_lib.records import Cue

KNOWN_GAP_SECONDS = 20.0
"""A shorter gap between known cues is a pause. In a longer one, the other recording may have missed something."""
KNOWN_SLACK_SECONDS = 0.5


def transcribe(
    path: Path, model: Callable[[], Path], hints: Sequence[Cue] = (), threads: int = 1, known: Sequence[Cue] = ()
) -> tuple[Cue, ...]:
    """Return what is said in a recording. Raises `MediaError` for a damaged track, and `ModelUnavailable`.

    ``model`` gives a folder from `speech_model`, and is called only once there is speech to transcribe. ``hints`` hold
    the text that is on screen between two times. ``known`` cues, from another recording of the lecture and on this
    one's clock, stand in for their part of it.
    """
    from pipeline_lib.media.audio import RATE, Samples, read_sound
    from pipeline_lib.text.speech.cues import cues_from
    from pipeline_lib.text.speech.decoding import hear
    from pipeline_lib.text.speech.voice import windows
    from pipeline_lib.text.speech.whisper import load

    length = 0.0

    def measured(block: Samples) -> Samples:
        nonlocal length
        length += len(block) / RATE
        return block

    speech = windows(map(measured, read_sound(path)), _covered(known))
    cues: list[Cue] = []
    if (first := next(speech, None)) is not None:
        cues += cues_from(hear(load(model(), threads), chain([first], speech), hints))
    inside = (cue for cue in known if cue.end > 0 and cue.start < length)
    cues += (Cue(max(cue.start, 0), min(cue.end, length), cue.text) for cue in inside)
    return tuple(sorted(cues, key=lambda cue: cue.start))


def _covered(known: Sequence[Cue]) -> list[tuple[float, float]]:
    spans: list[tuple[float, float]] = []
    for cue in sorted(known, key=lambda cue: cue.start):
        start, end = cue.start - KNOWN_SLACK_SECONDS, cue.end + KNOWN_SLACK_SECONDS
        if spans and start - spans[-1][1] < KNOWN_GAP_SECONDS:
            start, before = spans.pop()
            end = max(end, before)
        spans.append((start, end))
    return spans
