"""The server's settings. Importing this module loads no heavy library."""

import re
from dataclasses import dataclass, field
from string import Formatter
from urllib.parse import urlsplit

from courselens.errors import UsageError
from courselens.services.access import split_url

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
SHORTEST_TOKEN = 24
"""Characters. A random one of this length cannot be guessed at any rate."""
PLAYER_FIELDS = ("source", "name", "stem", "course", "file", "start")


@dataclass(frozen=True, slots=True)
class Serving:
    """Sign-in is on once there is an `oidc_issuer` or a `staff_token`."""

    public_url: str | None = None
    """Where browsers reach the server."""
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = field(default=None, repr=False)
    oidc_scopes: tuple[str, ...] = ("openid", "profile")
    oidc_groups_claim: str = "groups"
    oidc_learner_claim: str = "sub"
    staff_groups: tuple[str, ...] = ()
    staff_token: str | None = field(default=None, repr=False)
    player_url: str | None = None
    """The address of a moment in a team's own player, with some of `PLAYER_FIELDS` in braces."""
    embed_origins: tuple[str, ...] = ()
    """Sites that may show the page in a frame."""
    rate_limit: int = 30
    """Requests a second for one student. A page of hits with its pictures takes about a dozen."""

    @property
    def sign_in(self) -> bool:
        return bool(self.oidc_issuer or self.staff_token)

    @property
    def https(self) -> bool:
        return urlsplit(self.public_url or "").scheme == "https"

    def __post_init__(self) -> None:
        if self.public_url:
            object.__setattr__(self, "public_url", _origin("public_url", self.public_url))
        object.__setattr__(self, "embed_origins", tuple(_origin("embed_origins", url) for url in self.embed_origins))
        if self.oidc_issuer:
            _check_private("oidc_issuer", self.oidc_issuer)
            if not (self.oidc_client_id and self.public_url):
                raise UsageError("oidc_issuer needs oidc_client_id and public_url too")
        elif self.oidc_client_id or self.oidc_client_secret:
            raise UsageError("oidc_client_id and oidc_client_secret need oidc_issuer too")
        if self.staff_token and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", self.staff_token):
            raise UsageError(f"staff_token must be {SHORTEST_TOKEN} or more random ASCII characters, with no space")
        if self.player_url:
            _check_player(self.player_url)


def _check_private(name: str, url: str) -> None:
    parts = split_url(name, url)
    if "@" in parts.netloc or (parts.scheme != "https" and parts.hostname not in LOOPBACK_NAMES):
        raise UsageError(f"{name} must begin with https://, unless it is on this machine, and takes no password")


def _origin(name: str, url: str) -> str:
    _check_private(name, url)
    parts = urlsplit(url)
    if parts.path.strip("/") or not re.fullmatch(r"[a-z0-9.:\[\]-]+", parts.netloc.lower()):
        raise UsageError(f"{name} takes a host and no path, as in https://lectures.example.edu")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def _check_player(template: str) -> None:
    try:
        fields = [(name, form, mark) for _, name, form, mark in Formatter().parse(template) if name is not None]
    except ValueError as error:
        raise UsageError(f"player_url has a stray brace: {error}") from None
    if not re.match(r"https?://[^/{}?#]+[/?#]", template):
        raise UsageError("player_url must be like https://video.example.edu/watch/{stem}?t={start}")
    if any(name not in PLAYER_FIELDS or form or mark for name, form, mark in fields):
        raise UsageError(f"the fields in player_url are {', '.join(f'{{{name}}}' for name in PLAYER_FIELDS)}")
