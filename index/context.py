"""What is embedded of a document: the whole, and each passage with enough of its context to be understood alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from index.records import FURNITURE, PICTORIAL, SPEECH, TITLE, Document, Passage, lead
from index.vectors.stored import WHOLE, Floats, Vectors

LONGEST_TITLE = 120
"""Characters. A title goes before every passage of its page, so a paragraph that is taken for one is cut."""
REMARK_BYTES = 100
"""Of UTF-8: a sentence, or seven seconds of speech, in most scripts."""


def embed(documents: Iterable[Document], passages: Callable[[Sequence[str]], Floats]) -> Vectors:
    """Return the vectors of one content's documents. `passages` embeds texts, and gets each distinct one once."""
    rows = [(document.page, *row) for document in documents for row in texts_to_embed(document)]
    texts = {text: at for at, text in enumerate(dict.fromkeys(text for *_, text in rows))}
    return Vectors.of([row[:3] for row in rows], passages(list(texts))[[texts[text] for *_, text in rows]])


def texts_to_embed(document: Document) -> Iterator[tuple[int, str, str]]:
    """Yield a number, a kind and a text for each vector of a document. The whole comes first.

    A figure without words takes its page's text.
    """
    shown = [passage for passage in document.passages if passage.kind != FURNITURE]
    worded = [passage for passage in shown if passage.worded]
    if not worded:
        return
    if document.page is None:
        yield shown[0].number, SPEECH, _joined(shown)
        if len(remarks := _remarks(shown)) > 1:
            yield from ((cues[0].number, SPEECH, _joined(cues)) for cues in remarks)
        return
    titles = [passage for passage in worded if passage.kind == TITLE]
    title, whole = _joined(titles)[:LONGEST_TITLE], _joined([*titles, *(p for p in worded if p.kind != TITLE)])
    yield lead(worded).number, WHOLE, whole
    for passage in shown:
        if passage.kind == TITLE and passage.worded:
            yield passage.number, TITLE, _joined([passage])
        elif passage.worded:
            yield passage.number, passage.kind, f"{title} {_joined([passage])}".strip()
        elif passage.kind in PICTORIAL:
            yield passage.number, passage.kind, whole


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
