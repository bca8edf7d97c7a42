"""The captions inside a recording: MP4's timed text, and the SRT, WebVTT and ASS tracks of Matroska and WebM."""

import re
from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from pipeline_lib.errors import MediaError
from pipeline_lib.media.captions import Caption, cues_of, plain_lines
from pipeline_lib.media.container import open_container, origin, packets_of
from pipeline_lib.media.limits import MAX_CAPTION_BYTES, MEBIBYTE
from pipeline_lib.records import Cue

_TEXT_CODECS = frozenset({"mov_text", "subrip", "srt", "webvtt", "ass", "ssa", "text"})
_NOT_THE_TALK = Disposition.forced | Disposition.comment | Disposition.descriptions | Disposition.metadata
"""A forced track holds only the foreign lines, and the others hold remarks on the talk."""
_FIELDS_BEFORE_TEXT = 8  # FFmpeg decodes every text track to the events of ASS
_ESCAPE = re.compile(r"\\([{}])|\{[^{}]*\}|\\[hn]|\u2060")


def read_caption_track(path: Path) -> tuple[Cue, ...]:
    """Return what the best text track says, or nothing if there is none. Raises `MediaError` if it is damaged."""
    with open_container(path) as container:
        spoken = {track.language for track in container.streams.audio[:1]} - {None, "und"}
        tracks = [track for track in container.streams.subtitles if _holds_the_talk(track)]
        tracks.sort(key=lambda track: (track.language not in spoken, not track.disposition & Disposition.default))
        ranked = [track.index for track in tracks]
    for index in ranked:
        with open_container(path) as container:
            if cues := cues_of(_captions(container, index)):
                return cues
    return ()


def _holds_the_talk(track: SubtitleStream) -> bool:
    is_text = bool(track.codec_context) and track.codec_context.name in _TEXT_CODECS
    return is_text and not track.disposition & _NOT_THE_TALK


def _captions(container: InputContainer, index: int) -> Iterator[Caption]:
    track = next(track for track in container.streams.subtitles if track.index == index)
    tick, zero, size = float(track.time_base or 0), origin(container), 0
    for packet in packets_of(container, index):
        if (size := size + packet.size) > MAX_CAPTION_BYTES:
            raise MediaError(f"the caption track passes the limit of {MAX_CAPTION_BYTES // MEBIBYTE} MiB")
        start = max((packet.pts or 0) * tick - zero, 0)
        try:
            events = [part.ass for part in track.decode(packet) if isinstance(part, AssSubtitle)]
        except av.FFmpegError as error:
            raise MediaError(f"the caption track is damaged at {start:.0f} s ({error.strerror})") from error
        if lines := plain_lines(map(_text, events)):
            yield Caption(round(start, 3), round(start + (packet.duration or 0) * tick, 3), lines)


def _text(event: bytes) -> str:
    text = event.decode(errors="replace").split(",", _FIELDS_BEFORE_TEXT)[-1]
    return _ESCAPE.sub(lambda found: found[1] or (" " if found[0].startswith("\\") else ""), text)
