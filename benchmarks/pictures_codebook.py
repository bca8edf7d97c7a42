"""Trains the codebook that ships, on every fifth page of the corpus's openly licensed decks.

    python -m benchmarks.pictures_codebook CORPUS --library LIBRARY OUT

LIBRARY holds CORPUS, ingested.
"""

import argparse
from itertools import islice
from pathlib import Path

from benchmarks.pictures_archive import sheets
from index.pictures import train_codebook
from pipeline_lib.training.corpus.sources import trainable_files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--library", required=True)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    decks = {file for file in trainable_files(options.corpus) if file.startswith("decks-")}
    pages = (sheet for sheet in sheets(options.library) if sheet.source in decks)
    options.out.write_bytes(train_codebook(sheet.grey() for sheet in islice(pages, 0, None, 5)).to_bytes())


if __name__ == "__main__":
    main()
