"""The server's Prometheus metrics. Their labels name routes and statuses, never a person, a course or a query."""

import os
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The variable by which processes pool their metrics."""


class Metrics:
    """Those of one server, however many processes it has."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        gauge = partial(Gauge, registry=registry, multiprocess_mode="mostrecent")
        self.answers = Counter("courselens_answers", "Answers, by HTTP status.", ["status"], registry=registry)
        self.seconds = Histogram("courselens_answer_seconds", "Time to answer, by route.", ["route"], registry=registry)
        self.generation = gauge("courselens_generation", "The number of the live generation.")
        self.contents = gauge("courselens_contents", "Distinct files that can be found.")
        self.updated = gauge("courselens_updated_seconds", "When the library last changed.")
        if SHARED_FOLDER in os.environ:
            self._registry = CollectorRegistry()
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]

    def text(self) -> bytes:
        return generate_latest(self._registry)


class Counting:
    """ASGI middleware that counts every answer, refusals included."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._answers = app, metrics.answers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._answers.labels(int(message["status"])).inc()
            await send(message)

        await self._app(scope, receive, counted)
