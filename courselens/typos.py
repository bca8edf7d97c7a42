"""Names what was probably meant by a mistyped key, variable or choice."""

import logging
import os
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import cache

from courselens.errors import UsageError

SLIP = 0.8
"""Names that are this alike, by difflib's ratio, differ by a letter or two."""
QUOTED_CHARACTERS = 40
"""Of a wrong choice. No right one is as long."""
TOML_ADVICE = 'Write each key once, as key = "text" in straight quotes, and paths with /'
"""Goes after the parser's message, which gives only the line."""

log = logging.getLogger(__name__)


def nearest(written: str, known: Iterable[str]) -> str:
    """Return the clause that ends a refusal. The `known` names are in small letters."""
    return f"the nearest is {_closest(written, known)!r}"


def check_choice(name: str, given: str, known: Collection[str]) -> None:
    if given not in known:
        given, choices = given[:QUOTED_CHARACTERS], list(map(str, known))
        raise UsageError(f"the {name} must be one of {', '.join(choices)}, not {given!r}; {nearest(given, choices)}")


def check_variables(prefix: str, known: Collection[str], others: tuple[str, ...] = ()) -> None:
    """Refuse a variable that is a slip away from a known one. Those that go on with one of `others` are let be.

    Any other unknown one gets only a warning, since Kubernetes, for one, makes up variables from a service's name.
    """
    for variable in sorted(os.environ):
        name = variable.removeprefix(prefix)
        if name != variable and not name.startswith(others) and name not in map(str.upper, known):
            meant = prefix + _closest(name, known).upper()
            message = f"the variable {variable} is not a setting; the nearest is {meant}"
            if get_close_matches(name.lower(), known, cutoff=SLIP):
                raise UsageError(message)
            _warn_once(message)


def _closest(written: str, known: Iterable[str]) -> str:
    return get_close_matches(written.lower(), known, n=1, cutoff=0)[0]


@cache
def _warn_once(message: str) -> None:
    log.warning("Ignored: %s", message)
