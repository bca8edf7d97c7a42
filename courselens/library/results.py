"""Where the results of extraction lie: under their content, then under each step of the recipe that led to them."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Any

from courselens.errors import DamageError, LibraryError
from courselens.library.catalogue import Holding
from courselens.library.recipes import lineage, steps_of
from courselens.library.store import SEAL, Store, seal_of
from pipeline_lib.formats import Medium


def content_key(sha256: str, medium: Medium) -> str:
    """Name a content. The medium is part of it, since the same bytes under another ending go to another reader."""
    return f"{sha256}.{medium}"


def medium_in(content: str) -> str:
    return content.rpartition(".")[2]


def content_folder(content: str) -> str:
    """Return the prefix of all that is stored of a content."""
    return f"content/{content[:2]}/{content}/"


def stage_folders(content: str, recipe: str) -> list[str]:
    """Return the prefix of each stage's objects, and that of the summary."""
    paths = dict.fromkeys((*(lineage(recipe, stage) for stage in steps_of(recipe)), recipe))
    return [f"{content_folder(content)}{path}/" for path in paths]


def folders_of(holding: Holding) -> set[str]:
    return {folder for recipe in holding.recipes for folder in stage_folders(holding.content, recipe)}


def is_stored(store: Store, holding: Holding) -> bool:
    """Tell whether all of a holding's results are whole."""
    stored = set(store.list(content_folder(holding.content)))
    return all(Result(store, holding.content, recipe).is_whole(stored) for recipe in holding.recipes)


@dataclass(frozen=True, slots=True)
class Summary:
    """The last object of a result, and so the sign that it is whole. It is read without a Parquet library."""

    pages: int = 0
    regions: int = 0
    cues: int = 0
    words: int = 0
    documents: int = 0
    showings: tuple[tuple[int, float, float], ...] = ()
    """A recording's page numbers, each with its start and end."""
    tables: dict[str, str] = field(default_factory=dict)
    """The hash of each stage's table."""
    pictures: tuple[str, ...] = ()
    """The hash of each picture, which is also its name."""
    repeats: tuple[tuple[int, int], ...] = ()
    """A recording's pages that show something again, each with the page that first showed it."""
    lenders: tuple[str, ...] = ()
    seconds: float = 0.0
    fault: str | None = None
    """These three are as in `Holding`."""


@dataclass(frozen=True, slots=True)
class Result:
    """The stored outcome of one recipe for one content."""

    store: Store
    content: str
    recipe: str

    @property
    def stages(self) -> list[str]:
        return list(steps_of(self.recipe))

    @property
    def summary_key(self) -> str:
        return f"{content_folder(self.content)}{self.recipe}/summary.json"

    def table(self, stage: str) -> str:
        """Return the key of a stage's Parquet file."""
        return f"{self._folder(stage)}{stage}.parquet"

    def picture(self, sha256: str) -> str:
        return f"{self._folder('pages')}{sha256}.jpg"

    def has(self, stage: str) -> bool:
        return self.store.exists(self.table(stage))

    def stored(self) -> set[str]:
        """Return the keys of all that is stored of the content, under any recipe."""
        return set(self.store.list(content_folder(self.content)))

    def is_whole(self, stored: Collection[str] | None = None) -> bool:
        """Tell whether it was finished, and none of its objects has been deleted since."""
        stored = self.stored() if stored is None else stored
        try:
            return self.summary_key in stored and all(key in stored for key in self.hashes())
        except DamageError:
            return False

    def read(self, key: str, sha256: str | None = None) -> bytes:
        """Return one of its objects. Raises `DamageError` if that is missing, or does not have the hash."""
        try:
            data = self.store.get(key)
        except LibraryError:
            if self.store.exists(key):
                raise
            raise DamageError(self.store.location, key, "is missing") from None
        if sha256 and hashlib.sha256(data).hexdigest() != sha256:
            raise DamageError(self.store.location, key, "does not match its hash")
        return data

    def finish(self, summary: Summary) -> None:
        fields = asdict(summary)
        self.store.put(self.summary_key, json.dumps({**fields, SEAL: seal_of(fields)}).encode())

    def summary(self) -> Summary:
        try:
            fields = dict(json.loads(self.read(self.summary_key)))
        except (ValueError, TypeError):
            fields = {}
        if fields.pop(SEAL, None) != seal_of(fields):
            raise DamageError(self.store.location, self.summary_key, "does not match its hash")
        return Summary(**{name: _with_tuples(value) for name, value in fields.items()})

    def hashes(self) -> dict[str, str]:
        """Return the key of each table and picture, with the hash that it must have."""
        summary = self.summary()
        tables = {self.table(stage): sha256 for stage, sha256 in summary.tables.items()}
        return tables | {self.picture(sha256): sha256 for sha256 in summary.pictures}

    def holding(self) -> Holding:
        found = self.summary()
        sizes = found.pages, found.regions, found.cues, found.words, found.documents
        return Holding(self.content, self.recipe, *sizes, found.lenders, fault=found.fault)

    def _folder(self, stage: str) -> str:
        return f"{content_folder(self.content)}{lineage(self.recipe, stage)}/"


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
