"""The server's Prometheus metrics. Their labels name routes and statuses, never a person, a course or a query."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Metrics:
    """Those of one process."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.answers = Counter("courselens_answers", "Answers, by HTTP status.", ["status"], registry=registry)
        self.seconds = Histogram("courselens_answer_seconds", "Time to answer, by route.", ["route"], registry=registry)
        self.generation = Gauge("courselens_generation", "The number of the live generation.", registry=registry)
        self.contents = Gauge("courselens_contents", "Distinct files that can be found.", registry=registry)
        self.updated = Gauge("courselens_updated_seconds", "When the library last changed.", registry=registry)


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
