"""Search courseware and lecture recordings by region, page and second.

Each command is a function here. They are imported on first use, so that no command pays for another's libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from courselens.errors import CourselensError as CourselensError

_JOBS = {
    "analyze": "analyze",
    "codebooks": "learn_codebook",
    "demo": "demo",
    "enrich": "enrich",
    "erase": "erase",
    "evaluate": "evaluate",
    "evaluate_queries": "evaluate_queries",
    "export": "export",
    "hub_models": "fetch_models",
    "ingest": "ingest",
    "learners": "erase_learner export_learner import_enrolments recommend record_event switch_learner",
    "models": "activate_model add_model list_models remove_model",
    "prune": "prune",
    "reindex": "reindex",
    "retarget": "retarget",
    "rollback": "rollback",
    "search": "search",
    "serve": "serve",
    "status": "status",
    "tokens": "add_token list_tokens revoke_token",
    "train": "train",
    "verify": "verify",
}
_HOMES = {name: job for job, names in _JOBS.items() for name in names.split()}

if TYPE_CHECKING:
    from courselens.jobs.analyze import analyze as analyze
    from courselens.jobs.codebooks import learn_codebook as learn_codebook
    from courselens.jobs.demo import demo as demo
    from courselens.jobs.enrich import enrich as enrich
    from courselens.jobs.erase import erase as erase
    from courselens.jobs.evaluate import evaluate as evaluate
    from courselens.jobs.evaluate_queries import evaluate_queries as evaluate_queries
    from courselens.jobs.export import export as export
    from courselens.jobs.hub_models import fetch_models as fetch_models
    from courselens.jobs.ingest import ingest as ingest
    from courselens.jobs.learners import erase_learner as erase_learner
    from courselens.jobs.learners import export_learner as export_learner
    from courselens.jobs.learners import import_enrolments as import_enrolments
    from courselens.jobs.learners import recommend as recommend
    from courselens.jobs.learners import record_event as record_event
    from courselens.jobs.learners import switch_learner as switch_learner
    from courselens.jobs.models import activate_model as activate_model
    from courselens.jobs.models import add_model as add_model
    from courselens.jobs.models import list_models as list_models
    from courselens.jobs.models import remove_model as remove_model
    from courselens.jobs.prune import prune as prune
    from courselens.jobs.reindex import reindex as reindex
    from courselens.jobs.retarget import retarget as retarget
    from courselens.jobs.rollback import rollback as rollback
    from courselens.jobs.search import search as search
    from courselens.jobs.serve import serve as serve
    from courselens.jobs.status import status as status
    from courselens.jobs.tokens import add_token as add_token
    from courselens.jobs.tokens import list_tokens as list_tokens
    from courselens.jobs.tokens import revoke_token as revoke_token
    from courselens.jobs.train import train as train
    from courselens.jobs.verify import verify as verify
else:
    __all__ = ["CourselensError", *_HOMES]

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"courselens.jobs.{_HOMES[name]}"), name)
