"""Settings: the defaults, then ``courselens.toml`` in the working folder, then ``COURSELENS_*``, then arguments."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from courselens.errors import UsageError
from courselens.server.options import Serving
from courselens.services.access import S3Access, split_url
from courselens.typos import TOML_ADVICE, check_choice, check_variables, nearest

Location = str | os.PathLike[str]
"""Where a source or a library is: a path, or ``s3://bucket/prefix``."""

SETTINGS_FILE = Path("courselens.toml")
WORKER_BYTES = 1_500_000_000
"""The memory that one worker may need, which caps their default number."""
STALL_SECONDS = 1800
"""Far longer than any one page takes, so only a reader that hangs meets it."""
KEEP_DAYS = 14
"""Long enough for a bad reindex to be noticed after a holiday, and rolled back."""
SEARCH_CLIENTS = ("elasticsearch", "opensearch")


def _default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "courselens").expanduser()


def _default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(cores, memory // WORKER_BYTES))


@dataclass(frozen=True, slots=True)
class Settings:
    """What the commands can be told. It can be pickled, and its repr shows no secret."""

    library: str = "courselens-library"
    cache: Path = field(default_factory=_default_cache)
    model_cache: Path | None = None
    """Where speech and embedding models are kept ready to run, if not in `cache`."""
    workers: int = field(default_factory=_default_workers)
    speech: bool = True
    speech_model: str | None = None
    """This and the next hold for a new library and for `analyze`. A library that exists has its own."""
    embedder: str | None = None
    learners_url: str | None = field(default=None, repr=False)
    """The database of what learners did. By default it is an SQLite file for each library."""
    stall_seconds: int = STALL_SECONDS
    keep_days: int = KEEP_DAYS
    source_s3: S3Access = field(default_factory=S3Access)
    library_s3: S3Access = field(default_factory=S3Access)
    search_url: str | None = None
    """The server that new text indices go to. A user and password in it are moved to their own settings."""
    search_client: str = SEARCH_CLIENTS[0]
    search_api_key: str | None = field(default=None, repr=False)
    search_user: str | None = None
    search_password: str | None = field(default=None, repr=False)
    search_ca_file: str | None = None
    search_prefix: str = "courselens"
    """Begins the name of every index and alias on the server."""
    serving: Serving = field(default_factory=Serving)

    @property
    def prepared_models(self) -> Path:
        return self.model_cache or self.cache

    def __post_init__(self) -> None:
        if self.search_url:
            parts = split_url("search_url", self.search_url)
            bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl().rstrip("/")
            object.__setattr__(self, "search_url", bare)
            if parts.username and not self.search_user:
                object.__setattr__(self, "search_user", unquote(parts.username))
            if parts.password and not self.search_password:
                object.__setattr__(self, "search_password", unquote(parts.password))
        check_choice("search_client", self.search_client, SEARCH_CLIENTS)
        if bool(self.search_user) != bool(self.search_password):
            raise UsageError("search_user and search_password must be given together")
        if self.search_user and self.search_api_key:
            raise UsageError("give search_api_key, or search_user and search_password, but not both")
        if self.search_api_key and not re.fullmatch(r"[!-~]+", self.search_api_key.strip()):  # a client would quote it
            raise UsageError("search_api_key must be the key's encoded form, on one line")
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", self.search_prefix):
            raise UsageError(f"search_prefix takes small letters, digits, - and _, unlike {self.search_prefix!r}")


def _text(name: str, value: object) -> str:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text:
        raise UsageError(f"the setting {name} must be text in quotes, and not empty")
    return text


def _count(name: str, value: object, least: int = 1) -> int:
    if not str(value).isdecimal() or int(str(value)) < least:
        raise UsageError(f"the setting {name} must be a whole number of {least} or more, not {value!r}")
    return int(str(value))


def _folder(name: str, value: object) -> Path:
    return Path(_text(name, value)).expanduser()


def _switch(name: str, value: object) -> bool:
    from configparser import ConfigParser  # as `tomllib` below, it is loaded only if a setting needs it

    if (state := ConfigParser.BOOLEAN_STATES.get(str(value).strip().lower())) is None:
        raise UsageError(f"the setting {name} must be true or false, not {value!r}")
    return state


def _names(name: str, value: object) -> tuple[str, ...]:
    """A variable has no lists, so there commas part the names."""
    names = value if isinstance(value, list | tuple) else _text(name, value).strip(", ").split(",")
    return tuple(_text(name, each).strip() for each in names)


_READERS: dict[str, Callable[[str, object], object]] = {
    "cache": _folder,
    "model_cache": _folder,
    "speech": _switch,
    "workers": _count,
    "rate_limit": _count,
    "oidc_scopes": _names,
    "staff_groups": _names,
    "embed_origins": _names,
    "stall_seconds": _count,
    "keep_days": lambda name, value: _count(name, value, least=0),
}
_SIDES = ("source_s3", "library_s3")
_PLAIN = tuple(each.name for each in fields(Settings) if each.name not in (*_SIDES, "serving"))
_SERVING = tuple(each.name for each in fields(Serving))
_S3_PLACE, _S3_KEYS = ("endpoint", "region", "ca_bundle"), ("access_key", "secret_key", "session_token")

NAMES = (*_PLAIN, *_SERVING, *(f"{side}_{part}" for side in ("s3", *_SIDES) for part in (*_S3_PLACE, *_S3_KEYS)))
"""All that the file and the environment can set."""
_PREFIX = "COURSELENS_"
_OTHER_VARIABLES = ("AIRFLOW_", "STACK_", "SERVERS", "TEST_", "CORPUS")
"""Those of the DAGs, the stack, the tests and the benchmarks begin so, after the prefix."""


def load_settings(**overrides: object) -> Settings:
    """Return the settings in force. An override that is not None comes before the file and the environment.

    An override has one of the `NAMES`, or is a whole `S3Access` as ``source_s3`` or ``library_s3``.
    """
    written = _read_file()
    if unknown := sorted(written.keys() - NAMES):
        raise UsageError(f"{SETTINGS_FILE} has an unknown setting {unknown[0]!r}; {nearest(unknown[0], NAMES)}")
    if unknown := sorted(overrides.keys() - {*NAMES, *_SIDES}):
        raise UsageError(f"there is no setting {unknown[0]!r}; {nearest(unknown[0], NAMES)}")
    check_variables(_PREFIX, NAMES, _OTHER_VARIABLES)
    # A file of variables that was saved on Windows leaves a carriage return after each value.
    variables = {name: value for name in NAMES if (value := os.environ.get(_PREFIX + name.upper(), "").strip())}
    given = written | variables | {name: value for name, value in overrides.items() if value is not None}
    values: dict[str, Any] = {name: _READERS.get(name, _text)(name, given[name]) for name in NAMES if name in given}
    sides: dict[str, Any] = {side: given.get(side) or _s3_access(side, values) for side in _SIDES}
    serving = Serving(**{name: values[name] for name in _SERVING if name in values})
    return Settings(**{name: values[name] for name in _PLAIN if name in values}, **sides, serving=serving)


def local_path(location: Location) -> Path:
    """Return the absolute path that a location names."""
    text = os.fspath(location)
    if not text:
        raise UsageError("an empty text is not a path")
    if "://" in text:  # the rest is not quoted, as it may hold a password or a signature
        raise UsageError(f"{text.partition('://')[0]}://... is not a path on this machine")
    return Path(os.path.realpath(Path(text).expanduser()))


def _s3_access(side: str, values: Mapping[str, str]) -> S3Access:
    """Fill in what one side does not say from the settings for both. Keys go together, so they are never mixed."""
    owner = side if any(f"{side}_{part}" in values for part in _S3_KEYS) else "s3"
    place = {part: values.get(f"{side}_{part}", values.get(f"s3_{part}")) for part in _S3_PLACE}
    return S3Access(**place, **{part: values.get(f"{owner}_{part}") for part in _S3_KEYS})


def _read_file() -> dict[str, object]:
    if not os.path.lexists(SETTINGS_FILE):
        return {}
    import tomllib

    try:
        return tomllib.loads(SETTINGS_FILE.read_text("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"{SETTINGS_FILE} cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{SETTINGS_FILE} cannot be read: save it as UTF-8, as TOML must be") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{SETTINGS_FILE} cannot be read: {error}. {TOML_ADVICE}") from error
