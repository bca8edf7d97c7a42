"""The file that is being exported, with all that the formats ask of it. Everything comes through one `View`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import PurePosixPath
from urllib.parse import quote

from PIL import Image

from courselens.finding import File, PageView, View
from pipeline_lib.records import Cue, Line, Page, Region
from pipeline_lib.summary.chapters import Chapter

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Subject:
    view: View
    file: File
    link: Callable[[float], str] | None
    straighten: bool

    @property
    def name(self) -> str:
        return one_line(PurePosixPath(self.file.source).name)

    @cached_property
    def pages(self) -> list[PageView]:
        return self.view.pages(self.file.id)

    @property
    def segments(self) -> list[PageView]:
        return [page for page in self.pages if page.start is not None]

    @cached_property
    def captions(self) -> list[Cue]:
        return self.view.cues(self.file.id)

    @cached_property
    def chapters(self) -> list[Chapter]:
        return self.view.chapters(self.file.id)

    def stored(self) -> Iterator[tuple[Page, tuple[Line, ...], tuple[Region, ...]]]:
        """Yield the pages one at a time, so that only one picture is in memory."""
        for (page, lines), regions in zip(self.view.stored(self.file.id), self.view.regions(self.file.id), strict=True):
            yield page, lines, regions

    def address(self, seconds: float) -> str:
        """Return the link to a moment, with nothing in it that would end a link in any format."""
        plain = self.link(seconds) if self.link else f"{quote(self.name)}#t={int(seconds)}"
        return quote(plain, safe="%/:?#[]@!$&*+,;=")


def printable(text: str) -> str:
    """Put a space for each character that XML, a terminal or a reader of lines would act on. Tabs and rows stay."""
    return _UNPRINTABLE.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def size_of(jpeg: bytes) -> tuple[int, int]:
    """Return a picture's width and height, from its header."""
    with Image.open(BytesIO(jpeg)) as image:
        return image.size
