"""Takes an Office file through a safe copy and LibreOffice to its pages."""

from collections.abc import Iterator
from pathlib import Path

from pipeline_lib.errors import MediaError
from pipeline_lib.media.limits import MAX_DOCUMENT_BYTES, check_pages, check_size
from pipeline_lib.media.office.binary import write_unlinked
from pipeline_lib.media.office.formats import Format, identify
from pipeline_lib.media.office.isolation import write_isolated
from pipeline_lib.media.office.libreoffice import start_libreoffice
from pipeline_lib.media.office.package import open_package
from pipeline_lib.media.office.slides import shown_slides
from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.records import Page


def read_office(path: Path) -> Iterator[Page]:
    """Yield a document's pages, or the slides that a deck shows under the numbers that its author sees."""
    check_size(path, MAX_DOCUMENT_BYTES)
    kind = identify(path)
    shown = _shown(path, kind)
    with start_libreoffice() as libreoffice:
        if kind is Format.PPT:  # as ODP, its hidden slides can be told
            original = libreoffice.folder / "original.ppt"
            write_unlinked(path, original)
            path, kind = libreoffice.convert(original, kind, "odp"), Format.ODP
            shown = _shown(path, kind)
        copy = libreoffice.folder / f"document.{kind.name.lower()}"
        write_isolated(path, copy)
        yield from read_pdf(libreoffice.convert(copy, kind, "pdf"), shown)


def _shown(path: Path, kind: Format) -> list[bool] | None:
    if kind not in (Format.PPTX, Format.ODP):
        return None
    with open_package(path) as package:
        shown = shown_slides(package, kind)
    if not shown:
        raise MediaError("the deck has no slides")
    check_pages(len(shown))
    return shown
