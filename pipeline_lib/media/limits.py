"""The limits on documents and images. All lie far above real teaching material, and are checked before the work."""

from pathlib import Path

from pipeline_lib.errors import MediaError
from pipeline_lib.formats import Medium

MEBIBYTE = 2**20

MAX_DOCUMENT_BYTES = 4096 * MEBIBYTE
"""A PDF or Office file. A deck with embedded films reaches about one gibibyte."""
MAX_IMAGE_BYTES = 1024 * MEBIBYTE
"""An uncompressed TIFF of a few dozen scanned pages fits."""
MAX_CAPTION_BYTES = 32 * MEBIBYTE
"""Ten hours of automatic captions with a time on every word take about five mebibytes."""
MAX_PAGES = 10_000
"""The thickest textbooks have about 3,000."""
MAX_PAGE_CHARACTERS = 200_000
"""In the text layer of one page. A broadsheet of small print has about 40,000."""
MAX_PIXELS = 120_000_000
"""A photo of 108 megapixels fits. At four bytes each and with one working copy, they take a gigabyte."""
MAX_UNPACKED_BYTES = 8192 * MEBIBYTE
"""All parts of a zipped Office file together."""
MAX_PARTS = 100_000
"""In a zipped Office file. A slide brings about five."""
MAX_MARKUP_BYTES = 256 * MEBIBYTE
"""The XML parts of a zipped Office file, which swell in memory. A deck of 1,000 slides has about 20 mebibytes."""

MAX_BYTES = {
    Medium.PDF: MAX_DOCUMENT_BYTES,
    Medium.OFFICE: MAX_DOCUMENT_BYTES,
    Medium.IMAGE: MAX_IMAGE_BYTES,
    Medium.CAPTIONS: MAX_CAPTION_BYTES,
}
"""A recording is limited by its length instead."""


def check_size(path: Path, limit: int) -> None:
    """Raise `MediaError` if the file is missing, unreadable, empty or longer than `limit` bytes."""
    try:
        with path.open("rb") as file:
            size = file.seek(0, 2)
    except OSError as error:
        raise MediaError(f"the file cannot be opened: {error.strerror}") from error
    if size == 0:
        raise MediaError("the file is empty")
    check_bytes(size, limit)


def check_bytes(size: int, limit: int | None) -> None:
    """Raise `MediaError` if a file of this size is over a limit."""
    if limit is not None and size > limit:
        raise MediaError(f"the file takes {size / MEBIBYTE:,.0f} MiB, over the limit of {limit // MEBIBYTE:,} MiB")


def check_pages(count: int) -> None:
    """Raise `MediaError` if a file has more pages than `MAX_PAGES`."""
    if count > MAX_PAGES:
        raise MediaError(f"the file has {count:,} pages, over the limit of {MAX_PAGES:,}")


def check_pixels(width: int, height: int) -> None:
    """Raise `MediaError` if a picture has more pixels than `MAX_PIXELS`."""
    if width * height > MAX_PIXELS:
        raise MediaError(f"a picture has {width:,} x {height:,} pixels, over the limit of {MAX_PIXELS:,}")
