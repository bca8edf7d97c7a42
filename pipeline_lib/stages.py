"""The stages of extracting pictures: ``read_pages`` -> ``PageReader``. Pages pass one at a time."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from pipeline_lib.formats import Medium
from pipeline_lib.reading import PageReader, Reading
from pipeline_lib.records import Page

__all__ = ["PageReader", "Reading", "read_pages"]

# A reader is imported when it is needed: together their libraries take longer to load than a few slides to read.
_READERS = {
    Medium.PDF: ("media.pdf", "read_pdf"),
    Medium.OFFICE: ("media.office", "read_office"),
    Medium.IMAGE: ("media.image", "read_image"),
    Medium.VIDEO: ("summary.recording", "read_recording"),
}


def read_pages(path: Path, medium: Medium) -> Iterator[Page]:
    """Yield a file's pages in order. Raises `MediaError`, possibly after some pages, if the file cannot be read."""
    module, reader = _READERS[medium]
    pages: Iterator[Page] = getattr(import_module(f"pipeline_lib.{module}"), reader)(path)
    return pages
