"""Times searches from the question to the hits, in a made-up library of a million regions, and measures their memory.

    python -m benchmarks.scale LIBRARY [--regions N] [--queries N] [--build-only] [--stored]

LIBRARY is filled first, which can be interrupted and resumed. Times are CPU milliseconds on one core, and include
embedding the query. The peer is the usual way to search by meaning alone: FAISS's exact index of one vector a region.
"""

import argparse
import multiprocessing
import random
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.processes import COURSELENS, run
from courselens.finding import Filters, Question, Searcher
from courselens.settings import Settings, load_settings

STUDENT_COURSES = 6


@dataclass(frozen=True)
class Student:
    courses: frozenset[str]

    def may_see(self, entry):
        return entry.course in self.courses


def questions(settings: Settings, regions: int, count: int) -> tuple[list[str], list[str], list[bytes]]:
    """Return queries of one to four words, whole sentences, and photos of the planted slides."""
    from benchmarks.pictures_photos import photo_of
    from benchmarks.scale_files import FILE_REGIONS, PLANTED, MadeUp
    from pipeline_lib.raster import decode, encode

    made, chance = MadeUp(settings), random.Random(0)
    pages = [chance.choice(made.texts(chance.randrange(regions // FILE_REGIONS))) for _ in range(count)]
    short = [" ".join(chance.choice(page[:4]).split()[: chance.randint(1, 4)]) for page in pages]
    rng, slides = np.random.default_rng(0), [jpeg for jpeg, _ in made.slides[:PLANTED]]
    return short, [page[2] for page in pages[: count // 3]], [encode(photo_of(decode(s), rng)) for s in slides * 2]


def timed(ask: Callable[[object], bool], items: Iterable[object]) -> tuple[float, float, float]:
    """Return the median and the 95th percentile in milliseconds, and the share that found what it should."""
    seconds, found = [], []
    for item in items:
        began = time.process_time()
        found.append(ask(item))
        seconds.append(time.process_time() - began)
    return *(1000 * np.percentile(seconds, (50, 95))), float(np.mean(found))


def serve(settings: Settings, short: list[str], sentences: list[str], photos: list[bytes]) -> tuple[dict, dict]:
    """Answer as a server does, in a process that does nothing else."""
    from courselens.finding.photos import grey_picture
    from index.pictures import describe_photo

    searcher = Searcher(settings)
    searcher.edition().prepare()
    courses = [course.name for course in searcher.view().courses()]
    chance, taken = random.Random(0), min(STUDENT_COURSES, len(courses))

    def by_text(**filters):
        return lambda text: bool(searcher.view().search(Question(text, filters=Filters(**filters))).hits)

    def as_a_student(text):
        return bool(searcher.view(Student(frozenset(chance.sample(courses, taken)))).search(Question(text)).hits)

    def by_image(case):
        number, photo = case
        with (
            mock.patch("courselens.finding.photos.grey_picture", lambda image: image),
            mock.patch("index.pictures.describe_photo", lambda *_: photo),
        ):
            hits = searcher.view().search(Question(image=b"described already")).hits
        return [hit.page for hit in hits[:1]] == [number % (len(photos) // 2) + 1]

    def described(wholly):
        """A photo that finds nothing as it lies is described again as if turned, which `wholly` does beforehand."""
        for number, jpeg in enumerate(photos):
            photo = describe_photo(grey_picture(jpeg), searcher.edition().codebook)
            if wholly:
                list(photo.views())
            yield number, photo

    rows = {
        "1 to 4 words": timed(by_text(), short),
        "A sentence of 14 words": timed(by_text(), sentences),
        f"1 to 4 words, each time as a new student of {taken} courses": timed(as_a_student, short[::3]),
        "1 to 4 words, in one course": timed(by_text(courses=(courses[0],)), short[::3]),
        "1 to 4 words, figures only": timed(by_text(kind="figure"), short[::3]),
        "A photo, once it is described": timed(by_image, described(wholly=True)),
        "The same, with any describing of it as if turned": timed(by_image, described(wholly=False)),
    }
    status = dict(
        line.split(":") for line in Path("/proc/self/status").read_text().splitlines() if line.count(":") == 1
    )
    return rows, {name: int(status[name].split()[0]) * 1024 / 1e9 for name in ("VmHWM", "RssAnon")}


def exact_search(regions: int, width: int = 384) -> tuple[float, float, float]:
    import faiss

    index, block = (
        faiss.IndexFlatIP(width),
        np.random.default_rng(0).standard_normal((regions // 10, width), np.float32),
    )
    for _ in range(10):
        index.add(block)
    return timed(lambda vector: bool(index.search(vector[None], 10)[1].size), block[:10])


def main() -> None:
    from benchmarks.scale_library import build

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library")
    parser.add_argument("--regions", type=int, default=1_000_000)
    parser.add_argument("--queries", type=int, default=300)
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--stored", action="store_true", help="store pages too, to serve or reindex the library")
    options = parser.parse_args()
    settings = load_settings(library=options.library)
    for regions in build(settings, options.regions, bare=not options.stored):
        print(f"{regions:,} regions after {time.process_time():.0f} CPU seconds", file=sys.stderr)
    if options.build_only:
        return
    asked = questions(settings, options.regions, options.queries)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as server:
        rows, memory = server.submit(serve, settings, *asked).result()
    peer = exact_search(options.regions)
    print("| Query | Median ms | 95th percentile | Against the peer's | Found |\n|---|---|---|---|---|")
    for name, (median, slow, found) in {**rows, "Peer: an exact search of the vectors": peer}.items():
        print(f"| {name} | {median:.1f} | {slow:.1f} | {slow / peer[1]:.2f} | {found:.2f} |")
    cold = min(run(*COURSELENS, "search", asked[0][0], "--library", options.library).cpu for _ in range(2))
    print(f"\nPeak memory {memory['VmHWM']:.2f} GB, of which {memory['RssAnon']:.2f} GB are not mapped files.")
    print(f"A search from the command line takes {cold:.2f} CPU seconds.")


if __name__ == "__main__":
    main()
