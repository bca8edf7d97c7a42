"""Opens a recording, and hands out its packets and frames on the player's clock."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from pipeline_lib.errors import MediaError
from pipeline_lib.media.container import all_packets, open_container, origin

Packet: TypeAlias = "av.Packet[VideoStream]"

MAX_FRAME_PIXELS = 8192 * 8192
# x264 writes its settings into its first packet. With one reference, as in the presets that live recorders use, a
# P-frame refers only to the one before it.
_X264, _HEADER_BYTES = re.compile(rb"x264 - core .* ref=(\d+) .* interlaced=0 .* bframes=(\d+) "), 2048


class Video:
    """One pass over a recording's picture track."""

    def __init__(self, container: InputContainer, stream: VideoStream, spare: VideoStream) -> None:
        self._container = container
        self._stream = stream
        self._origin = origin(container)
        self._tick = float(stream.time_base or 0)
        self.decoder = stream.codec_context
        self.key_decoder = spare.codec_context
        """A second decoder, which can look ahead at a key frame without disturbing the first."""
        self.pixel_aspect = float(stream.sample_aspect_ratio or 1)
        self.end = 0.0
        """Where the packets read so far end, in any track. A player shows the last frame until then."""
        self.spare_frames = 0
        """How many B-frames may come in a row, if the encoder says that no other frame refers to them."""
        for decoder in (self.decoder, self.key_decoder):
            decoder.thread_count = 1  # frame threads cost more CPU in all, and files are read side by side anyway
            decoder.options = {"max_pixels": str(MAX_FRAME_PIXELS)}

    def seconds(self, timestamp: int | None) -> float:
        """Return a packet's or a frame's timestamp on the player's clock."""
        return (timestamp or 0) * self._tick - self._origin

    def packets(self) -> Iterator[Packet]:
        """Yield the picture's packets in decoding order. It never seeks, so a file needs no index or length."""
        for packet, end in all_packets(self._container):
            self.end = end
            if packet.pts is None:
                packet.pts = packet.dts
            if packet.pts is not None and packet.stream_index == self._stream.index:
                if packet.is_keyframe and (stated := _X264.search(bytes(memoryview(packet)[:_HEADER_BYTES]))):
                    self.spare_frames = int(stated[2]) if stated[1] == b"1" else 0
                yield packet


@contextmanager
def open_video(path: Path) -> Iterator[Video | None]:
    """Open a recording, or give None for one that has only sound. FFmpeg's errors become `MediaError`."""
    with open_container(path, "a video") as container:
        tracks = [t for t in container.streams.video if not t.disposition & av.stream.Disposition.attached_pic]
        if not tracks:
            if not container.streams.audio:
                raise MediaError("the file has neither picture nor sound")
            yield None
            return
        if not (tracks := [track for track in tracks if track.codec_context]):
            raise MediaError("the video's codec is not one that FFmpeg can decode")
        track = max(tracks, key=lambda track: track.width * track.height)
        if track.width * track.height > MAX_FRAME_PIXELS:
            raise MediaError(f"frames of {track.width}x{track.height} pass the limit of {MAX_FRAME_PIXELS:,} pixels")
        with open_container(path, "a video") as again:
            yield Video(container, track, next(other for other in again.streams.video if other.index == track.index))
