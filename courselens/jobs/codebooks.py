"""``train --codebook``: learn the picture search's codebook from a library's own pages. It needs no labels."""

import logging
from dataclasses import dataclass

from courselens.errors import UsageError
from courselens.jobs.archive_sample import draw_pages
from courselens.jobs.options import in_force
from courselens.jobs.weights import make_empty, write_folder
from courselens.library.models import CODEBOOK, stored_weights
from courselens.library.registry import Offer, live_name
from courselens.library.snapshot import Library
from courselens.settings import Location, Settings, local_path
from index.pictures import train_codebook
from pipeline_lib.raster import decode_grey

PAGES = 500
"""With more, the examples that training keeps are no more varied."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class CodebookReport:
    """Where the new model is, the one whose networks it keeps, and how many pages it learned from."""

    folder: str
    start: str
    pages: int


def learn_codebook(
    out: Location, *, pages: int | None = None, library: Location | None = None, settings: Settings | None = None
) -> CodebookReport:
    """Write the live model with a new codebook into the folder `out`, which must be new or empty."""
    if pages is not None and pages < 1:
        raise UsageError(f"the number of pages must be 1 or more, not {pages}")
    opened, folder = Library(in_force(settings, library)), local_path(out)
    manifest = opened.snapshot().manifest
    make_empty(folder)
    pictures = [sample.jpeg for sample in draw_pages(opened, pages or PAGES, manifest.live.number)]
    log.info("Learning a codebook from %d pages", len(pictures))
    try:
        codebook = train_codebook(map(decode_grey, pictures))
    except ValueError as error:
        raise UsageError(f"no codebook could be learned: {error}") from error
    weights, start = stored_weights(opened.store, manifest.live.models), live_name(manifest)
    origin = f"{start}, with a codebook learned from {len(pictures)} pages of the archive"
    write_folder(folder, Offer(weights | {CODEBOOK: codebook.to_bytes()}, folder.name, origin))
    return CodebookReport(str(folder), start, len(pictures))
