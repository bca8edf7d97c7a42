"""A recording's segments and their text as the MPEG-7 catalog that Opencast's segmenter and text analyser write.

Opencast's parser wants an unprefixed root, ``criteria="temporal"``, a fraction on every time, and a box as four numbers
with single spaces between them. A segment's own time must come before its text.
"""

from typing import IO
from urllib.parse import quote
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from courselens.exports.subject import Subject, one_line, size_of
from pipeline_lib.records import Kind, Page, Region

_NAMESPACES = {"xmlns": "urn:mpeg:mpeg7:schema:2001", "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance"}


def write_mpeg7(subject: Subject, out: IO[bytes]) -> None:
    """Players expect segments with no gaps, so each lasts until the next, and the first starts with the recording."""
    root = Element("Mpeg7", _NAMESPACES)
    description = SubElement(root, "Description", {"xsi:type": "ContentEntityType"})
    video = SubElement(SubElement(description, "MultimediaContent", {"xsi:type": "VideoType"}), "Video", id="track-1")
    _nested(video, "MediaLocator", "MediaUri").text = quote(subject.name)
    cuts = [0.0, *(segment.start or 0.0 for segment in subject.segments[1:]), subject.segments[-1].end or 0.0]
    _time(video, 0, cuts[-1])
    segments = SubElement(video, "TemporalDecomposition", criteria="temporal", gap="false", overlap="false")
    for (page, _, regions), start, end in zip(subject.stored(), cuts, cuts[1:], strict=False):
        segment = SubElement(segments, "VideoSegment", id=f"segment-{page.number}")
        _time(segment, start, end)
        if worded := [region for region in regions if one_line(region.text) and region.kind is not Kind.FURNITURE]:
            texts = SubElement(segment, "SpatioTemporalDecomposition", gap="true", overlap="false")
            for number, region in enumerate(worded, 1):
                text = SubElement(texts, "VideoText", id=f"text-{page.number}-{number}", textType="scene")
                _text(text, page, region, max(region.start or start, start), end)
    indent(root)
    ElementTree(root).write(out, "UTF-8", xml_declaration=True)


def _text(text: Element, page: Page, region: Region, start: float, end: float) -> None:
    _time(SubElement(text, "SpatioTemporalLocator"), start, end)
    outline = _nested(text, "SpatioTemporalMask", "SubRegion", "ParameterTrajectory")
    _time(outline, start, end)
    box = SubElement(SubElement(outline, "InitialRegion"), "Box", dim="2 2")
    box.text = " ".join(str(round(side * n)) for side, n in zip(region.box, size_of(page.jpeg) * 2, strict=True))
    SubElement(text, "Text").text = one_line(region.text)


def _time(parent: Element, start: float, end: float) -> None:
    time, first, last = SubElement(parent, "MediaTime"), round(start * 1000), round(end * 1000)
    SubElement(time, "MediaRelTimePoint").text = "T{:02}:{:02}:{:02}:{}F1000".format(*_parts(first))
    SubElement(time, "MediaDuration").text = "PT{:02}H{:02}M{:02}S{}N1000F".format(*_parts(max(last - first, 0)))


def _parts(milliseconds: int) -> tuple[int, int, int, int]:
    seconds = milliseconds // 1000
    return seconds // 3600, seconds // 60 % 60, seconds % 60, milliseconds % 1000


def _nested(parent: Element, *tags: str) -> Element:
    for tag in tags:
        parent = SubElement(parent, tag)
    return parent
