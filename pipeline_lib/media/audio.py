"""A recording's sound as blocks of mono samples that lie on the player's clock, whatever its track does on the way."""

import logging
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.container import InputContainer
from numpy.typing import NDArray

from pipeline_lib.errors import MediaError
from pipeline_lib.media.container import BARE_SOUND, check_length, open_container, origin, packets_of

Samples = NDArray[np.float32]

RATE = 16_000
BLOCK = 32 * RATE
"""Samples that are handed on together: a whole number of the voice detector's frames, and of a sound print's."""
SILENCE = 1e-4
"""The peak of a track that holds only dither: three steps of 16 bits."""
SLIP_SECONDS = 0.1
"""How far the samples may run ahead of their timestamps, or behind. Live recorders stamp them loosely."""
RESTART_SECONDS = 2.0
"""Timestamps that go back by more belong to another recording that was joined on, and a player plays on."""
OPPOSED = -0.5
"""The correlation below which a channel is wired as the inverse of the first, and would cancel it."""
LOST_SHARE, LOST_PACKETS = 0.02, 4
"""A track is damaged once it loses more than both. A stream that was cut starts and ends with a broken packet."""

_log = logging.getLogger(__name__)


def read_sound(path: Path) -> Iterator[Samples]:
    """Yield the first track that is not silent, from time zero, in `BLOCK`s. Raises `MediaError`, perhaps late."""
    with open_container(path) as container:
        tracks = sorted(container.streams.audio, key=lambda t: not t.disposition & av.stream.Disposition.default)
        readable = [track.index for track in tracks if track.codec_context]
        if tracks and not readable:
            raise MediaError("the sound track's codec is not one that FFmpeg can decode")
    for track in readable:
        with open_container(path) as container:
            blocks = _blocks(_on_the_clock(_frames(container, track, path.name), container))
            for silent, block in enumerate(blocks):
                if not is_silent(block):
                    yield from repeat(np.zeros(BLOCK, np.float32), silent)
                    yield block
                    yield from blocks
                    return


def is_silent(samples: Samples) -> bool:
    """Say whether there is nothing to hear, however far it is turned up."""
    return bool(np.abs(samples).max(initial=0) <= SILENCE)


def _frames(container: InputContainer, track: int, name: str) -> Iterator[AudioFrame]:
    decoder = next(stream for stream in container.streams.audio if stream.index == track).codec_context
    count, lost, cause = 0, 0, ""
    for packet in packets_of(container, track):
        count += 1
        try:
            yield from decoder.decode(packet)
        except av.FFmpegError as error:
            lost += 1
            cause = cause or f"from {float((packet.pts or 0) * (packet.time_base or 0)):.0f} s: {error.strerror}"
    if lost > LOST_PACKETS or lost == count > 0:
        damage = f"the sound track is damaged: {lost:,} of its {count:,} packets cannot be decoded ({cause})"
        if lost > LOST_SHARE * count:
            raise MediaError(damage)
        _log.warning("%s: %s; the rest is used", name, damage)


def _on_the_clock(frames: Iterable[AudioFrame], container: InputContainer) -> Iterator[Samples]:
    """Resample the frames, with silence where timestamps leave a gap, and without what they overlap."""
    stamped, zero = container.format.name not in BARE_SOUND, origin(container)
    now, form, resampler = 0.0, None, _resampler()
    for frame in frames:
        late = frame.time - zero - now if stamped and frame.time is not None else 0.0
        if late < -RESTART_SECONDS:
            zero, late = zero + late, 0.0
        if late < -SLIP_SECONDS:
            continue
        gap = late if late > SLIP_SECONDS else 0.0
        check_length(now := now + gap + frame.samples / frame.sample_rate)
        latest = frame.format.name, frame.layout.name, frame.sample_rate
        if gap or latest != form:
            yield from map(_mono, resampler.resample(None))
            form, resampler = latest, _resampler()
            whole, rest = divmod(round(gap * RATE), BLOCK)
            yield from repeat(np.zeros(BLOCK, np.float32), whole)
            yield np.zeros(rest, np.float32)
        frame.pts = None
        yield from map(_mono, resampler.resample(frame))
    yield from map(_mono, resampler.resample(None))


def _resampler() -> av.AudioResampler:
    return av.AudioResampler("flt", rate=RATE, frame_size=RATE, threads=1)


def _mono(frame: AudioFrame) -> Samples:
    channels = np.nan_to_num(np.asarray(frame.to_ndarray(), np.float32), posinf=0, neginf=0).reshape(frame.samples, -1)
    products = channels.T @ channels
    opposed = products[0] < OPPOSED * np.sqrt(products[0, 0] * products.diagonal())
    return np.asarray(channels @ (np.where(opposed, -1, 1) / len(opposed)).astype(np.float32), np.float32)


def _blocks(pieces: Iterable[Samples]) -> Iterator[Samples]:
    held: list[Samples] = []
    size = 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        while size >= BLOCK:
            joined = np.concatenate(held)
            yield joined[:BLOCK]
            held, size = [joined[BLOCK:]], size - BLOCK
    if size:
        yield np.concatenate(held)
