"""The version of each index. Raise one whenever an index built earlier would no longer be searched correctly."""

TEXT = "2"
"""The analysis, the fields and the engine's file format."""
VECTORS = "1"
"""The files of the vector index."""
CONTEXT = "2"
"""Which texts of a document are embedded, and how their vectors are stored. It belongs to the version of that stage."""
