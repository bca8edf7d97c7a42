"""Which indices this program can use."""

from courselens.library.manifest import TextIndex
from courselens.settings import SEARCH_CLIENTS
from index import versions
from index.pictures.versions import INDEX

TANTIVY = "tantivy"
VERSION = f"{versions.TEXT}.{versions.VECTORS}.{INDEX}"
"""Of a generation's three indices together. When it changes they are built again from the library."""


def is_current(index: TextIndex) -> bool:
    """Tell whether this program can search an index and add to it."""
    return index.engine in (TANTIVY, *SEARCH_CLIENTS) and index.version == VERSION
