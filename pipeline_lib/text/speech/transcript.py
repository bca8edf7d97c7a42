"""Transcribes a recording a few windows at a time, so that memory does not grow with its length."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

from pipeline_lib.records import Cue


def transcribe(
    path: Path,
    model: Callable[[], Path],
    hints: Sequence[Cue] = (),
    threads: int = 1,
    advance: Callable[[float], None] = lambda seconds: None,
) -> tuple[Cue, ...]:
    """Return what is said in a recording. Raises `MediaError` for a damaged track, and `ModelUnavailable`.

    ``model`` gives a folder from `speech_model`, and is called only once there is speech to transcribe. ``hints`` hold
    the text that is on screen between two times. ``advance`` is told often how many seconds have been read.
    """
    from pipeline_lib.media.audio import RATE, Samples, read_sound
    from pipeline_lib.text.speech.cues import cues_from
    from pipeline_lib.text.speech.decoding import hear
    from pipeline_lib.text.speech.voice import windows
    from pipeline_lib.text.speech.whisper import load

    seconds = 0.0

    def counted(block: Samples) -> Samples:
        nonlocal seconds
        advance(seconds := seconds + len(block) / RATE)
        return block

    speech = windows(map(counted, read_sound(path)))
    if (first := next(speech, None)) is None:
        return ()
    cues = []
    for cue in cues_from(hear(load(model(), threads), chain([first], speech), hints)):
        cues.append(cue)
        advance(seconds)
    return tuple(cues)
