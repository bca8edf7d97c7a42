"""The pages of an ingested corpus, as the benchmarks of picture search use them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from benchmarks.environments import CACHE
from courselens.library import tables
from courselens.library.documents import documents
from courselens.library.results import Result
from courselens.library.snapshot import Library
from courselens.settings import load_settings
from index.analysis import words
from index.pictures.arrays import Floats
from index.pictures.describing import page_edges
from index.pictures.keypoints import Keypoints
from index.pictures.versions import CODES
from index.records import Document
from pipeline_lib.raster import Pixels, decode_grey

EDGES = CACHE / f"edges-{CODES}"


@dataclass(frozen=True, slots=True)
class Sheet:
    """A page, with the path of its file below the corpus."""

    source: str
    document: Document
    jpeg: bytes = field(repr=False)

    @property
    def key(self) -> tuple[str, int | None]:
        return self.document.content, self.document.page

    @property
    def words(self) -> list[str]:
        body = (passage for passage in self.document.passages if passage.kind != "furniture")
        return [word for passage in body for word in words(passage.text)]

    def grey(self) -> Pixels:
        return decode_grey(self.jpeg)

    def edges(self) -> tuple[Keypoints, Floats]:
        """Return its keypoints and their descriptors, which are kept on the disk for the next run."""
        path = EDGES / f"{hashlib.sha256(self.jpeg).hexdigest()}.npz"
        if not path.exists():
            found, descriptors = page_edges(self.grey())
            EDGES.mkdir(parents=True, exist_ok=True)
            points = np.c_[found.places, found.sizes, found.strengths]
            np.savez(path, found.extent, points, descriptors.astype(np.float16))
        with np.load(path) as stored:
            extent, points, descriptors = stored.values()
        keypoints = Keypoints(tuple(extent.tolist()), points[:, :2], points[:, 2], points[:, 3], np.empty(0, int), ())
        return keypoints, descriptors.astype(np.float32)


def sheets(location: str) -> Iterator[Sheet]:
    """Yield each page that a library indexes, in the order of their paths, except the camera frames of slides."""
    library = Library(load_settings(library=location))
    snapshot = library.snapshot()
    sources = {entry.content: entry.path for _, entry in snapshot.entries() if entry.content in snapshot.holdings}
    for content, source in sorted(sources.items(), key=lambda each: each[1]):
        if source.endswith("/0.jpg") or "/Frames/" in source:
            continue
        holding = snapshot.holdings[content]
        indexed = {each.page: each for each in documents(library.store, holding) if each.page is not None}
        for page in tables.load_pages(Result(library.store, content, holding.recipe)) if indexed else ():
            if page.number in indexed:
                yield Sheet(source, indexed[page.number], page.jpeg)
