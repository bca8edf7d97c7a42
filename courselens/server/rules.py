"""Who may call a route. The rule and the rate are checked before a body is read, and no route can be without them."""

import math
import time
from collections.abc import Callable, Coroutine
from enum import StrEnum
from http import HTTPStatus
from typing import Annotated, Any, ClassVar

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool
from starlette.types import Message

from courselens.server.problems import Problem
from courselens.server.site import LOCAL, Asker, Site

HEAVY_COST = 30
"""A search by image or an export counts as this many requests."""
BODY_BYTES, UPLOAD_BYTES = 16_000, 50_000_000
"""The most that a request may bring, and the most with a photo. A phone's largest take about 30 MB."""
TRUSTED_RATE = 10
"""Staff and programs may ask this many times as fast as a student. So may an address, which a campus may share."""


class Rule(StrEnum):
    """Each admits fewer than the one before."""

    ANYONE = "anyone"
    MEMBER = "anyone who has signed in, and programs"
    LEARNER = "anyone who has signed in"
    STAFF = "staff"


class RuledRoute(APIRoute):
    """A route that knows who may call it, and what a call costs them."""

    rule: ClassVar[Rule]
    cost: ClassVar[int]
    body_bytes: ClassVar[int]

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        answer = super().get_route_handler()

        async def ruled(request: Request) -> Response:
            site, began = site_of(request), time.perf_counter()
            try:
                await _admit(site, request, self.rule, self.cost)
                return await answer(_limited(request, self.body_bytes))
            finally:
                site.metrics.seconds.labels(self.path).observe(time.perf_counter() - began)

        return ruled


def router_for(rule: Rule, tag: str, cost: int = 1, body_bytes: int = BODY_BYTES) -> APIRouter:
    return APIRouter(
        route_class=type("RuledRoute", (RuledRoute,), {"rule": rule, "cost": cost, "body_bytes": body_bytes}),
        tags=[tag],
        dependencies=[] if rule is Rule.ANYONE else [Depends(HTTPBearer(auto_error=False, scheme_name="token"))],
        responses={"4XX": {"model": Problem}, "503": {"model": Problem}},
    )


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def secret_of(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else request.cookies.get(site_of(request).cookie)


async def _admit(site: Site, request: Request, rule: Rule, cost: int) -> None:
    person = None if site.serving.sign_in else LOCAL
    if person is None and (secret := secret_of(request)):
        person = await run_in_threadpool(site.holder, secret)
    request.state.person = person
    if person:
        asker = f"learner {person.learner}" if person.learner else f"program {person.name}"
    else:
        asker = f"address {request.client.host if request.client else ''}"
    rate = site.serving.rate_limit * (1 if person and person.learner and not person.staff else TRUSTED_RATE)
    if wait := site.rates.charge(asker, cost / rate):
        detail = f"too many requests: the limit is {rate:,} a second"
        raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, detail, {"retry-after": str(math.ceil(wait))})
    if rule is Rule.ANYONE:
        return
    if person is None:
        raise HTTPException(HTTPStatus.UNAUTHORIZED, "sign in, or send a token", {"www-authenticate": "Bearer"})
    if (rule is Rule.STAFF and not person.staff) or (rule is Rule.LEARNER and not person.learner):
        raise HTTPException(HTTPStatus.FORBIDDEN, f"this is for {rule}")


def _limited(request: Request, most: int) -> Request:
    """Refuse a long body by its stated length, or as it arrives if it states none."""
    received = 0

    def check(size: int) -> None:
        if size > most:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the request is over the limit of {most:,} bytes")

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        check(received := received + len(message.get("body", b"")))
        return message

    check(int(request.headers.get("content-length", 0)))
    return Request(request.scope, receive)


async def _asker(request: Request) -> Asker:
    return Asker(site_of(request), request.state.person)


Asking = Annotated[Asker, Depends(_asker)]
"""For routes that visitors cannot call."""
