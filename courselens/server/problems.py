"""How a failure is told: ``{"detail": "..."}`` with a status. Causes that name the team's machines are for staff."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from courselens.errors import CourselensError, UsageError
from courselens.finding import NotFound
from pipeline_lib.errors import ModelUnavailable

UNAVAILABLE = "the archive cannot answer just now. The server's log has the cause"

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Problem:
    """Why a request failed."""

    detail: str


def problem(status: HTTPStatus, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


def tell_problems(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        """The input is not quoted, as it may be a token."""
        faults = (f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()[:5])
        return problem(HTTPStatus.UNPROCESSABLE_ENTITY, "; ".join(faults))

    @app.exception_handler(UsageError)
    async def wrong(_: Request, error: UsageError) -> JSONResponse:
        return problem(HTTPStatus.NOT_FOUND if isinstance(error, NotFound) else HTTPStatus.BAD_REQUEST, str(error))

    @app.exception_handler(ModelUnavailable)
    @app.exception_handler(CourselensError)
    async def unavailable(request: Request, error: Exception) -> JSONResponse:
        log.warning("%s", error)
        person = getattr(request.state, "person", None)
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, str(error) if person and person.staff else UNAVAILABLE)
