"""Joining caption files to their recordings by name, within a course."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from courselens.library.catalogue import Entry
from courselens.sources.patterns import comparable
from pipeline_lib.formats import Medium, medium_of

# A language (en, deu, de-DE, zh-Hans, es-419), or a word that players and recorders add.
_LANGUAGE = r"[a-z]{2,3}(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3})){0,2}"
_ROLE = "auto|captions|default|english|forced|orig|subs|subtitles|transcript"
_TAG = re.compile(rf"\.(?:{_LANGUAGE}|{_ROLE})$|[-_ ](?:[a-z]{{2}}(?:-[a-z]{{2}})?|{_ROLE})$")


def attach_captions(entries: Mapping[str, Entry]) -> dict[str, Entry]:
    """Set `video` on each caption file that has one. Captions of a withheld recording are withheld with it."""
    videos: dict[tuple[str, str], list[Entry]] = {}
    captions = []
    for path in sorted(entries, key=lambda path: (medium_of(path) is Medium.AUDIO, path)):  # a video comes first
        entry, medium = entries[path], medium_of(path)
        if medium in (Medium.VIDEO, Medium.AUDIO):
            name = _name(path)
            for spelling in (name, posixpath.splitext(name)[0]):
                videos.setdefault((entry.course, spelling), []).append(entry)
        elif medium is Medium.CAPTIONS:
            captions.append(entry)
    pairs = [(entry, _recording(entry, videos)) for entry in captions]
    served = {video.path for entry, video in pairs if video and _folder(video) == _folder(entry)}
    attached = dict(entries)
    for entry, video in pairs:
        if video and video.path in served and _folder(video) != _folder(entry):
            video = None  # week-2/lecture.vtt is not a second set of captions for week-1/lecture.mp4
        withheld = entry.withheld or (video.withheld if video else None)
        attached[entry.path] = replace(entry, video=video.path if video else None, withheld=withheld)
    return attached


def _recording(captions: Entry, videos: Mapping[tuple[str, str], list[Entry]]) -> Entry | None:
    """Prefer a recording in the captions' folder, then the nearest of the course, unless two folders are as near."""
    named = [videos.get((captions.course, stem), []) for stem in _stems(captions.path)]
    folder = _folder(captions)
    beside = [[video for video in found if _folder(video) == folder] for found in named]
    for found in (*beside, *named):
        if found:
            nearness = [len(posixpath.commonpath((folder, video.path))) for video in found]
            nearest = [video for video, near in zip(found, nearness, strict=True) if near == max(nearness)]
            return nearest[0] if len({_folder(video) for video in nearest}) == 1 else None
    return None


def _stems(path: str) -> Iterator[str]:
    """Yield a file's name without its ending, then without one tag after another."""
    stem = posixpath.splitext(_name(path))[0]
    yield stem
    while tag := _TAG.search(stem):
        stem = stem[: tag.start()]
        yield stem


def _folder(entry: Entry) -> str:
    return posixpath.dirname(entry.path)


def _name(path: str) -> str:
    return comparable(posixpath.basename(path))
