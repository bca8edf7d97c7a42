"""Times everything that a student can ask of a library, in Python and over HTTP, in CPU milliseconds on one core.

    python -m benchmarks.answers LIBRARY [--count N]

Queries, hits and files are drawn from the library, and none is asked twice, so no answer comes from a cache. The first
call of each sort loads code and models, and is not counted. The learner has opened 40 hits. Over HTTP, the time is the
server's own.
"""

import argparse
import random
import tempfile
import time
from dataclasses import replace

import httpx2
import numpy as np
import psutil

from benchmarks.pictures_photos import photo_of
from benchmarks.serving import server
from courselens.exports import FORMATS, export
from courselens.finding import Question, Searcher
from courselens.learners import Action, Personaliser
from courselens.server.site import LOCAL
from courselens.settings import load_settings
from pipeline_lib.models.runtime import limit_threads
from pipeline_lib.raster import decode, encode

EVENTS = 40
RARER = 8
"""Photos, exports and recommendations are asked for this many times less often."""


class Sample:
    """Inputs that no earlier call has had."""

    def __init__(self, view):
        self._view, self._chance = view, random.Random(0)
        self._files = [file for file in view.files() if file.pages > 1]

    def hits(self, count):
        found = []
        while len(found) < count:
            file = self._chance.choice(self._files)
            regions = self._chance.choice(self._view.pages(file.id)).regions
            worded = [hit for hit in regions if hit.kind != "furniture" and len(hit.text) > 8]
            found += self._chance.sample(worded, min(len(worded), 1))
        return found

    def texts(self, count):
        return [" ".join(hit.text.split()[: self._chance.randint(2, 4)]) for hit in self.hits(count)]

    def photos(self, count):
        pages = (decode(self._view.jpeg(hit.file, hit.page).read()) for hit in self.hits(count))
        return [encode(photo_of(page, np.random.default_rng(0))) for page in pages]

    def files(self, count, *, recordings=False):
        fitting = [file for file in self._files if not recordings or (file.media == "video" and file.cues)]
        return self._chance.sample(fitting, min(count, len(fitting)))


def features(view, personaliser, client, count):
    """Yield each feature's name, its inputs, its call in Python if it has one, and its request."""
    sample, few, get, learner = Sample(view), count // RARER + 1, client.get, LOCAL.learner

    def search(text):
        return get("/api/search", params={"q": text})

    yield "Text search", sample.texts(count), lambda text: view.search(Question(text)), search
    stubs = [text[:-2] for text in sample.texts(count)]
    yield "Suggestions", stubs, view.suggest, lambda text: get("/api/suggestions", params={"q": text})
    yield "Similar", sample.hits(count), lambda hit: view.similar(hit.id), lambda h: get(f"/api/hits/{h.id}/similar")
    yield (
        "Photo search",
        sample.photos(few),
        lambda jpeg: view.search(Question(image=jpeg)),
        lambda jpeg: client.post("/api/search/image", files={"image": jpeg}),
    )
    yield "A hit's thumbnail", sample.hits(count), None, lambda hit: get(f"/api/hits/{hit.id}/crop?size=560x280")
    yield "A page's picture", sample.hits(count), None, lambda h: get(f"/api/files/{h.file}/pages/{h.page}/image")
    yield "A file's cover", sample.files(few), None, lambda file: get(f"/api/files/{file.id}/cover")
    yield "A file's outline", sample.files(few), None, lambda file: get(f"/api/files/{file.id}")
    for name, format in FORMATS.items():
        files = sample.files(few, recordings="pages" not in format.needs)
        yield (
            f"Export as {name}, {np.mean([file.pages for file in files] or 0):.0f} pages",
            files,
            lambda file, name=name: export(view, file.id, name),
            lambda file, name=name: get(f"/api/files/{file.id}/exports/{name}"),
        )
    for hit in sample.hits(EVENTS):
        personaliser.record(view, learner, hit.id, Action.OPENED)

    def personal(text):
        return view.search(Question(text, rerank=personaliser.reranker(view, learner)))

    yield "Personalised search", sample.texts(count), personal, search

    def recommend(hit):
        personaliser.record(view, learner, hit.id, Action.OPENED)
        return personaliser.recommend(view, learner)

    def recommend_over_http(hit):
        client.post("/api/events", json={"hit": hit.id, "action": "saved"})
        return get("/api/recommendations")

    yield "An event, then recommendations", sample.hits(few), recommend, recommend_over_http


def cost(call, inputs, clock):
    if call is None or len(inputs) < 2:
        return ""
    call(inputs[0])
    began = clock()
    for each in inputs[1:]:
        call(each)
    return f"{1000 * (clock() - began) / (len(inputs) - 1):.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library")
    parser.add_argument("--count", type=int, default=60)
    options = parser.parse_args()
    limit_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        settings = replace(load_settings(library=options.library), learners_url=f"sqlite:///{folder}/learners.sqlite")
        searcher, personaliser = Searcher(settings), Personaliser(settings)
        searcher.edition().prepare()
        variables = {"COURSELENS_LEARNERS_URL": settings.learners_url, "COURSELENS_WORKERS": "1"}
        with server(options.library, **variables) as (address, pid):
            hooks, process = {"response": [httpx2.Response.raise_for_status]}, psutil.Process(pid)
            client = httpx2.Client(base_url=f"http://{address}", timeout=120, event_hooks=hooks, trust_env=False)
            print("| Mean CPU ms | Python | HTTP |\n|---|---|---|")
            for name, inputs, call, request in features(searcher.view(), personaliser, client, options.count):
                own, served = cost(call, inputs, time.process_time), cost(request, inputs, lambda: _cpu(process))
                print(f"| {name} | {own} | {served} |", flush=True)
            print(f"\nThe server then has {process.memory_info().rss / 1e9:.2f} GB in memory.")


def _cpu(process):
    return sum(process.cpu_times()[:2])


if __name__ == "__main__":
    main()
