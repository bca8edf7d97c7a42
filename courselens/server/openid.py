"""Sign-in by OpenID Connect: the authorization code flow with PKCE, through Authlib."""

from collections.abc import Mapping
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from starlette.requests import Request
from starlette.responses import Response

from courselens.errors import UsageError
from courselens.learners.records import learner_id
from courselens.server.options import Serving
from courselens.server.passes import Person
from courselens.services.outage import ServiceError
from courselens.sources.restrictions import group_name

CALLBACK = "/auth/callback"
WAIT_SECONDS = 10


class OpenId:
    """The provider of `serving`. Its description is fetched when the first person signs in."""

    def __init__(self, serving: Serving) -> None:
        self._serving, self._issuer = serving, (serving.oidc_issuer or "").rstrip("/")
        scope = " ".join(dict.fromkeys(("openid", *serving.oidc_scopes)))
        self._client = OAuth().register(
            "provider",
            client_id=serving.oidc_client_id,
            client_secret=serving.oidc_client_secret,
            server_metadata_url=f"{self._issuer}/.well-known/openid-configuration",
            client_kwargs={"scope": scope, "code_challenge_method": "S256", "timeout": WAIT_SECONDS},
        )

    async def begin(self, request: Request) -> Response:
        """Send the browser to the provider."""
        try:
            answer: Response = await self._client.authorize_redirect(request, f"{self._serving.public_url}{CALLBACK}")
        except (httpx2.HTTPError, ValueError, RuntimeError) as error:
            raise self._outage(error) from None
        return answer

    async def finish(self, request: Request) -> Person:
        """Check what the browser brings back. Providers put groups in the ID token, or only in the user's profile."""
        try:
            token = await self._client.authorize_access_token(request)
            if "userinfo" not in token:
                raise UsageError("a sign-in failed: the provider sent no ID token")
            claims, wanted = (
                dict(token["userinfo"]),
                (self._serving.oidc_groups_claim, self._serving.oidc_learner_claim),
            )
            if (
                any(_claim(claims, name) is None for name in wanted)
                and "userinfo_endpoint" in self._client.server_metadata
            ):
                claims = {**await self._client.userinfo(token=token), **claims}
        except AuthlibBaseError as error:
            raise UsageError(f"a sign-in failed: {str(error.error)[:40]!r}") from None
        except httpx2.HTTPError as error:
            raise self._outage(error) from None
        return person_of(claims, self._serving)

    def _outage(self, error: Exception) -> ServiceError:
        return ServiceError(f"the identity provider {self._issuer} does not answer as one ({type(error).__name__})")


def person_of(claims: Mapping[str, Any], serving: Serving) -> Person:
    if type(learner := _claim(claims, serving.oidc_learner_claim)) not in (str, int):
        raise UsageError(f"a sign-in failed: the provider sent no claim {serving.oidc_learner_claim!r}")
    named = _claim(claims, serving.oidc_groups_claim)
    groups = frozenset(group_name(str(g)) for g in (named if isinstance(named, list) else [named]) if g is not None)
    name = str(claims.get("name") or claims.get("preferred_username") or learner)
    return Person(name, groups, not groups.isdisjoint(map(group_name, serving.staff_groups)), learner_id(str(learner)))


def _claim(claims: Mapping[str, Any], name: str) -> Any:
    """A name with dots is a claim's own, as an address is, or else a path, as Keycloak's ``realm_access.roles`` is."""
    outer, _, inner = name.partition(".")
    if name in claims or not isinstance(claims.get(outer), Mapping):
        return claims.get(name)
    return _claim(claims[outer], inner)
