"""Measures the vector index alone: recall@10 against exact search on unrounded floats, CPU time and memory.

    python -m benchmarks.vectors LIBRARY QUERIES FOLDER [--rows N]

The rows are blends of LIBRARY's real vectors: each made-up file follows a real one, shifted towards a subject of its
own, and each row towards another. QUERIES has a query on each line. The index is built in FOLDER, once.
The peer is FAISS's exact index of the same rows.
"""

import argparse
import statistics
import time
from pathlib import Path

import faiss
import numpy as np
import psutil

from courselens.finding import Searcher
from courselens.library.features import load_vectors
from courselens.settings import load_settings
from index.records import Scope
from index.vectors import VectorIndex, Vectors, update

TOP, ASKED = 10, 27
"""Recall is that of the first ten. A first page of hits asks the index for 27."""
FILE_ROWS, FILES_IN_COURSE = 250, 20
OF_FILE, OF_ROW = 0.6, 0.8
"""The weights of the two subjects that are blended in."""
SHARES = (1.0, 0.5, 0.1, 0.02, 0.005)
"""Of the courses that are permitted."""
FORMULA_EVERY = 20


def made_file(real, number):
    chance = np.random.default_rng(number)
    start = chance.integers(len(real))
    values = real[np.arange(start, start + FILE_ROWS) % len(real)] + OF_FILE * real[chance.integers(len(real))]
    values += OF_ROW * real[chance.integers(len(real), size=FILE_ROWS)]
    return values / np.linalg.norm(values, axis=1, keepdims=True)


def build(real, files, folder):
    rows = [(at + 1, 1, "text" if at % FORMULA_EVERY else "formula") for at in range(FILE_ROWS)]
    folder.mkdir(parents=True)
    began = time.process_time()
    paths = update(folder, remove=(), add=((str(n), Vectors.of(rows, made_file(real, n))) for n in range(files)))
    print(f"Built in {time.process_time() - began:.0f} s: {sum(p.stat().st_size for p in paths) / 1e6:.0f} MB of files")


def timed(search, queries):
    found, times = [], []
    for query in queries:
        began = time.process_time()
        found.append(search(query))
        times.append(1000 * (time.process_time() - began))
    return found, f"{statistics.median(times):.1f} | {np.percentile(times, 95):.1f}"


def measure(real, queries, folder, files):
    if not folder.exists():
        build(real, files, folder)
    courses = np.random.default_rng(0).permutation(files // FILES_IN_COURSE)
    permitted = {
        share: np.isin(np.arange(files) // FILES_IN_COURSE, courses[: round(share * len(courses)) or 1])
        for share in SHARES
    }
    cases = [*((share, None) for share in SHARES), (1.0, "formula")]
    before, index, answers = psutil.Process().memory_info().rss, VectorIndex(folder), []
    for share, kind in cases:
        scope = Scope(frozenset(map(str, np.flatnonzero(permitted[share]))), kind)
        answers.append(timed(lambda query, scope=scope: index.search(query, scope, ASKED)[:TOP], queries))
    print(f"Memory, with mapped pages: {(psutil.Process().memory_info().rss - before) / 1e6:.0f} MB")
    peer, scores = faiss.IndexFlatIP(real.shape[1]), np.empty((len(queries), files, FILE_ROWS), np.float32)
    for number in range(files):
        peer.add(values := made_file(real, number))
        scores[:, number] = queries @ values.T
    print("| Permitted | Recall@10 | Median ms | p95 ms |\n|---|---|---|---|")
    for (share, kind), (found, times) in zip(cases, answers, strict=True):
        recalls = []
        for hits, exact in zip(found, scores, strict=True):
            tenth = np.partition(exact[permitted[share], :: FORMULA_EVERY if kind else 1], -TOP, axis=None)[-TOP]
            recalls.append(sum(exact[int(hit.content), hit.page - 1] >= tenth for hit in hits) / TOP)
        print(f"| {kind or f'{share:.1%} of courses'} | {statistics.mean(recalls):.3f} | {times} |")
    _, times = timed(lambda query: peer.search(query[None], ASKED), queries[:20])
    print(f"| All, in FAISS's exact index of {peer.ntotal * peer.code_size / 1e6:.0f} MB | 1 | {times} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library")
    parser.add_argument("queries", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=1_150_000, help="a million regions and their pages by default")
    options = parser.parse_args()
    edition = Searcher(load_settings(library=options.library)).edition()
    stored = (load_vectors(edition.library.store, each) for _, each in sorted(edition.held.items()) if each.vectors)
    queries = np.stack([edition.embedder().query(line) for line in options.queries.read_text().splitlines()])
    real = Vectors.joined(list(stored)).values(slice(None))
    measure(real, queries[queries.any(axis=1)], options.folder, options.rows // FILE_ROWS)


if __name__ == "__main__":
    main()
