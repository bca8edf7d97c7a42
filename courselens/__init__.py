"""Search courseware and lecture recordings by region, page and second.

Each command is a function here. They are imported on first use, so that no command pays for another's libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from courselens.errors import CourselensError

if TYPE_CHECKING:
    from courselens.jobs.analyze import analyze
    from courselens.jobs.demo import demo
    from courselens.jobs.enrich import enrich
    from courselens.jobs.erase import erase
    from courselens.jobs.evaluate import evaluate
    from courselens.jobs.ingest import ingest
    from courselens.jobs.models import activate_model, add_model, list_models, remove_model
    from courselens.jobs.prune import prune
    from courselens.jobs.reindex import reindex
    from courselens.jobs.rollback import rollback
    from courselens.jobs.search import search
    from courselens.jobs.status import status
    from courselens.jobs.train import train
    from courselens.jobs.verify import verify
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        job = "models" if name.endswith(("_model", "_models")) else name
        return getattr(import_module(f"courselens.jobs.{job}"), name)


__all__ = [
    "CourselensError",
    "activate_model",
    "add_model",
    "analyze",
    "demo",
    "enrich",
    "erase",
    "evaluate",
    "ingest",
    "list_models",
    "prune",
    "reindex",
    "remove_model",
    "rollback",
    "search",
    "status",
    "train",
    "verify",
]
