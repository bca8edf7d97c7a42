"""What is embedded of a document: each passage, with enough of its context to be understood alone.

The vector of the whole is the mean of those, by the lengths of their own words. It finds as much as one from the whole
text, for a third less work.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from index.records import FURNITURE, PICTORIAL, SPEECH, TITLE, Document, Passage, lead
from index.vectors.stored import WHOLE, Floats, Vectors

LONGEST_TITLE = 120
"""Characters. A title goes before every passage of its page, so a paragraph that is taken for one is cut."""
REMARK_BYTES = 100
"""Of UTF-8: a sentence, or seven seconds of speech, in most scripts."""

Row = tuple[int | None, int, str]
"""A vector's page, number and kind."""


def embed(documents: Iterable[Document], passages: Callable[[Sequence[str]], Floats]) -> Vectors:
    """Return the vectors of one content's documents. `passages` embeds texts, and gets each distinct one once."""
    parted = [(document, parts) for document in documents if (parts := list(texts_to_embed(document)))]
    texts = {text: at for at, text in enumerate(dict.fromkeys(text for _, parts in parted for *_, text in parts))}
    embedded = passages(list(texts))
    made = [
        row for document, parts in parted for row in _rows(document, parts, embedded[[texts[p[-1]] for p in parts]])
    ]
    return Vectors.of([row for row, _ in made], np.stack([values for _, values in made]) if made else embedded)


def texts_to_embed(document: Document) -> Iterator[tuple[Passage, int, str]]:
    """Yield each passage that gets a vector of its own, the length of what it adds to the whole, and its text."""
    shown = [passage for passage in document.passages if passage.kind != FURNITURE]
    worded = [passage for passage in shown if passage.worded]
    if document.page is None:
        yield from ((cues[0], len(said := _joined(cues)), said) for cues in (_remarks(shown) if worded else ()))
        return
    title = _joined(passage for passage in worded if passage.kind == TITLE)[:LONGEST_TITLE]
    for passage in worded:
        own = _joined([passage])
        yield passage, len(own), own if passage.kind == TITLE else f"{title} {own}".strip()


def _rows(document: Document, parts: Sequence[tuple[Passage, int, str]], own: Floats) -> Iterator[tuple[Row, Floats]]:
    """The whole comes first. A figure without words takes its vector."""
    page, passages = document.page, [passage for passage, _, _ in parts]
    whole = np.array([length for _, length, _ in parts], np.float32) @ own
    if page is None:
        yield (None, passages[0].number, SPEECH), whole
    else:
        yield (page, lead(passages).number, WHOLE), whole
        wordless = (each for each in document.passages if each.kind in PICTORIAL and not each.worded)
        yield from (((page, each.number, each.kind), whole) for each in wordless)
    if page or len(passages) > 1:
        yield from zip(((page, each.number, each.kind) for each in passages), own, strict=True)


def _remarks(cues: Sequence[Passage]) -> list[list[Passage]]:
    """Gather cues into runs that are long enough to mean something."""
    remarks: list[list[Passage]] = [[]]
    for cue in cues:
        if len(_joined(remarks[-1]).encode()) >= REMARK_BYTES:
            remarks.append([])
        remarks[-1].append(cue)
    return remarks


def _joined(passages: Iterable[Passage]) -> str:
    return " ".join(word for passage in passages for word in passage.text.split())
