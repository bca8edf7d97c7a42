"""Recognises two recordings of one event by their sound, and finds the time between them.

A print says for each of eight bands, twenty times a second, whether it grew louder: the sign of an energy difference,
as in Haitsma and Kalker's fingerprint. Another microphone, room or codec changes a band's level but hardly that sign.
Cross-correlation proposes the offset, and each stretch of the overlap must then agree by itself, so that a shared
jingle or a quoted clip joins nothing.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from pipeline_lib.media.audio import RATE, Samples, is_silent, read_sound

STEPS_A_SECOND = 20
BAND_EDGES = np.geomspace(250, 3800, 9)
"""In hertz: what a telephone carries, and so every microphone."""
FLOOR = 1e-7
"""A band's energy below which it holds only rounding noise."""
STRETCH = 15 * STEPS_A_SECOND
LEAST_STEPS = 5 * STEPS_A_SECOND
"""With less sound in common, chance agrees too often."""
DRIFT = 1e-4
"""Seconds a second by which two recorders' clocks may differ."""
AGREEMENT = 4.5
"""How well a stretch must agree, in multiples of the spread that it has at wrong offsets."""
LUCK = 3.0
"""What a lone stretch needs on top, since its offset was the best of thousands. Several share it out."""
AGREEING_SHARE = 0.7
"""Of the overlap's stretches. In the rest the speaker may pause while each microphone hears its own noise."""
OVERLAP_SHARE = 0.5
"""Of the sound of the shorter recording."""
_HOP = RATE // STEPS_A_SECOND
_WRONG_OFFSETS = 60  # on either side of the proposed one

Signs = NDArray[np.float32]


def sound_print(path: Path) -> bytes:
    """Return a byte for each step of a recording, or none if it is silent. Raises `MediaError`."""
    taper = np.hanning(2 * _HOP).astype(np.float32)
    edges = np.searchsorted(fft.rfftfreq(2 * _HOP, 1 / RATE), BAND_EDGES)
    steps = bytearray()
    before: Samples = np.zeros(3 * _HOP, np.float32)
    for block in read_sound(path):
        samples = np.concatenate([before, block, np.zeros(-len(block) % _HOP, np.float32)])
        before = samples[-len(before) :]
        if is_silent(samples):
            steps += bytes((len(samples) - len(before)) // _HOP)
            continue
        spectra = fft.rfft(np.lib.stride_tricks.sliding_window_view(samples, 2 * _HOP)[::_HOP] * taper)
        energy = np.add.reduceat(np.abs(spectra[:, : edges[-1]]) ** 2, edges[:-1], axis=1).clip(FLOOR)
        steps += np.packbits(energy[2:] > energy[:-2], axis=1).tobytes()
    return bytes(steps)


def sound_offset(first: bytes, second: bytes) -> float | None:
    """Return what to add to a time in the first recording to get that in the second, or None if they differ."""
    if min(len(first), len(second)) < LEAST_STEPS:
        return None
    one, other = _signs(first), _signs(second)
    low_and_high = (signs.reshape(2, -1, signs.shape[1]).sum(axis=1) for signs in (one, other))
    lag = int(_correlation(*low_and_high).argmax()) - len(first) + 1
    steps = np.arange(max(0, -lag), min(len(first), len(second) - lag))
    heard, also = np.asarray(one.any(axis=0)), np.asarray(other.any(axis=0))
    if min(heard[steps].sum(), also[steps + lag].sum()) < OVERLAP_SHARE * min(heard.sum(), also.sum()):
        return None
    parts = np.array_split(steps, max(len(steps) // STRETCH, 1))
    stretches = [part for part in parts if (heard[part] & also[part + lag]).sum() >= LEAST_STEPS]
    slips = _slips(one, other, lag, stretches, 1 + round(DRIFT * len(steps)))
    return round((lag + float(np.median(slips))) / STEPS_A_SECOND, 2) if slips else None


def _slips(one: Signs, other: Signs, lag: int, stretches: list[NDArray[np.int_]], slack: int) -> list[int]:
    """Return how far from the lag each stretch agrees best, or nothing if too few agree within the slack."""
    reach = slack + _WRONG_OFFSETS
    padded = np.pad(other, ((0, 0), (reach, reach)))
    slips: list[int] = []
    for tried, steps in enumerate(stretches, 1):
        start, stop = steps[0], steps[-1] + 1
        scores = _correlation(one[:, start:stop], padded[:, start + lag : stop + lag + 2 * reach])
        before, near, after = np.split(scores[len(steps) - 1 :][: 2 * reach + 1], [_WRONG_OFFSETS, -_WRONG_OFFSETS])
        if near.max() > (AGREEMENT + LUCK / len(stretches)) * np.sqrt(np.mean(np.r_[before, after] ** 2)):
            slips.append(int(near.argmax()) - slack)
        elif tried - len(slips) > (1 - AGREEING_SHARE) * len(stretches):
            return []
    return slips


def _signs(steps: bytes) -> Signs:
    """Return bands by steps, with a mean of zero, and zero where the recording is silent."""
    codes = np.frombuffer(steps, np.uint8)
    sounding = np.convolve(codes > 0, np.ones(STEPS_A_SECOND, bool), "same")
    bits = np.unpackbits(codes[None], axis=0).astype(np.float32)
    bits -= bits.sum(axis=1, keepdims=True) / max(sounding.sum(), 1)
    bits *= sounding
    return bits


def _correlation(one: Signs, other: Signs) -> Signs:
    """Return the agreement at each lag, from that where only the end of ``one`` meets the start of ``other``."""
    length = one.shape[1] + other.shape[1] - 1
    size = fft.next_fast_len(length, real=True)
    products = fft.rfft(one[:, ::-1], size) * fft.rfft(other, size)
    return np.asarray(fft.irfft(products.sum(axis=0), size)[:length])
