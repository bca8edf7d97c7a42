"""Who may see a file, and from when: the ``groups``, ``release`` and ``[[restrict]]`` of a ``course.toml``.

Restrictions only ever add up. An asker must meet every one that covers a file, in every ``course.toml`` above it.
"""

import json
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from courselens.sources.patterns import matcher
from courselens.typos import nearest

EVERYONE = "*"
"""The group of all who have signed in."""
LAST_ZONE = timezone(timedelta(hours=-12))
"""A day with no time zone begins when it has begun everywhere, so that nothing is released early anywhere."""


@dataclass(frozen=True, slots=True)
class Restriction:
    """On a whole course, or on the paths that it `covers`."""

    groups: tuple[str, ...] | None = None
    """An asker needs one of these. None asks nothing, and an empty one leaves only staff."""
    release: float = 0.0
    covers: Callable[[str], bool] | None = None


class Terms(NamedTuple):
    """The sum of a file's restrictions, as its catalogue entry holds it."""

    groups: str
    """Lists of groups as JSON: an asker needs one of each list. Empty for a file that is for staff only."""
    release: float

    def admit(self, groups: Collection[str], now: float) -> bool:
        """Tell whether someone who has signed in, and is not staff, may see the file."""
        needs = _lists(self.groups)
        return bool(needs) and self.release <= now and all(EVERYONE in n or not n.isdisjoint(groups) for n in needs)

    def as_open_as(self, other: "Terms", now: float) -> bool:
        """Tell whether, from now on, all who may see a file with the other terms may see this one."""
        own, others = _lists(self.groups), _lists(other.groups)
        implied = all(EVERYONE in need or any(each <= need for each in others) for need in own)
        return not others or (bool(own) and implied and self.release <= max(other.release, now))


def group_name(text: str) -> str:
    """Spell a group as it is compared. Case counts, as it does to most identity providers."""
    return unicodedata.normalize("NFC", text.strip())


def terms_under(own: Restriction, met: Sequence[Restriction]) -> Terms:
    """Add up restrictions. Only the course's own ``course.toml``, the nearest, can open a file to others than staff."""
    lists = sorted({each.groups for each in met if each.groups is not None})
    release = max((each.release for each in met), default=0.0)
    return Terms(json.dumps(lists) if own.groups and all(lists) else "", release)


def read_restrictions(fields: Mapping[str, object]) -> tuple[Restriction, tuple[Restriction, ...]]:
    """Return what a ``course.toml`` lays on its whole course, and on parts of it. Raises `ValueError`."""
    zone = _zone(fields["timezone"]) if "timezone" in fields else None
    written = fields.get("restrict", [])
    tables = [written] if isinstance(written, dict) else written
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError("each restriction must be a table under a line [[restrict]], with paths, groups and release")
    return Restriction(_groups(fields), _release(fields, zone)), tuple(_part(table, zone) for table in tables)


def check_keys(fields: Mapping[str, object], known: Sequence[str], where: str = "") -> None:
    if unknown := [key for key in fields if key not in known]:
        key = unknown[0]
        raise ValueError(f"the key {key!r}{where} is not one of {', '.join(known)}; {nearest(key, known)}")


def _part(table: Mapping[str, object], zone: tzinfo | None) -> Restriction:
    check_keys(table, ("paths", "groups", "release"), " under [[restrict]]")
    if (covers := matcher("paths", table.get("paths", []))) is None:
        raise ValueError('each [[restrict]] needs paths, such as ["solutions/"]')
    return Restriction(_groups(table) if len(table) > 1 else (), _release(table, zone), covers)


def _groups(fields: Mapping[str, object]) -> tuple[str, ...] | None:
    if (written := fields.get("groups")) is None:
        return None
    names = written if isinstance(written, list) else [written]
    if not all(type(name) in (str, int) and str(name).strip() for name in names):
        raise ValueError('groups must be a list of names, such as ["ml-students", "ml-tutors"]')
    return tuple(sorted({group_name(str(name)) for name in names}))


def _release(fields: Mapping[str, object], zone: tzinfo | None) -> float:
    if (when := fields.get("release")) is None:
        return 0.0
    if isinstance(when, str):
        try:
            when = (date if len(when.strip()) <= len("yyyy-mm-dd") else datetime).fromisoformat(when.strip())
        except ValueError:
            raise ValueError(f"release must be written as 2027-03-31 or 2027-03-31T09:00:00, unlike {when!r}") from None
    if not isinstance(when, date):
        raise ValueError("release must be a day or a time, such as 2027-03-31 or 2027-03-31T09:00:00+01:00")
    if not isinstance(when, datetime):
        when = datetime.combine(when, time(), zone or LAST_ZONE)
    if not (when.tzinfo or zone):
        raise ValueError(f'the release at {when} is in no time zone: add a line such as timezone = "Europe/Berlin"')
    return when.replace(tzinfo=when.tzinfo or zone).timestamp()


def _zone(name: object) -> tzinfo:
    try:
        return ZoneInfo(str(name).strip())
    except (KeyError, ValueError, OSError):
        raise ValueError(f'timezone must be a name such as "Europe/Berlin", unlike {name!r}') from None


@lru_cache(maxsize=65536)
def _lists(groups: str) -> tuple[frozenset[str], ...]:
    return tuple(map(frozenset, json.loads(groups or "[]")))
