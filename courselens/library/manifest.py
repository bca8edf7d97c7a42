"""The manifest: the one object of a library that changes. What it names is live, and nothing else is."""

import json
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from courselens.errors import LibraryError, ManifestError, damaged
from courselens.library.erasures import Erasure
from courselens.library.store import SEAL, Store, seal_of

MANIFEST = "courselens-library.json"
FORMAT = 1
"""Raised when a program of today would misread the library."""

Parts = tuple[str, ...]
"""The keys of the objects that make up a table."""
Models = dict[str, dict[str, str]]
"""For each stage that does not use the bundled model, its model's file names with their keys."""


@dataclass(frozen=True, slots=True)
class TextIndex:
    """A concrete text index."""

    engine: str
    version: str
    files: dict[str, str]
    """The engine's name for each of its files, and the key of the object that holds it."""
    name: str | None = None
    """On a server, the concrete index."""


@dataclass(frozen=True, slots=True)
class Generation:
    """A set of indices, and the results that they were built from."""

    number: int
    created: str
    stages: dict[str, str]
    """The stage versions that it was begun with."""
    models: Models = field(default_factory=dict)
    holdings: Parts = ()
    text: TextIndex | None = None
    replaced: int | None = None
    """The generation that was live before it, to which a rollback returns."""
    retired: str | None = None
    """When it stopped being live."""
    joins: Parts = ()
    """Its table of `Comparison`."""
    speech_model: str | None = None
    embedder: str | None = None
    """These two are pinned to their revisions by the first result that has them. Until then the settings choose."""
    words_only: bool = False
    """A reindex has taken its embedder away."""
    wanting: dict[str, str] = field(default_factory=dict)
    """The stages that could not run when they were last tried, each with the cause."""

    def noting(self, causes: Mapping[str, str | None]) -> "Generation":
        """Return it with the cause for which each of some stages could not run, or with None for one that ran."""
        return replace(self, wanting={stage: cause for stage, cause in {**self.wanting, **causes}.items() if cause})

    def inheriting(self, live: "Generation") -> "Generation":
        """Return it with the models that the live generation has pinned, where it has pinned none itself."""
        embedder = None if self.words_only else self.embedder or live.embedder
        return replace(self, speech_model=self.speech_model or live.speech_model, embedder=embedder)


@dataclass(frozen=True, slots=True)
class ModelVersion:
    """A model that the library keeps under a name, whether or not a generation has it."""

    name: str
    added: str
    origin: str
    """Where it comes from, and what it was scored on."""
    models: Models
    scores: dict[str, float]


@dataclass(frozen=True, slots=True)
class SourceTables:
    """One source's tables of `Entry` and `CourseFile`."""

    base: str
    """The path that the files' paths start from, which names their courses."""
    entries: Parts = ()
    course_files: Parts = ()
    unseen: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Paths that the last listing could not vouch for, each with the cause and when that was first seen."""
    listings: int = 0
    """Counts the listings that changed something, so that one which was overtaken is never applied."""


@dataclass(frozen=True, slots=True)
class Sweep:
    """An announcement that some objects are being deleted. Until it ends, no manifest may begin to name them."""

    doomed: str
    """The key of the list of their names."""
    until: float
    """When it ends by itself, in case its process dies. In seconds since 1970."""


@dataclass(frozen=True, slots=True)
class Manifest:
    """The catalogue stands outside the generations: which files exist, and who may see them, holds for them all."""

    revision: int
    updated: str
    generations: tuple[Generation, ...]
    """The live one comes first."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    """Tells this library's indices from those of others on one server."""
    sources: dict[str, SourceTables] = field(default_factory=dict)
    draft: Generation | None = None
    """The generation that a reindex is building."""
    setbacks: Parts = ()
    """The draft's table of `Setback`."""
    last_number: int = 1
    """A generation's number is never given again, even after it has been pruned."""
    versions: tuple[ModelVersion, ...] = ()
    erasures: tuple[Erasure, ...] = ()
    traces: Parts = ()
    unused: Parts = ()
    sweeps: tuple[Sweep, ...] = ()
    epoch: int = 0
    """Counts the sweeps that have begun. While it stands, all that an earlier manifest named is still there."""

    @property
    def live(self) -> Generation:
        return self.generations[0]

    @property
    def every_generation(self) -> tuple[Generation, ...]:
        return (*self.generations, self.draft) if self.draft else self.generations

    def keys(self) -> Iterator[str]:
        """Yield the keys of the objects that it names directly, which is all but the results."""
        yield from (*self.setbacks, *self.traces, *self.unused, *(sweep.doomed for sweep in self.sweeps))
        for tables in self.sources.values():
            yield from (*tables.entries, *tables.course_files)
        for generation in self.every_generation:
            yield from (*generation.holdings, *generation.joins)
            yield from generation.text.files.values() if generation.text else ()
            yield from model_keys(generation.models)
        for version in self.versions:
            yield from model_keys(version.models)


def model_keys(models: Models) -> set[str]:
    return {key for files in models.values() for key in files.values()}


def read_manifest(store: Store) -> tuple[Manifest, str] | None:
    """Return the manifest with its tag, or None if the store has none."""
    if (found := store.get_tagged(MANIFEST)) is None:
        return None
    fields = _checked(store, *found)
    try:
        fields["sources"] = {name: SourceTables(**tables) for name, tables in fields["sources"].items()}
        fields["generations"] = tuple(map(_generation, fields["generations"]))
        fields["draft"] = fields["draft"] and _generation(fields["draft"])
        fields["versions"] = tuple(ModelVersion(**row) for row in fields["versions"])
        fields["erasures"] = tuple(Erasure(**row) for row in fields["erasures"])
        fields["sweeps"] = tuple(Sweep(**row) for row in fields["sweeps"])
        return Manifest(**fields), found[1]
    except (KeyError, TypeError, AttributeError) as error:
        raise LibraryError(f"{store.location} was written by a newer Courselens: upgrade it ({error})") from error


def swap_manifest(store: Store, manifest: Manifest, tag: str | None) -> bool:
    """Make a manifest live unless another writer has come between. Tell whether it did."""
    return store.swap(MANIFEST, encoded(manifest), tag)


def encoded(manifest: Manifest) -> bytes:
    fields = {"format": FORMAT, **asdict(manifest)}
    return json.dumps({**fields, SEAL: seal_of(fields)}, indent=1).encode()


def timestamp() -> str:
    """Return the present time as a library writes it. Later times sort after earlier ones."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def _checked(store: Store, data: bytes, tag: str) -> dict[str, Any]:
    """Return a manifest's fields. The format is looked at first, since another may be sealed in another way."""
    try:
        fields = dict(json.loads(data, object_hook=_with_tuples))
        written = fields["format"]
    except (ValueError, KeyError, TypeError):
        raise ManifestError(damaged(store.location, MANIFEST, "cannot be read"), tag) from None
    if written != FORMAT:
        raise LibraryError(
            f"the library {store.location} has format {written}, and this Courselens reads format {FORMAT}: "
            "upgrade Courselens"
        )
    if fields.pop(SEAL, None) not in (None, seal_of(fields)):
        raise ManifestError(damaged(store.location, MANIFEST, "does not match its hash"), tag)
    return {name: value for name, value in fields.items() if name != "format"}


def _generation(fields: dict[str, Any]) -> Generation:
    return Generation(**{**fields, "text": fields["text"] and TextIndex(**fields["text"])})


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
