"""What is known of a learner. Importing this module loads no heavy library."""

import unicodedata
from dataclasses import dataclass
from enum import StrEnum

from courselens.errors import UsageError
from pipeline_lib.records import Box

LONGEST_ID = 255
"""Characters, which is the most that OpenID Connect allows a subject."""


class Action(StrEnum):
    """What a learner did with a hit."""

    OPENED = "opened"
    WATCHED = "watched"
    SAVED = "saved"
    DISMISSED = "dismissed"


@dataclass(frozen=True, slots=True)
class Event:
    """It names a place in a file, not a region or its words. So it outlasts a reindex, and keeps nothing erased."""

    action: Action
    time: float
    """In seconds since 1970."""
    file: str
    """The file's id, which follows its content."""
    page: int | None
    box: Box | None
    start: float | None


@dataclass(frozen=True, slots=True)
class Learner:
    """All that is stored of one learner."""

    id: str
    enabled: bool = True
    """While it is off, nothing is recorded and nothing is personalised."""
    courses: tuple[str, ...] = ()
    events: tuple[Event, ...] = ()
    """The latest first."""


def learner_id(text: str) -> str:
    """Return an id as it is stored. Case and leading zeros count."""
    name = unicodedata.normalize("NFC", text.strip())
    if not 0 < len(name) <= LONGEST_ID or not name.isprintable():
        raise UsageError(f"a learner's id must be 1 to {LONGEST_ID} printable characters")
    return name
