"""``tokens``: the secrets by which programs call the API."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from courselens.errors import UsageError
from courselens.jobs.options import in_force
from courselens.learners.database import open_database
from courselens.server.passes import Passes, Person, Token
from courselens.settings import Location, Settings
from courselens.sources.restrictions import group_name

LONGEST_NAME = 100
MOST_DAYS = 3650


def add_token(
    name: str,
    *,
    groups: Iterable[str] = (),
    staff: bool = False,
    days: int = 365,
    library: Location | None = None,
    settings: Settings | None = None,
) -> str:
    """Return a new token that sees what a member of some groups does, or what staff do. It cannot be shown again."""
    if not (0 < len(name.strip()) <= LONGEST_NAME and name.isprintable()):
        raise UsageError(f"a token's name must be 1 to {LONGEST_NAME} printable characters")
    if not 1 <= days <= MOST_DAYS:
        raise UsageError(f"a token lasts from 1 to {MOST_DAYS:,} days, not {days}")
    named = frozenset(map(group_name, [groups] if isinstance(groups, str) else groups))
    with _passes(in_force(settings, library)) as passes:
        return passes.issue(Person(name.strip(), named, staff), days * 24 * 3600)


def list_tokens(*, library: Location | None = None, settings: Settings | None = None) -> list[Token]:
    with _passes(in_force(settings, library)) as passes:
        return passes.tokens()


def revoke_token(name: str, *, library: Location | None = None, settings: Settings | None = None) -> None:
    """End a token at once, on every server that shares the database."""
    with _passes(in_force(settings, library)) as passes:
        passes.revoke(name.strip())


@contextmanager
def _passes(settings: Settings) -> Iterator[Passes]:
    with closing(open_database(settings)) as database:
        yield Passes(database)
