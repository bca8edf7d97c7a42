"""Signing in and out."""

import logging
import re
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated

from fastapi import HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from courselens.errors import CourselensError
from courselens.finding import NotFound
from courselens.server.openid import CALLBACK, OpenId
from courselens.server.passes import SESSION_SECONDS, Person
from courselens.server.rules import HEAVY_COST, Rule, router_for, secret_of, site_of
from courselens.server.site import Site

light, heavy = router_for(Rule.ANYONE, "sign-in"), router_for(Rule.ANYONE, "sign-in", HEAVY_COST)
ROUTERS = (light, heavy)

LONGEST_RETURN = 1000
"""Characters of the address to come back to, which waits in a cookie."""


@dataclass(frozen=True, slots=True)
class Session:
    """Who asks, and what this server offers. A visitor has no `name`."""

    name: str | None
    staff: bool
    learner: bool
    sign_in: bool
    provider: bool
    """Whether `/auth/login` leads to an identity provider."""
    player: bool
    """Whether recordings open in the team's own player."""


class Token(BaseModel):
    """The staff token, or a program's."""

    token: Annotated[str, Field(max_length=1000)]


@light.get("/api/session")
async def session(request: Request) -> Session:
    """Tell who asks."""
    return _session(site_of(request), request.state.person)


@heavy.post("/api/session")
def sign_in_by_token(request: Request, response: Response, given: Token) -> Session:
    """Have a browser keep a token as its cookie."""
    site, secret = site_of(request), given.token.strip()
    # A session's secret is refused, so that nobody can be talked into studying as someone else.
    if (person := site.holder(secret)) is None or person.learner:
        raise HTTPException(HTTPStatus.UNAUTHORIZED, "that is not a valid token", {"www-authenticate": "Bearer"})
    _remember(site, response, secret)
    return _session(site, person)


@light.delete("/api/session", status_code=HTTPStatus.NO_CONTENT, response_class=Response)
def sign_out(request: Request, response: Response) -> None:
    """End the session."""
    site = site_of(request)
    if request.state.person and (secret := secret_of(request)):
        site.passes.sign_out(secret)
    response.delete_cookie(site.cookie, secure=site.serving.https, httponly=True)


@light.get("/auth/login", status_code=HTTPStatus.FOUND, response_class=RedirectResponse)
async def sign_in(request: Request, back: Annotated[str, Query(alias="next")] = "/") -> Response:
    """Go to the identity provider, and afterwards to `next`, which must be a path on this server."""
    provider = _provider(request)
    # Browsers take a backslash for a slash and drop tabs, so either could spell another host.
    request.session["next"] = back if re.fullmatch(rf"/(?!/)[!-\[\]-~]{{0,{LONGEST_RETURN}}}", back) else "/"
    return await provider.begin(request)


@light.get(CALLBACK, status_code=HTTPStatus.SEE_OTHER, response_class=RedirectResponse)
async def signed_in(request: Request) -> Response:
    """Where the identity provider sends the browser back to."""
    site, provider = site_of(request), _provider(request)
    try:
        person = await provider.finish(request)
    except CourselensError as error:
        logging.getLogger(__name__).warning("%s", error)
        return RedirectResponse(f"{request.session.pop('next', '/').partition('#')[0]}#failed", HTTPStatus.SEE_OTHER)
    answer = RedirectResponse(request.session.pop("next", "/"), HTTPStatus.SEE_OTHER)
    _remember(site, answer, await run_in_threadpool(site.passes.issue, person, SESSION_SECONDS))
    return answer


def _provider(request: Request) -> OpenId:
    provider: OpenId | None = request.app.state.provider
    if provider is None:
        raise NotFound("this server has no identity provider")
    return provider


def _remember(site: Site, response: Response, secret: str) -> None:
    response.set_cookie(site.cookie, secret, SESSION_SECONDS, secure=site.serving.https, httponly=True, samesite="lax")


def _session(site: Site, person: Person | None) -> Session:
    serving = site.serving
    name, staff, learner = (person.name, person.staff, bool(person.learner)) if person else (None, False, False)
    return Session(name, staff, learner, serving.sign_in, bool(serving.oidc_issuer), bool(serving.player_url))
