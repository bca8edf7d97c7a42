"""Times search by picture in an index of a million regions, and measures the memory that serves it.

    python -m benchmarks.pictures_scale --library LIBRARY --folder FOLDER [--fill 1000000]

FOLDER is filled by a run of its own. The corpus's pages are joined by made-up ones, each spliced from three real pages
with some atoms swapped for their neighbours and a quarter of the residuals' signs flipped. So words are about as
unevenly common as in a real archive. Their keypoints lie at random, so they are no copies.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
import psutil

from benchmarks.pictures_archive import sheets
from benchmarks.pictures_queries import simulated
from index.pictures import Codebook, PageCodes, PictureIndex, describe_photo, update
from index.pictures.pages import POINT, encode_page
from index.pictures.segments import MOST_PAGES
from index.records import Document, Scope

SWAPPED, NEIGHBOURS = 0.4, 12
"""The share of atoms that are swapped, each for one of its nearest."""
DECK_PAGES = 40
NIGHTS = (2000, 400, 80)
"""The pages of the last updates, which leave small segments beside the full ones."""

Indexed = tuple[Document, PageCodes]


def made_up(real: Sequence[Indexed], codebook: Codebook, numbers: range) -> Iterator[Indexed]:
    rng = np.random.default_rng(numbers.start)
    nearest = np.argsort(-codebook.atoms @ codebook.atoms.transpose(0, 2, 1), axis=2)[..., : NEIGHBOURS + 1]
    luck = np.frombuffer(bytearray(rng.bytes(POINT.itemsize << 18)), POINT)
    luck["atoms"] = (luck["atoms"] % NEIGHBOURS + 1) * (rng.random(luck["atoms"].shape) < SWAPPED)
    luck["residuals"] &= np.roll(luck["residuals"], 1, axis=0)
    thirds = [
        [codes.points[codes.places()[:, 1] // 0.334 == third].tobytes() for third in range(3)] for _, codes in real
    ]
    for number in numbers:
        sources = rng.integers(len(real), size=3)
        points = np.frombuffer(bytearray().join(thirds[source][third] for third, source in enumerate(sources)), POINT)
        chance = luck[rng.integers(len(luck) - len(points)) :][: len(points)]
        points["atoms"] = nearest[[[0], [1]], points["atoms"], chance["atoms"]]
        points["residuals"] ^= chance["residuals"]
        points["place"] = chance["place"]
        document, codes = real[sources[0]]
        deck, page = divmod(number, DECK_PAGES)
        yield replace(document, content=f"{deck:064x}.pdf", page=page + 1), replace(codes, points=points)


def fill(folder: Path, library: str, codebook: Codebook, regions: int) -> None:
    """Add the real pages and then the made-up ones, from where an earlier run was stopped."""
    real = [(sheet.document, encode_page(*sheet.edges(), codebook)) for sheet in sheets(library)]
    total = round(regions / np.mean([len(document.passages) for document, _ in real]))
    nights = total - np.cumsum(NIGHTS[::-1])[::-1]
    folder.mkdir(parents=True, exist_ok=True)
    for end in (*range(MOST_PAGES, nights[0], MOST_PAGES), *nights, total):
        if (start := sum(PictureIndex(folder).counts().values())) < end:
            pages = chain(real[start:end], made_up(real, codebook, range(max(start, len(real)), end)))
            update(folder, remove=[], add=pages)


def measure(folder: Path, library: str, codebook: Codebook, count: int) -> None:
    queries = list(simulated(list(sheets(library)), count))
    index = PictureIndex(folder)
    everything = frozenset(index.counts())
    times: dict[str, list[float]] = {}
    right: dict[str, list[bool]] = {}
    for query in queries:
        photo, (content, page) = describe_photo(query.picture, codebook), query.sheet.key
        for name, scope in ((query.kind, everything), ("not in the archive", everything - {content})):
            index.like(content, page, query.number, Scope(scope), 10)  # as a server does, keep the scope's masks
            list(photo.views())
            began = time.process_time()
            found = index.search(photo, Scope(scope), 10)
            times.setdefault(name, []).append(time.process_time() - began)
            right.setdefault(name, []).append(query.is_answered_by(found) if scope is everything else not found)
        began = time.process_time()
        index.like(content, page, query.number, Scope(everything), 10)
        times.setdefault("more like this", []).append(time.process_time() - began)
    print("| Query | Count | Right | Median ms | 95th percentile ms |\n|---|---|---|---|---|")
    for name, seconds in times.items():
        median, high = np.percentile(seconds, (50, 95)) * 1000
        share = f"{np.mean(right[name]):.3f}" if name in right else ""
        print(f"| {name} | {len(seconds)} | {share} | {median:.0f} | {high:.0f} |")
    segments = index.histograms.segments
    pages, slots = (sum(len(getattr(segment, table)) for segment in segments) for table in ("pages", "regions"))
    resident = sum(each.rss for each in psutil.Process().memory_maps() if each.path.startswith(str(folder.resolve())))
    mapped, stored = (sum(path.stat().st_size for path in folder.glob(names)) for names in ("*.npy", "*"))
    print(f"\n{slots - pages:,} regions on {pages:,} pages in {len(segments)} segments")
    print(f"{resident / 1e6:.0f} MB resident, of {mapped / 1e6:.0f} MB mapped and {stored / 1e6:.0f} MB on the disk")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--library", required=True)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--fill", type=int, metavar="REGIONS", help="build the index, and measure nothing")
    parser.add_argument("--queries", type=int, default=120)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    if not options.fill:
        measure(options.folder, options.library, Codebook.shipped(), options.queries)
    else:
        fill(options.folder, options.library, Codebook.shipped(), options.fill)


if __name__ == "__main__":
    main()
