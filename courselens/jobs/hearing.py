"""What is said in a recording, for `ingest` and `analyze` alike. A damaged track is a fault, and fails no file."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from courselens.workers.blame import blame
from courselens.workers.link import Failed, Link
from pipeline_lib.errors import MediaError
from pipeline_lib.formats import Medium
from pipeline_lib.records import Cue, Kind, Region

LECTURE_SECONDS = 1800.0
"""Stands in for what is left of a recording whose length is not known."""

Heard = tuple[Sequence[Cue], str | None]
"""Cues, and why there are no more."""
Shown = tuple[float | None, float | None, Sequence[Region]]
"""A page's start, end and regions."""


def own_captions(path: Path, medium: Medium) -> Heard:
    """Read a caption file, or a recording's caption track. Raises `MediaError` if the file itself is unreadable."""
    if medium is Medium.CAPTIONS:
        from pipeline_lib.media.captions import read_cues

        return read_cues(path), None
    from pipeline_lib.media.caption_tracks import read_caption_track
    from pipeline_lib.media.container import open_container

    with open_container(path):
        try:
            return read_caption_track(path), None
        except MediaError as error:
            return (), fault_in(error)


def transcript(path: Path, pages: Iterable[Shown], model: str, cache: Path, link: Link) -> Heard:
    """Transcribe a recording, with the words on its pages as hints. Raises `ModelUnavailable`."""
    from pipeline_lib.text.speech import speech_model, transcribe

    hints = [
        Cue(start, end, "\n".join(region.text for region in regions if region.kind is not Kind.FURNITURE))
        for start, end, regions in pages
        if start is not None and end is not None
    ]
    length = max((hint.end for hint in hints), default=0.0)

    def advance(seconds: float) -> None:
        link.advance(seconds / max(length or seconds + LECTURE_SECONDS, seconds))

    try:
        return transcribe(path, partial(speech_model, model, cache), hints, link.threads, advance=advance), None
    except MediaError as error:
        return (), fault_in(error)


def fault_in(error: MediaError) -> str:
    """Return what is wrong with a track. An error that is not the file's fault is raised, and so is never stored."""
    if isinstance(outcome := blame(error), Failed) and outcome.lasting:
        return str(error)
    raise error
