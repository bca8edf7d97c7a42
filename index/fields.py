"""The searchable fields of a document, which are the same in every engine."""

from collections.abc import Collection, Iterable

from index.analysis import compounds, words
from index.records import FURNITURE, KINDS, PICTORIAL, SPEECH, Document, Key

PAGE = "page"
"""All of a document's terms but its furniture's. Each kind has a field of its own as well."""
FIELDS = (PAGE, *KINDS)
PRESENT = "*"
"""A term in the field of each pictorial kind that a page has, with or without words. No text gives this term."""
ADDRESS = "address"
"""The field by which a passage's document is looked up."""


def address(key: Key) -> str:
    """The passages of a page share an address. Each cue has its own."""
    content, page, number = key
    return f"{content} cue {number}" if page is None else f"{content} page {page}"


def scene_address(scene: str) -> str:
    """The pages of one scene share this further address."""
    return f"scene {scene}"


def addresses(document: Document) -> list[str]:
    own = dict.fromkeys(address((document.content, document.page, each.number)) for each in document.passages)
    return [*own, scene_address(document.scene)] if document.scene else list(own)


def by_key(keys: Collection[Key], documents: Iterable[Document]) -> dict[Key, Document]:
    """Pair keys with the documents that have their addresses."""
    at = {each: document for document in documents for each in addresses(document)}
    return {key: at[address(key)] for key in keys if address(key) in at}


def in_order(documents: Iterable[Document]) -> list[Document]:
    """Put a content's pages before its speech."""
    return sorted(documents, key=lambda each: (each.page is None, each.page or 0, each.passages[0].number))


def field_values(document: Document) -> dict[str, list[str]]:
    """Return each field's values: finished terms with spaces between them."""
    # A phrase does not run on from one value of a field to the next. Sentences do run on from cue to cue.
    texts = [(passage.kind, passage.text) for passage in document.passages if passage.kind != SPEECH]
    texts.append((SPEECH, " ".join(passage.text for passage in document.passages if passage.kind == SPEECH)))
    values = {kind: [PRESENT] for kind, _ in texts if kind in PICTORIAL}
    for kind, text in texts:
        for value in filter(None, (" ".join(words(text)), " ".join(term for term, _ in compounds(text)))):
            for field in (kind,) if kind == FURNITURE else (kind, PAGE):
                values.setdefault(field, []).append(value)
    return values
