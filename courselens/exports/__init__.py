"""A file's summary, chapters, captions and regions in the formats of other tools, as far as one `View` may see them."""

from courselens.exports.formats import FORMATS, NothingToExport, export, format_named
from courselens.exports.output import Export

__all__ = ["FORMATS", "Export", "NothingToExport", "export", "format_named"]
