"""The stages of extraction. Each result depends only on the stage's inputs, and pages pass one at a time.

``read_pages`` -> ``PageReader`` for pictures, and ``read_cues`` for captions.
"""

from collections.abc import Iterator
from pathlib import Path

from pipeline_lib.formats import Medium
from pipeline_lib.media.captions import read_cues
from pipeline_lib.media.image import read_image
from pipeline_lib.media.office import read_office
from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.reading import PageReader, Reading
from pipeline_lib.records import Page
from pipeline_lib.summary.recording import read_recording

__all__ = ["PageReader", "Reading", "read_cues", "read_pages"]

_READERS = {Medium.PDF: read_pdf, Medium.OFFICE: read_office, Medium.IMAGE: read_image, Medium.VIDEO: read_recording}


def read_pages(path: Path, medium: Medium) -> Iterator[Page]:
    """Yield a file's pages in order. Raises `MediaError`, possibly after some pages, if the file cannot be read."""
    return _READERS[medium](path)
