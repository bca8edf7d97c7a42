"""Opens a file of sound or moving pictures, and nothing that it names. Holds the limits that all its tracks share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from pipeline_lib.errors import MediaError

MAX_HOURS = 48  # a whole conference left recording still fits
SHORTFALL = 2.0  # seconds by which a whole file's packets may end before the length that it states
BARE_SOUND = ("mp3", "aac", "wav", "w64", "flac", "aiff", "caf", "amr")
"""Formats that store sound without its times."""
# Containers that hold their own media. Playlists and scripts, which name other files, are not among them.
_CONTAINERS = ("mov", "matroska", "avi", "mpeg", "mpegts", "flv", "asf", "ogg", "mxf", *BARE_SOUND)
_STATE_THEIR_LENGTH = ("mov", "matroska", "flv", "asf", "flac")  # for the others FFmpeg may estimate it


@contextmanager
def open_container(path: Path, expected: str = "a recording") -> Iterator[InputContainer]:
    """Open a file. FFmpeg's errors, then or while it is open, become `MediaError`."""
    if not path.stat().st_size:
        raise MediaError("the file is empty")
    options = {"format_whitelist": ",".join(_CONTAINERS), "protocol_whitelist": "file"}
    try:
        with av.open(f"file:{path}", container_options=options, metadata_errors="replace") as container:
            check_length((container.duration or 0) / av.time_base)
            yield container
    except av.FFmpegError as error:
        raise MediaError(f"the file is damaged, truncated or not {expected} ({error.strerror})") from error


def origin(container: InputContainer) -> float:
    """Return the timestamp, in seconds, at which the player's clock shows zero."""
    return (container.start_time or 0) / av.time_base


def check_length(seconds: float) -> None:
    """Raise `MediaError` if a recording is longer than `MAX_HOURS`."""
    if seconds > MAX_HOURS * 3600:
        raise MediaError(f"the recording lasts {seconds / 3600:,.0f} hours, past the limit of {MAX_HOURS}")


def packets_of(container: InputContainer, track: int) -> Iterator["av.Packet[Any]"]:
    """Yield a track's packets."""
    return (packet for packet, _ in all_packets(container) if packet.stream_index == track)


def all_packets(container: InputContainer) -> Iterator[tuple["av.Packet[Any]", float]]:
    """Yield every track's packets without seeking, each with the time on the player's clock that they have reached.

    Raises `MediaError` if they go on for too long, or stop short of the length that the file states.
    """
    ticks = [float(stream.time_base or 0) for stream in container.streams]
    zero, end = origin(container), 0.0
    for packet in container.demux():
        if not packet.size:
            continue
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            end = max(end, (stamp + (packet.duration or 0)) * ticks[packet.stream_index] - zero)
            check_length(end)
        yield packet, end
    stated = (container.duration or 0) / av.time_base
    reached = end + max(zero, 0)  # some writers count the length from zero, others from the start
    if container.format.name.startswith(_STATE_THEIR_LENGTH) and reached < stated - SHORTFALL:
        raise MediaError(f"the recording is truncated: it should last {stated:.0f} s, but ends at {end:.0f} s")
