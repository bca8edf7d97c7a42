"""Chooses the frames to decode and look at. Key frames and packet sizes say where to look; the picture decides.

A key frame is passed over if it has the size of the one before, no packet around it stands out, and a later one shows
nothing new. The frames between two key frames are decoded only if content has changed and no single packet says when,
or if a slide may have come and gone: two packets stand out, or the run is long and they tell nothing.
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
from pipeline_lib.summary.runs import MAX_BYTES, Run, runs_of

STEP = 0.45  # seconds between looks where the picture is changing
STRIDE = 2.4  # and where the packets say that it is not
BEFORE, AFTER = 0.7, 1.2  # seconds around a spike that get close looks: the old slide at rest, then the new one
BUSY = 4.0  # seconds of close looks after a change that the packets did not announce
SHORT_RUN = 2.6  # seconds; a slide shown for three cannot hide between key frames this close
BRIEF = 0.15  # seconds; a frame that nothing refers to and that is shown for less than this is not decoded
BRIEF_GROUP = 0.28  # nor are the B-frames between two others that lie closer than this, if nothing else needs them
GROWTH = 1.5  # what new ink costs in a spike and what it adds to the next key frame agree within this factor
QUIET_STRETCH = 26.0  # seconds between looks at most, which is less than a webcam tile is remembered for
SAME_SIZE, LIKE_SIZE = 0.01, 0.05  # shares by which one slide's key frames differ in bytes: captured, and filmed

Shown = tuple[VideoFrame, float, float]
"""A frame, its time, and how long it stays."""


class Scanner:
    """Yields a recording's looks in order of time."""

    def __init__(self, video: Video, unheeded: Callable[[], Cells | None]) -> None:
        self._video = video
        self._unheeded = unheeded
        self._busy_until = -np.inf
        self._last: Look | None = None
        self._run: Run | None = None  # the latest that was looked into or passed over

    def looks(self) -> Iterator[Look]:
        """Read the recording once, from start to end."""
        for look in self._scan():
            if self._last is None or look.time > self._last.time:
                self._last = look
                yield look
        if self._last is None:
            raise MediaError("no frame of the video can be decoded" if self._run else "the video has no frames")

    def _scan(self) -> Iterator[Look]:
        """Gather runs into a stretch for as long as their packets give no reason to look at a key frame."""
        stretch: list[Run] = []
        opening = None
        for run in runs_of(self._video, STEP):
            if not (opening and _may_wait(stretch, run)):
                closing = self._look_at_key(run, opening)
                yield from self._look_over(stretch, opening, closing, ends=closing is not None)
                stretch, opening = [], closing
            stretch.append(run)
        yield from self._look_over(stretch, opening, None, ends=True)

    def _look_over(self, runs: list[Run], opening: Look | None, closing: Look | None, ends: bool) -> Iterator[Look]:
        """Halve a stretch until its ends agree. Unless it ``ends``, the decoder must go on from it into the next."""
        if len(runs) == 1:
            yield from self._look_into(runs[0], opening, closing, ends)
        elif runs and opening and closing and self._news(opening, closing) is News.NONE:
            yield self._opened(opening, runs[0])
            self._run = runs[-1]
        elif runs:
            middle = self._look_at_key(runs[half := len(runs) // 2], opening)
            yield from self._look_over(runs[:half], opening, middle, middle is not None)
            yield from self._look_over(runs[half:], middle, closing, ends)

    def _look_at_key(self, run: Run, like: Look | None) -> Look | None:
        """Return None where the packet is no picture by itself, as in a stream that refreshes column by column."""
        decoder, packet, time = self._video.key_decoder, run.packets[0], float(run.times[0])
        if not packet.is_keyframe:
            return None
        frames = _decode(decoder, packet) + _decode(decoder, None)
        decoder.flush_buffers()
        if not frames or frames[0].is_corrupt:
            return None
        like = like or self._last
        return Look(shrink(frames[0], like.picture if like else None), frames[0], time, time, packet.size)

    def _opened(self, opening: Look, run: Run) -> Look:
        """Go on to a run, and time the look at its key frame."""
        onset, self._run = self._onset(self._run, opening.time) if self._run else opening.time, run
        return replace(opening, onset=onset, held=run.holds[0])

    def _look_into(self, run: Run, opening: Look | None, closing: Look | None, ends: bool) -> Iterator[Look]:
        if opening:
            yield self._opened(opening, run)
            if closing and (len(run.packets) == 1 or self._is_plain(run, opening, closing)):
                return
        self._run, sparing = run, run.telling and opening is not None
        last_spike = run.times[run.spikes].max(initial=run.times[0] - AFTER)
        for look in self._sample(run, self._frames(run, opening is not None, ends)):
            yield look
            rested = look.time + look.held >= last_spike + AFTER - STEP
            if sparing and closing and rested and self._news(look, closing) is News.NONE:
                return

    def _sample(self, run: Run, frames: Iterator[Shown]) -> Iterator[Look]:
        """Look at a run in strides, or step by step where a packet or a stride shows a change."""
        marks = np.append(run.times[run.spikes], run.end)  # the next key frame may itself be a change
        passed: list[Shown] = []
        for frame, time, held in frames:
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
            at_once = len(run.spikes) and np.ptp(run.times[run.spikes]) < STEP  # the later ones only sharpen it
            return bool(run.telling and at_once and growth / GROWTH <= run.excess <= GROWTH * growth)
        return found is News.NONE and (length <= SHORT_RUN or (run.telling and not run.may_flash))

    def _news(self, first: Look, second: Look) -> News:
        unheeded = self._unheeded()
        return news(first, second, np.zeros_like(first.picture.marked) if unheeded is None else unheeded)

    def _frames(self, run: Run, fresh: bool, ends: bool) -> Iterator[Shown]:
        """Decode a run, from its own key frame if it is ``fresh``."""
        decoder = self._video.decoder
        if fresh:
            decoder.flush_buffers()
        holds = dict(zip(run.times.tolist(), run.holds.tolist(), strict=True))
        # Frames go by the group or not at all, since a B-frame may refer to another.
        grouped = self._video.spare_frames and (self._video.spare_frames + 1) * run.holds.max() < BRIEF_GROUP
        if ends and run.stirring < len(run.packets):
            last = float(run.times[: run.stirring].max())
            holds[last] = run.end - last
        for packet in [*run.packets[: run.stirring], None] if ends else run.packets:
            brief = packet is not None and holds[self._video.seconds(packet.pts)] < BRIEF
            decoder.skip_frame = "BIDIR" if grouped else "NONREF" if brief else "DEFAULT"
            for frame in _decode(decoder, packet):
                time = self._video.seconds(frame.pts)
                yield frame, time, holds.get(time, 0.0)


def _may_wait(stretch: list[Run], run: Run) -> bool:
    """Say whether a run's key frame needs no look, provided that the next one shows nothing new."""
    if not run.packets[0].is_keyframe or sum(each.sizes.sum() for each in (*stretch, run)) > MAX_BYTES:
        return False
    length, growth = run.end - stretch[0].times[0], abs(run.sizes[0] / stretch[-1].sizes[0] - 1)
    if length <= SHORT_RUN:
        return bool(growth <= LIKE_SIZE)
    quiet = (
        each.unruffled and (each.telling or (each.roomy and each.end - each.times[0] <= SHORT_RUN))
        for each in (*stretch, run)
    )
    return bool(length <= QUIET_STRETCH and growth <= SAME_SIZE and all(quiet))


def _decode(decoder: VideoCodecContext, packet: "Packet | None") -> list[VideoFrame]:
    """Decode a packet, or drain the decoder. A damaged packet is passed over, as a player would."""
    try:
        return decoder.decode(packet)
    except av.InvalidDataError:
        return []
