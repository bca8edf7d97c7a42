"""Reading every object of a library, and comparing it with its hash."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import PurePosixPath

from courselens.errors import DamageError, LibraryError
from courselens.library.results import Result, content_folder
from courselens.library.spares import SPARES
from courselens.library.store import HASH_LENGTH, Store, side_by_side

MISSING, ALTERED = "is missing", "does not match its hash"
HASHED_FOLDERS = ("catalogue/", "index/", "models/")
"""Their objects are named by their hashes."""

Findings = dict[str, str | None]
"""Keys, each with its fault or with None."""


def inspect_hashed(store: Store, needed: Iterable[str]) -> Findings:
    """Check the objects that are named by their hash. An unused one counts too, since a writer may come to use it."""
    wanted = set(needed)
    keys = sorted(wanted.union(*(store.list(folder) for folder in (*HASHED_FOLDERS, SPARES))))
    faults = side_by_side(lambda key: _fault(store, key, key[-HASH_LENGTH:]), keys)
    return {key: fault for key, fault in zip(keys, faults, strict=True) if fault != MISSING or key in wanted}


def inspect_results(store: Store, held: Mapping[str, set[str]]) -> tuple[Findings, set[tuple[str, str]]]:
    """Check all results, given the recipes that must be whole for each content. Also name those that are not."""
    contents = sorted(held.keys() | {parts[2] for key in store.list("content/") if len(parts := key.split("/")) > 3})
    findings: Findings = {}
    broken = set()
    inspected = side_by_side(partial(_inspect_content, store, held), contents)
    for content, (found, recipes) in zip(contents, inspected, strict=True):
        findings |= found
        broken |= {(content, recipe) for recipe in recipes}
    return findings, broken


def _inspect_content(store: Store, held: Mapping[str, set[str]], content: str) -> tuple[Findings, set[str]]:
    folder, needed = content_folder(content), held.get(content, set())
    stored = set(store.list(folder))
    finished = {_recipe(key, folder) for key in stored if key.endswith("/summary.json")}
    findings: Findings = {}
    members: dict[str, set[str]] = {}
    hashes = {key: PurePosixPath(key).stem for key in stored if key.endswith(".jpg")}
    for recipe in sorted(needed | finished):
        result = Result(store, content, recipe)
        try:
            listed, findings[result.summary_key] = result.hashes(), None
        except DamageError:
            listed, findings[result.summary_key] = {}, ALTERED if result.summary_key in stored else MISSING
        members[recipe] = {result.summary_key, *listed}
        hashes |= {key: sha256 for key, sha256 in listed.items() if recipe in needed or key in stored}
    findings |= {key: _fault(store, key, sha256) for key, sha256 in hashes.items()}
    for key in stored - findings.keys():
        if key.endswith(".parquet"):  # of a result that is not finished, so only its own checksums vouch for it
            findings[key] = _table_fault(Result(store, content, _recipe(key, folder)))
    return findings, {recipe for recipe, keys in members.items() if any(findings.get(key) for key in keys)}


def _recipe(key: str, folder: str) -> str:
    return key.removeprefix(folder).rpartition("/")[0]


def _fault(store: Store, key: str, sha256: str) -> str | None:
    try:
        return None if hashlib.sha256(store.get(key)).hexdigest() == sha256 else ALTERED
    except LibraryError:
        if store.exists(key):
            raise
        return MISSING


def _table_fault(result: Result) -> str | None:
    from courselens.library.tables import count_rows

    try:
        count_rows(result, result.stages[-1])
    except DamageError:
        return "cannot be read"
    return None
