"""The results of the commands for models as lines of text."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from courselens.cli.output import counted, minute, show
from courselens.cli.upkeep_output import show_reindex
from courselens.jobs.comparison import MAIN_SCORES

if TYPE_CHECKING:
    from courselens.jobs.codebooks import CodebookReport
    from courselens.jobs.enrich import EnrichReport
    from courselens.jobs.evaluate import Evaluation
    from courselens.jobs.hub_models import Fetched
    from courselens.jobs.models import Model
    from courselens.jobs.train import TrainReport


def show_codebook(report: CodebookReport) -> None:
    show(f"{report.folder} holds {report.start} with a codebook learned from {report.pages:,} pages.")
    show(f"`courselens reindex --model {shlex.quote(report.folder)}` codes the stored pages with it.")


def show_evaluation(evaluation: Evaluation) -> None:
    show(f"{evaluation.model} on {counted(evaluation.pages, 'page')}:")
    for name, value in evaluation.scores.items():
        show(f"  {name:<32}{value:.3f}")


def show_training(report: TrainReport) -> None:
    whose = f"all by {', '.join(report.held_authors)}" if report.held_authors else "by authors that the training saw"
    show(f"Trained {report.start} for {counted(report.steps, 'step')} on {counted(report.trained, 'page')}.")
    show(f"Held out: {counted(report.held_out, 'page')}, {whose}.")
    _show_comparison(report)
    show(f"`courselens models add {shlex.quote(report.out)}` keeps it in a library.")


def show_enrichment(report: EnrichReport) -> None:
    pages = f"{counted(report.automatic, 'page')} of the archive and {report.labelled:,} labelled"
    show(f"Trained {report.start} on {pages}, leaving out {report.left_out:,} of the evaluation set.")
    _show_comparison(report)
    if report.reindex:
        show(f"It is listed as {report.model}.")
        show_reindex(report.reindex)
    else:
        show(f"The live model stays. `courselens models activate {report.model}` would make the new one live.")


def show_models(models: Sequence[Model]) -> None:
    for model in models:
        added = f", added {minute(model.added)}, with its own {' and '.join(model.own)}" if model.added else ""
        show(f"{model.name}{' (live)' if model.live else ''}{added}")
        show(f"  {model.origin}")
        if main := [f"{name} {model.scores[name]:.3f}" for name in MAIN_SCORES if name in model.scores]:
            show(f"  {', '.join(main)}")


def show_added(model: Model) -> None:
    show_models([model])
    if not model.live:
        show(f"`courselens models activate {model.name}` makes it live.")


def show_removed(model: Model) -> None:
    show(f"{model.name} is no longer listed. A prune deletes its files once no kept generation needs them.")


def show_fetched(fetched: Fetched) -> None:
    show(f"Ready in {fetched.model_cache}:")
    show(f"  speech model {fetched.speech_model or 'none'}")
    show(f"  embedder {fetched.embedder or 'none'}")


def _show_comparison(report: TrainReport | EnrichReport) -> None:
    show(f"  {'':<14}{'before':>8}{'after':>8}")
    for name in MAIN_SCORES:
        if name in report.before or name in report.after:
            show(f"  {name:<14}{_cell(report.before, name)}{_cell(report.after, name)}")
    show(f"The new model is {'' if report.better else 'not '}better: {report.reason}.")


def _cell(scores: Mapping[str, float], name: str) -> str:
    return f"{scores[name]:>8.3f}" if name in scores else f"{'-':>8}"
