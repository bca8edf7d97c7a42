"""What personalisation gains on ambiguous queries and loses on plain ones, for simulated learners.

    python -m benchmarks.learners LIBRARY

The library needs several courses. Each learner studies two of them, and has strayed into others for a fifth of their
events. For an ambiguous word, the pages of their own courses that have it are relevant, apart from those that they
have used. A plain query is the text of a page of any course, and the pages that have it are relevant.
"""

import argparse
import math
import random
import re
import statistics
import tempfile
from collections import defaultdict
from contextlib import closing
from dataclasses import replace

from courselens.finding import Question, Searcher
from courselens.learners import Action, Personaliser
from courselens.learners.profile import places_of
from courselens.settings import load_settings
from courselens.sources.patterns import comparable

AMBIGUOUS = """kernel tree model class function table key index network memory state loop cell field wave policy value
string graph map node layer object method type set feature agent energy stream signal filter space process channel
structure error list line image source test power pattern sample level unit scale weight order""".split()  # noqa: SIM905
LEARNERS, EVENTS, STRAYING, QUERIES = 40, 15, 0.2, 8
TOP = 10
HISTORIES = {"Enrolments alone": (True, False), "Events alone": (False, True), "Both": (True, True)}


def ndcg(hits, relevant, used):
    fresh = [hit for hit in hits if used.isdisjoint(places_of(hit))][:TOP]
    gained = sum(1 / math.log2(at + 2) for at, hit in enumerate(fresh) if not relevant.isdisjoint(places_of(hit)))
    return min(gained / sum(1 / math.log2(at + 2) for at in range(min(len(relevant), TOP))), 1.0)


def read_pages(view):
    """Return each course's pages as ``(place, most salient region, words)``, with one of each set of twins."""
    courses, taken = defaultdict(list), set()
    for file in view.files():
        for page in view.pages(file.id):
            if (regions := [hit for hit in page.regions if hit.kind != "furniture"]) and (
                file.id,
                page.number,
            ) not in taken:
                taken |= places_of(regions[0])
                words = re.findall(r"\w+", " ".join(hit.text for hit in regions).lower())
                courses[file.course].append(((file.id, page.number), max(regions, key=lambda hit: hit.salience), words))
    return {name: pages for name, pages in sorted(courses.items()) if len(pages) >= 2 * EVENTS}


def queries(courses, own, used, chance):
    """Yield each query's sort, its text and its relevant pages."""
    every = [page for pages in courses.values() for page in pages]
    ambiguous = []
    for word in AMBIGUOUS:
        having = {place for place, _, words in every if word in words} - used
        relevant = having & {place for name in own for place, _, _ in courses[name]}
        if min(len(relevant), len(having - relevant)) >= 3:
            ambiguous.append(("ambiguous", word, relevant))
    yield from chance.sample(ambiguous, min(QUERIES, len(ambiguous)))
    for _, _, words in chance.sample([page for page in every if len(page[2]) >= 8 and page[0] not in used], QUERIES):
        text = " ".join(words[:5])
        yield "plain", text, {place for place, _, others in every if text in " ".join(others)} - used


def simulate(view, personaliser, seed):
    courses, scores = read_pages(view), defaultdict(list)
    for number in range(LEARNERS):
        chance = random.Random(f"{seed} {number}")
        own = chance.sample(list(courses), 2)
        visits = [
            chance.choice(courses[chance.choice(list(courses) if chance.random() < STRAYING else own)])
            for _ in range(EVENTS)
        ]
        actions = chance.choices((Action.OPENED, Action.WATCHED, Action.SAVED), (6, 3, 1), k=EVENTS)
        hooks = {"Not personalised": None}
        for history, (enrolled, active) in HISTORIES.items():
            learner = f"{history} {number}"
            personaliser.store.enrol([(learner, comparable(name)) for name in own if enrolled], (), replace=False)
            for (_, hit, _), action in zip(visits, actions, strict=True) if active else ():
                personaliser.record(view, learner, hit.id, action)
            hooks[history] = personaliser.reranker(view, learner)
        used = {place for place, _, _ in visits}
        for sort, text, relevant in queries(courses, own, used, chance):
            for history, hook in hooks.items():
                hits = view.search(Question(text, top=TOP + EVENTS, rerank=hook)).hits
                scores[history, sort].append(ndcg(hits, relevant, used))
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library")
    parser.add_argument("--seed", default="report", help="another gives other learners, to tune on")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        settings = replace(load_settings(library=options.library), learners_url=f"sqlite:///{folder}/learners.sqlite")
        with closing(Personaliser(settings)) as personaliser:
            scores = simulate(Searcher(settings).view(), personaliser, options.seed)
    sorts = ("ambiguous", "plain")
    print(
        "| nDCG@10 |", " | ".join(f"{len(scores['Both', sort])} {sort} queries" for sort in sorts), "|\n|---|---|---|"
    )
    for history in ("Not personalised", *HISTORIES):
        means = ((statistics.mean(scores[history, s]), statistics.mean(scores["Not personalised", s])) for s in sorts)
        print(f"| {history} |", " | ".join(f"{mean:.3f} ({mean / base - 1:+.1%})" for mean, base in means), "|")


if __name__ == "__main__":
    main()
