"""Counts the queries that get hits: on subjects that the corpus teaches, on subjects that it does not, and gibberish.

    python -m benchmarks.refusals LIBRARY [--list]

LIBRARY holds the corpus. The queries, in ``refusals.tsv``, were written and sorted by a model. The thresholds were
chosen on one side of them, and the other is held out.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

from courselens.finding import Question, Searcher
from courselens.settings import load_settings

SORTS = ("taught", "untaught", "gibberish")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library")
    parser.add_argument("--list", action="store_true", help="name each query that fared wrongly, with its first hit")
    options = parser.parse_args()
    view, sides = Searcher(load_settings(library=options.library)).view(), defaultdict(lambda: defaultdict(list))
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            hits = view.search(Question(row["query"])).hits
            sides[row["side"]][row["sort"]].append(bool(hits))
            if options.list and bool(hits) != (row["sort"] == "taught"):
                print(*row.values(), *(repr(hit.text[:60]) for hit in hits[:1]), sep="\t")
    print(f"| Queries with hits | {' | '.join(SORTS)} |\n|---|---|---|---|")
    for side, found in sides.items():
        print(f"| {side} |", " | ".join(f"{sum(found[sort])} of {len(found[sort])}" for sort in SORTS), "|")


if __name__ == "__main__":
    main()
