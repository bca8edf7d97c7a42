"""Reads a file of the corpus as the product does."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pipeline_lib.errors import MediaError
from pipeline_lib.formats import medium_of
from pipeline_lib.records import Line, Page
from pipeline_lib.stages import PageReader, read_pages

PageSource = Callable[[Path], Iterable[tuple[Page, tuple[Line, ...]]]]
"""Gives each page of a file with its lines: the text layer, and the OCR of what that leaves unread."""


def read_with_lines(path: Path) -> Iterator[tuple[Page, tuple[Line, ...]]]:
    """The `PageSource` that reads the file itself."""
    medium = medium_of(path.name)
    if medium is None:
        raise MediaError(f"{path}: files of this type are not read")
    try:
        for reading in PageReader().read(read_pages(path, medium)):
            yield reading.page, reading.lines
    except MediaError as error:
        raise MediaError(f"{path}: {error}") from error
