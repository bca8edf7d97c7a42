"""Chooses the frames to decode and look at. Key frames and packet sizes say where to look; the picture decides.

Key frames are always looked at. The frames between two of them are decoded only if content has changed and no single
packet says when, or if a slide may have come and gone: two packets stand out, or the run is long and they tell nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame

from pipeline_lib.errors import MediaError
from pipeline_lib.media.video import Packet, Video
from pipeline_lib.summary.cells import Cells
from pipeline_lib.summary.looks import Look, shrink
from pipeline_lib.summary.news import News, news
from pipeline_lib.summary.runs import Run

STEP = 0.45  # seconds between looks where the picture is changing
STRIDE = 2.4  # and where the packets say that it is not
BEFORE, AFTER = 0.7, 1.2  # seconds around a spike that get close looks: the old slide at rest, then the new one
BUSY = 4.0  # seconds of close looks after a change that the packets did not announce
SHORT_RUN = 2.6  # seconds; a slide shown for three cannot hide between key frames this close
BRIEF = 0.15  # seconds; a frame that nothing refers to and that is shown for less than this is not decoded
BRIEF_GROUP = 0.28  # nor are the B-frames between two others that lie closer than this, if nothing else needs them
GROWTH = 1.5  # what new ink costs in a spike and what it adds to the next key frame agree within this factor
MAX_RUN_PACKETS, MAX_RUN_BYTES = 10_000, 128 << 20  # beyond these a run is decoded without waiting for its end


class Scanner:
    """Yields a recording's looks in order of time."""

    def __init__(self, video: Video, unheeded: Callable[[], Cells | None]) -> None:
        self._video = video
        self._unheeded = unheeded
        self._busy_until = -np.inf
        self._last: Look | None = None

    def looks(self) -> Iterator[Look]:
        """Read the recording once, from start to end."""
        seen = False
        for run, opening, closing in self._runs():
            seen = True
            for look in self._look_into(run, opening, closing):
                if self._last is None or look.time > self._last.time:
                    self._last = look
                    yield look
        if self._last is None:
            raise MediaError("no frame of the video can be decoded" if seen else "the video has no frames")

    def _runs(self) -> Iterator[tuple[Run, Look | None, Look | None]]:
        """Yield each run with the looks at its own key frame and at the next, where it has them."""
        packets: list[Packet] = []
        times: list[float] = []
        size, opening = 0, None
        for packet in self._video.packets():
            time = self._video.seconds(packet.pts)
            due = packet.is_keyframe and (not times or time - times[0] >= STEP)
            closing = self._look_at_key(packet, time, opening) if due else None
            if closing or len(packets) >= MAX_RUN_PACKETS or size > MAX_RUN_BYTES:
                if packets:
                    run = Run(packets, np.array(times), time, whole=closing is not None)
                    yield run, opening, closing
                    if closing:
                        closing = replace(closing, onset=self._onset(run, time))
                packets, times, size, opening = [], [], 0, closing
            packets.append(packet)
            times.append(time)
            size += packet.size
        if packets:
            yield Run(packets, np.array(times), self._video.end, whole=True), opening, None

    def _look_at_key(self, packet: Packet, time: float, like: Look | None) -> Look | None:
        """Return None where the packet is no picture by itself, as in a stream that refreshes column by column."""
        decoder = self._video.key_decoder
        frames = _decode(decoder, packet) + _decode(decoder, None)
        decoder.flush_buffers()
        if not frames or frames[0].is_corrupt:
            return None
        like = like or self._last
        return Look(shrink(frames[0], like.picture if like else None), frames[0], time, time, packet.size)

    def _look_into(self, run: Run, opening: Look | None, closing: Look | None) -> Iterator[Look]:
        if opening:
            yield replace(opening, held=run.holds[0])
            if closing and (len(run.packets) == 1 or self._is_plain(run, opening, closing)):
                return
        sparing = run.telling and opening is not None
        last_spike = run.times[run.spikes].max(initial=run.times[0] - AFTER)
        for look in self._sample(run, fresh=opening is not None):
            yield look
            rested = look.time + look.held >= last_spike + AFTER - STEP
            if sparing and closing and rested and self._news(look, closing) is News.NONE:
                return

    def _sample(self, run: Run, fresh: bool) -> Iterator[Look]:
        """Decode a run and look at it in strides, or step by step where a packet or a stride shows a change."""
        marks = np.append(run.times[run.spikes], run.end)  # the next key frame may itself be a change
        passed: list[tuple[VideoFrame, float, float]] = []
        for frame, time, held in self._frames(run, fresh):
            last = self._last
            if last and time - (passed[-1][1] if passed else last.time) < STEP and held < STEP:
                continue
            near = ((time > marks - BEFORE) & (time < marks + AFTER)).any() or time < self._busy_until
            if last and not near and time - last.time < STRIDE and held < STEP:
                passed.append((frame, time, held))
                continue
            look = self._look(run, frame, time, held)
            if last and passed and self._news(last, look) is not News.NONE:  # a pen or a wipe costs few bytes
                self._busy_until = time + (AFTER if run.telling else BUSY)
                yield from (self._look(run, *each) for each in passed)
            passed.clear()
            yield replace(look, onset=self._onset(run, time))

    def _look(self, run: Run, frame: VideoFrame, time: float, held: float) -> Look:
        picture = shrink(frame, self._last.picture if self._last else None)
        return Look(picture, frame, time, self._onset(run, time), held=held)

    def _onset(self, run: Run, time: float) -> float:
        return run.onset(self._last.time if self._last else time, time)

    def _is_plain(self, run: Run, opening: Look, closing: Look) -> bool:
        """Say whether the key frames at its two ends tell all that there is to know about a run."""
        length = closing.time - opening.time
        if length < 2 * STEP:
            return True
        found, growth = self._news(opening, closing), max(closing.size - opening.size, 0)
        if found is News.CAME:
            return run.telling and len(run.spikes) == 1 and growth / GROWTH <= run.excess <= GROWTH * growth
        return found is News.NONE and (length <= SHORT_RUN or (run.telling and not run.may_flash))

    def _news(self, first: Look, second: Look) -> News:
        unheeded = self._unheeded()
        return news(first, second, np.zeros_like(first.picture.marked) if unheeded is None else unheeded)

    def _frames(self, run: Run, fresh: bool) -> Iterator[tuple[VideoFrame, float, float]]:
        """Decode a run, and yield each frame with its time and how long it stays."""
        decoder = self._video.decoder
        if fresh:
            decoder.flush_buffers()
        holds = dict(zip(run.times.tolist(), run.holds.tolist(), strict=True))
        # Frames go by the group or not at all, since a B-frame may refer to another.
        grouped = self._video.spare_frames and (self._video.spare_frames + 1) * run.holds.max() < BRIEF_GROUP
        for packet in [*run.packets, None] if run.whole else run.packets:
            brief = packet is not None and holds[self._video.seconds(packet.pts)] < BRIEF
            decoder.skip_frame = "BIDIR" if grouped else "NONREF" if brief else "DEFAULT"
            for frame in _decode(decoder, packet):
                time = self._video.seconds(frame.pts)
                yield frame, time, holds.get(time, 0.0)


def _decode(decoder: VideoCodecContext, packet: "Packet | None") -> list[VideoFrame]:
    """Decode a packet, or drain the decoder. A damaged packet is passed over, as a player would."""
    try:
        return decoder.decode(packet)
    except av.InvalidDataError:
        return []
