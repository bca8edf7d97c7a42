"""A file that is to be read, in the form that passes between the steps of a job, and so between machines."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from courselens.sources.source import SourceFile


@dataclass(frozen=True, slots=True)
class Extraction:
    """It holds no credential and no recipe: a worker takes the recipe from the library when it starts."""

    origin: str
    """The name of the source."""
    path: str
    size: int
    token: str
    modified: float
    """When the file was last written, in seconds since 1970."""
    course: str
    generation: int | None = None
    """For a reindex, the generation that it is building."""

    @property
    def file(self) -> SourceFile:
        return SourceFile(self.path, self.size, self.token, self.modified)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Extraction":
        return cls(**fields)
