"""Which files of the corpus may train a model, who made each, and which are two forms of one deck."""

import csv
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

TRAINING_FOLDERS = ("decks-pdf/", "decks-pptx/", "photos/projected-talk/")
VALIDATION_AUTHORS = frozenset({"numerics", "cryptocurrency", "short_range"})
"""The other authors outside the training folders are the test set."""

# The licence's name must be all that stands before its remarks: "MIT OpenCourseWare terms" is not the MIT licence.
_OPEN_LICENCE = re.compile(r"(CC BY(-SA)?|CC0|MIT|BSD(-\d-Clause)?|Apache)([ -]\d\.\d)?( \(|;|$)")
_NO_ORIGIN = re.compile(r"origin\b.*\bnot stated", re.IGNORECASE)
_AUTHORS = {"smu": "smu", "py4e": "py4e", "pg4e": "py4e"}
"""By the first word of a folder's name, for those who have several folders."""


def trainable_files(corpus: Path) -> list[str]:
    """Return the files of the training folders that SOURCES.tsv puts under an open licence, with a known origin."""
    with (corpus / "SOURCES.tsv").open(encoding="utf-8", newline="") as file:
        return sorted(
            row["path"]
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
            if row["path"].startswith(TRAINING_FOLDERS)
            and _OPEN_LICENCE.match(row["licence"])
            and not _NO_ORIGIN.search(row["licence"])
            and row["repository"]
            and row["who made/labelled it"] not in ("", "unknown")
        )


def author_of(file: str) -> str:
    """Name the maker of a file, given by its path below the corpus."""
    collection, folder, *_ = file.split("/")
    if collection in ("photo-slide-pairs", "boxed-frames", "whiteboards"):
        return collection
    return _AUTHORS.get(folder.partition("-")[0], folder)


def pair_twins(files: Collection[str]) -> dict[str, str | None]:
    """Map each file whose pages are read to the editable deck behind it, which may be itself, or None.

    An editable deck is read only if its author's PDF export is not among the files.
    """
    decks: dict[str, str | None] = {file: None for file in files if not file.startswith("decks-pptx/")}
    for file in files:
        if file not in decks:
            path = PurePosixPath(file)
            export = f"decks-pdf/{path.parent.name}/{re.sub(r'-V[0-9]+$', '', path.stem)}.pdf"
            decks[export if export in decks else file] = file
    return decks
