"""Finds the voice in a recording with Silero's detector, and packs it into the windows that Whisper takes.

Silence and music are left out, so they cost nothing and give no words. A window ends in the best pause near its end.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from faster_whisper.vad import get_vad_model
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from pipeline_lib.media.audio import RATE, Samples, is_silent

FRAME = 512
"""Samples that the detector judges together."""
FRAME_SECONDS = FRAME / RATE
VOICE, MAYBE_VOICE = 0.5, 0.3
"""A run of frames above the second is speech if enough of them are above the first."""
LEAST_VOICE = 6
"""Frames: a syllable lasts longer, a click or a chord's attack does not."""
PADDING = 10
"""Frames kept on either side of speech, for soft beginnings and endings."""
MARGIN = 32
"""Frames at a block's edge that are judged with the next block, which also warm the detector up."""
WINDOW = int(30 / FRAME_SECONDS)
CUT_RANGE = int(7 / FRAME_SECONDS)
"""How much of a window may be given up for a good pause."""
PAUSE = 9
"""Frames over which a pause is measured."""
LEVEL, MAX_GAIN = 0.5, 100.0
"""The detector misses faint speech, so sound is turned up until its peaks reach this level, by 40 dB at most."""
LEVEL_SPAN = 63
"""Frames over which the level is taken: longer than a pause in a sentence, shorter than a question from the hall."""

_FRAMES = np.dtype([("samples", np.float32, FRAME), ("number", np.int64), ("voice", np.float32)])


@dataclass(frozen=True, slots=True)
class Window:
    """Up to 30 seconds of speech, without the long pauses."""

    frames: NDArray[np.void]

    @property
    def samples(self) -> Samples:
        return _turned_up(self.frames["samples"])

    @property
    def seconds(self) -> float:
        return len(self.frames) * FRAME_SECONDS

    @property
    def voiced(self) -> NDArray[np.bool_]:
        return np.asarray(self.frames["voice"] >= VOICE)

    @property
    def times(self) -> NDArray[np.float64]:
        """When each frame begins on the player's clock."""
        return np.asarray(self.frames["number"] * FRAME_SECONDS)

    def part(self, start: int, stop: int) -> "Window":
        return Window(self.frames[start:stop])

    def pause(self, start: int, stop: int) -> int:
        """Return the frame in this range at which a cut does least harm, and of equals the last."""
        voice = np.convolve(self.frames["voice"], np.hanning(PAUSE + 2), "same")[start:stop]
        return start + int((voice - np.linspace(0, 0.5, len(voice))).argmin())


def windows(blocks: Iterable[Samples]) -> Iterator[Window]:
    """Yield the speech in the blocks."""
    held = np.zeros(0, _FRAMES)
    for speech in _speech(blocks):
        held = np.concatenate([held, speech])
        while len(held) > WINDOW:
            cut = Window(held).pause(WINDOW - CUT_RANGE, WINDOW)
            yield Window(held[:cut].copy())
            held = held[cut:]
    if Window(held).voiced.sum() >= LEAST_VOICE:
        yield Window(held)


def _speech(blocks: Iterable[Samples]) -> Iterator[NDArray[np.void]]:
    before = np.zeros(2 * MARGIN, _FRAMES)
    before["number"] = np.arange(-len(before), 0)
    for block in chain(blocks, [np.zeros(MARGIN * FRAME, np.float32)]):
        frames = np.concatenate([before, np.zeros(-(-len(block) // FRAME), _FRAMES)])
        frames["number"] = before["number"][0] + np.arange(len(frames))
        fresh = frames[len(before) :]
        fresh["samples"] = np.pad(block, (0, -len(block) % FRAME)).reshape(-1, FRAME)
        if not is_silent(block):
            fresh["voice"] = get_vad_model()(Window(frames[MARGIN:]).samples).ravel()[MARGIN:]
        kept = _kept(frames["voice"]) & (frames["number"] >= 0)
        yield frames[MARGIN:-MARGIN][kept[MARGIN:-MARGIN]]
        before = frames[-len(before) :]


def _kept(voice: Samples) -> NDArray[np.bool_]:
    runs = np.cumsum(voice < MAYBE_VOICE)
    sure = np.bincount(runs, voice >= VOICE)[runs] >= LEAST_VOICE
    return np.convolve(sure & (voice >= MAYBE_VOICE), np.ones(2 * PADDING + 1), "same") > 0


def _turned_up(frames: Samples) -> Samples:
    """Return the frames' samples in a row, with a gain that follows the level slowly."""
    peaks = maximum_filter1d(np.abs(frames).max(axis=1), LEVEL_SPAN)
    gains = uniform_filter1d(LEVEL / peaks.clip(LEVEL / MAX_GAIN, LEVEL), LEVEL_SPAN)
    return np.asarray(frames * gains[:, None]).ravel()
