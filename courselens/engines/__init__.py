"""A library's indices behind one interface: the text, on tantivy or a search server, its vectors and its pictures."""

from courselens.engines.indices import ServerIndex, TextIndices
from courselens.engines.opened import OpenIndices
from courselens.engines.versions import is_current

__all__ = ["OpenIndices", "ServerIndex", "TextIndices", "is_current"]
