"""A run is the packets from one key frame to the next. Their sizes hint at where the picture changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pipeline_lib.media.video import Packet, Video

QUIET = 85  # percentile of a run's packets that shows what its usual movement costs
SPIKE = 1.8  # times that cost
SPIKE_FLOOR = 0.004  # of the key frame's size, added so that a still picture's pointer makes no spike
LOUD = 0.3  # of the key frame's size; where a spike must be larger than this, a whole slide can change unnoticed
EVEN = 0.85  # packets whose quartiles are closer than this ratio are padded or capped to a constant bitrate
SUDDEN, SUDDEN_FLOOR = 1.3, 0.015  # times the largest packet lately, and share of the key frame's size above it
LATELY = 0.9  # seconds
SLIDE = 0.12  # of the key frame's size; one packet so large is a slide, even if the other end of it cost little
UNSEEN = 0.25  # seconds by which a change that left no spike is likely to precede the look that shows it
EMPTY = 0.01  # of the key frame's size; packets that say "as before" are even too, but far smaller
SHARPENING, SHARPENING_FLOOR = 0.45, 0.025  # seconds for which a key frame is refined, with this share of its size
ROOMY = 5  # times the larger of the usual packets; a key frame that is smaller may have been capped
IDLE_BYTES, HEADER_PLAY = 200, 6  # a packet that changes nothing has no more bytes, and varies by no more
ROUND = 4  # packets in which the types of frame come round, as a rule
MAX_PACKETS, MAX_BYTES = 10_000, 64 << 20  # beyond these a run ends without waiting for a key frame


@dataclass(frozen=True)
class Run:
    """Packets in decoding order, with the time at which each is shown."""

    packets: list[Packet]
    times: NDArray[np.float64]
    end: float

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """Bytes in each packet."""
        return np.array([packet.size for packet in self.packets])

    @cached_property
    def holds(self) -> NDArray[np.float64]:
        """How long each packet's frame stays on screen."""
        order = np.argsort(self.times)
        holds = np.empty_like(self.times)
        holds[order] = np.diff(self.times[order], append=self.end).clip(0)
        return holds

    @cached_property
    def telling(self) -> bool:
        """Whether a change of slide would stand out among these packets."""
        low, high, quiet = self._levels
        padded = low > EVEN * high and low > EMPTY * self.sizes[0]
        return self.packets[0].is_keyframe and not padded and bool(SPIKE * quiet < LOUD * self.sizes[0])

    @cached_property
    def spikes(self) -> NDArray[np.intp]:
        """The indices of the packets that stand out, apart from the opening key frame and its sharpening."""
        floors = np.where(self.times[1:] < self.times[0] + SHARPENING, SHARPENING_FLOOR, SPIKE_FLOOR)
        return np.flatnonzero(self.sizes[1:] > SPIKE * self._levels[2] + floors * self.sizes[0]) + 1

    @cached_property
    def unruffled(self) -> bool:
        """Whether no packet stands out once the key frame is sharpened."""
        return not (self.times[self.spikes] >= self.times[0] + SHARPENING).any()

    @property
    def roomy(self) -> bool:
        """Whether the encoder may spend on one frame what it needs, so that a key frame's size follows its content."""
        return bool(self.sizes[0] > ROOMY * self._levels[1])

    @cached_property
    def stirring(self) -> int:
        """How many packets there are before those at the end that only say "as before", round after round."""
        before = sliding_window_view(np.pad(self.sizes[:-1], (ROUND, 0)), ROUND).max(axis=1)
        stirs = (self.sizes > min(IDLE_BYTES, EMPTY * self.sizes[0])) | (self.sizes > before + HEADER_PLAY)
        return int(np.flatnonzero(self.times <= self.times[stirs].max() + LATELY)[-1]) + 1

    @property
    def excess(self) -> float:
        """The bytes that the spikes hold beyond the usual."""
        return float((self.sizes[self.spikes] - self._levels[2]).sum())

    @property
    def may_flash(self) -> bool:
        """Whether a slide may have come and gone. That takes two sudden spikes, whereas a presenter's build up."""
        key, sudden = self.sizes[0], []
        for time, size in zip(self.times[self.spikes], self.sizes[self.spikes], strict=True):
            lately = self.sizes[1:][(self.times[1:] < time) & (self.times[1:] > time - LATELY)].max(initial=0)
            if size > max(SUDDEN * lately, lately + SUDDEN_FLOOR * key):
                sudden.append(time)
        return bool(self.sizes[1:].max() > SLIDE * key or (sudden and max(sudden) - min(sudden) > LATELY))

    def onset(self, after: float, until: float) -> float:
        """Return when the largest spike between two times is shown, or else a frame shortly before the later time."""
        between = self.spikes[(self.times[self.spikes] > after) & (self.times[self.spikes] <= until)]
        if len(between):
            return float(self.times[between[self.sizes[between].argmax()]])
        if until >= self.end:  # an encoder puts a key frame at a change
            return until
        return float(self.times[self.times >= max((after + until) / 2, until - UNSEEN)].min(initial=until))

    @cached_property
    def _levels(self) -> tuple[float, float, float]:
        ordered = np.sort(self.sizes[1:] if len(self.sizes) > 1 else self.sizes)
        low, high, quiet = (float(ordered[len(ordered) * percent // 100]) for percent in (25, 75, QUIET))
        return low, high, quiet


def runs_of(video: Video, shortest: float) -> Iterator[Run]:
    """Read a recording once. A key frame begins a run unless the last began less than so many seconds before."""
    packets: list[Packet] = []
    times: list[float] = []
    size = 0
    for packet in video.packets():
        time = video.seconds(packet.pts)
        due = packet.is_keyframe and bool(times) and time - times[0] >= shortest
        if due or len(packets) >= MAX_PACKETS or size > MAX_BYTES:
            yield Run(packets, np.array(times), time)
            packets, times, size = [], [], 0
        packets.append(packet)
        times.append(time)
        size += packet.size
    if packets:
        yield Run(packets, np.array(times), video.end)
