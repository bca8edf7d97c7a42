"""Measures search by picture among all the pages of the corpus, beside plainer codings of the same descriptors.

    python -m benchmarks.pictures CORPUS --library LIBRARY [--queries N]

LIBRARY holds CORPUS, ingested. The queries are its real camera frames, and simulated photos and crops of its lectures.
Kendall's tau compares a coding's order of some of the lecture's pages with their order by unquantised descriptors.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import kendalltau

from benchmarks.pictures_archive import Sheet, sheets
from benchmarks.pictures_codings import SHIPPED, Coding, codings
from benchmarks.pictures_queries import Query, real_pairs, simulated
from index.pictures import Codebook, PictureIndex, describe, describe_photo, update
from index.pictures.arrays import Floats, Grey
from index.pictures.describing import MOST_POINTS, PIXELS
from index.pictures.descriptors import describe_edges
from index.pictures.histograms import FAINTEST_ASKED, pool
from index.pictures.keypoints import resized
from index.pictures.photos import emphasised
from index.records import Scope
from pipeline_lib.training.corpus.sources import author_of

RANKED = 16
"""Pages for each query's tau: its own, and others by the same author."""
LOWES_RATIO = 0.8
TIMED_PAGES = 30


class Asked:
    """A query, described once for all codings."""

    def __init__(self, query: Query, archive: Sequence[Sheet], codebook: Codebook) -> None:
        self.query, self.photo = query, describe_photo(query.picture, codebook)
        self.descriptors = describe_edges(self.photo.keypoints, self.photo.likeliest.axes)
        author = author_of(query.sheet.source)
        others = [each for each in archive if author_of(each.source) == author and each.key != query.sheet.key]
        ranked = [query.sheet, *others[:: max(len(others) // RANKED, 1)]][:RANKED]
        self.exact = {sheet.key: _exact_likeness(self.descriptors, sheet.edges()[1]) for sheet in ranked}


def _exact_likeness(asked: Floats, page: Floats) -> float:
    """Count the page's descriptors that pass Lowe's ratio test in the query, for the page's size."""
    if len(asked) < 2 or not len(page):
        return 0.0
    squares = np.partition(2 - 2 * page @ asked.T, 1, axis=1)
    return float((squares[:, 0] < LOWES_RATIO**2 * squares[:, 1]).sum() / np.sqrt(len(page)))


def histograms_alone(coding: Coding, index: PictureIndex, queries: Sequence[Asked]) -> str:
    scope, first, taus, seconds = Scope(frozenset(index.counts())), defaultdict(list), [], []
    for asked in queries:
        words = coding.ask(asked.descriptors).words(FAINTEST_ASKED)
        histogram, began = pool(emphasised(words, asked.descriptors, asked.photo.keypoints.sizes)), time.process_time()
        weighted = index.histograms.weigh(histogram)
        best = [(near.entry.content, near.entry.page) for near in index.histograms.nearest(weighted, scope, 1)]
        seconds.append(time.process_time() - began)
        first[asked.query.kind.partition(",")[0]].append(best == [asked.query.sheet.key])
        lecture = index.histograms.nearest(weighted, Scope({content for content, _ in asked.exact}), 1000)
        cosines = {(near.entry.content, near.entry.page): near.cosine for near in lecture}
        taus.append(kendalltau([cosines.get(key, 0) for key in asked.exact], list(asked.exact.values())).statistic)
    shares = " | ".join(f"{np.mean(each):.3f}" for each in first.values())
    return f"| {coding.name} | {shares} | {np.nanmean(taus):.2f} | {1000 * np.median(seconds):.1f} |"


def whole_search(index: PictureIndex, queries: Sequence[Asked]) -> None:
    everything, rows = frozenset(index.counts()), defaultdict(list)
    for asked in queries:
        query, began = asked.query, time.process_time()
        found = index.search(asked.photo, Scope(everything), 10)
        seconds = time.process_time() - began
        absent = index.search(asked.photo, Scope(everything - {query.sheet.key[0]}), 10)
        rows[query.kind].append((query.is_answered_by(found), not found, bool(absent), seconds))
    print("| Query | Count | Right | No hit | A hit without its file | Median ms |\n|---|---|---|---|---|---|")
    for kind, results in rows.items():
        *counts, seconds = np.array(results).T
        shares = " | ".join(f"{each.mean():.3f}" for each in counts)
        print(f"| {kind} | {len(results)} | {shares} | {1000 * np.median(seconds):.0f} |", flush=True)


def milliseconds(work: Callable[[Grey], object], pictures: Sequence[Grey]) -> float:
    began = time.process_time()
    for picture in pictures:
        work(picture)
    return 1000 * (time.process_time() - began) / len(pictures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--library", required=True)
    parser.add_argument("--queries", type=int, default=120, help="how many to simulate")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    archive, codebook, sift = list(sheets(options.library)), Codebook.shipped(), cv2.SIFT.create(MOST_POINTS)
    queries = [*real_pairs(options.corpus, archive), *simulated(archive, options.queries)]
    asked = [Asked(query, archive, codebook) for query in queries]
    for coding in codings(archive, codebook):
        with tempfile.TemporaryDirectory() as folder:
            update(Path(folder), remove=[], add=zip((each.document for each in archive), coding.stored, strict=True))
            index = PictureIndex(Path(folder))
            if coding.name == SHIPPED:
                whole_search(index, asked)
                print(
                    f"\n| Histograms of {len(archive):,} pages | Frames | Simulated photos | Crops | Tau | Median ms |"
                )
                print("|---|---|---|---|---|---|")
            print(histograms_alone(coding, index, asked), flush=True)
    pages = [sheet.grey() for sheet in archive[:: len(archive) // TIMED_PAGES]]
    ours = milliseconds(lambda page: describe(page, codebook), pages)
    peer = milliseconds(lambda page: sift.detectAndCompute(resized(page, (PIXELS / page.size) ** 0.5), None), pages)
    photo = milliseconds(lambda each: describe_photo(each, codebook), [query.picture for query in queries[::8]])
    print(f"\nDescribing a page: {ours:.0f} ms, and {peer:.0f} ms for OpenCV's SIFT. A photo: {photo:.0f} ms")


if __name__ == "__main__":
    main()
