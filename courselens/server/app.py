"""Puts the routes and their guards together as an ASGI application."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.middleware.gzip import DEFAULT_EXCLUDED_CONTENT_TYPES, GZipMiddleware
from starlette.middleware.sessions import SessionMiddleware

from courselens.server.guard import Guard
from courselens.server.metrics import Counting
from courselens.server.openid import OpenId
from courselens.server.problems import tell_problems
from courselens.server.routes import files, learning, media, page, pictures, search, signing, staff
from courselens.server.site import Site
from courselens.settings import Settings

PACKED = (*DEFAULT_EXCLUDED_CONTENT_TYPES, "application/octet-stream", "application/pdf")
SIGN_IN_SECONDS = 1800
"""For getting through the identity provider's pages."""


def create_app(settings: Settings, key: str | None = None) -> FastAPI:
    """Return the API and the page of a library. Raises `CourselensError` if that cannot be opened.

    Processes that serve one address must share the `key`, unless they have a client secret.
    """
    site, serving = Site(settings), settings.serving

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(site.personaliser):
            yield

    middleware = [
        Middleware(Counting, site.metrics),
        Middleware(Guard, serving),
        Middleware(GZipMiddleware, compresslevel=1, exclude_content_types=PACKED),
    ]
    if serving.oidc_issuer:
        # Its cookie holds only a sign-in under way.
        key = serving.oidc_client_secret or key or secrets.token_hex()
        middleware.append(
            Middleware(SessionMiddleware, key, f"{site.cookie}-sign-in", SIGN_IN_SECONDS, https_only=serving.https)
        )
    app = FastAPI(
        title="Courselens",
        version=version("courselens"),
        summary="Search courseware and lecture recordings by region, page and second.",
        openapi_url=None,  # FastAPI's own routes have no rule, and its pages load scripts from another host
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        middleware=middleware,
        lifespan=lifespan,
    )
    app.state.site, app.state.provider = site, OpenId(serving) if serving.oidc_issuer else None
    tell_problems(app)
    for module in (search, files, pictures, media, learning, staff, signing, page):
        for router in module.ROUTERS:
            app.include_router(router)
    return app
