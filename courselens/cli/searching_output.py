"""Hits and the scores of judged queries as lines of text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import click

from courselens.cli.output import corners, counted, excerpt, show
from courselens.clock import clock

if TYPE_CHECKING:
    from courselens.finding import Hit, Link
    from courselens.jobs.evaluate_queries import QueryEvaluation

LISTED_LINKS = 4
LISTED_QUERIES = 10
"""Of those that fared worst. JSON has all links and all queries."""


def show_hits(hits: Sequence[Hit], first: int = 1) -> None:
    """In a terminal the query's words are bold."""
    for rank, hit in enumerate(hits, first):
        page = "" if hit.page is None else f", page {hit.page}"
        second = "" if hit.start is None else f", at {clock(hit.start)} (second {int(hit.start)})"
        show(f"{rank:>2}. {hit.source}{page}{second}")
        if hit.text or hit.title:
            click.echo(f"    {excerpt(hit.text, hit.highlights) if hit.text else f'[{excerpt(hit.title)}]'}")
        if hit.said:
            click.echo(f'    said: "{excerpt(hit.said)}"')
        if hit.links:
            more = f"; and {len(hit.links) - LISTED_LINKS} more" if len(hit.links) > LISTED_LINKS else ""
            show(f"    {'; '.join(_link(link, hit) for link in hit.links[:LISTED_LINKS])}{more}")
        if hit.reason:
            show(f"    {hit.reason}")
        show(f"    {' | '.join(_facts(hit))}")


def show_query_evaluation(evaluation: QueryEvaluation) -> None:
    show(f"On {len(evaluation.queries):,} judged {'query' if len(evaluation.queries) == 1 else 'queries'}:")
    for name, value in evaluation.scores.items():
        show(f"  {name:<12}{value:.3f}")
    if worst := sorted((each for each in evaluation.queries if each.ndcg < 1), key=lambda each: each.ndcg):
        show("The worst, with their nDCG and the rank of their first answer:")
        for each in worst[:LISTED_QUERIES]:
            show(f"  {each.ndcg:.3f}  {each.rank or '-':>2}  {each.query}")


def _facts(hit: Hit) -> Iterator[str]:
    yield f"{hit.kind} region {corners(hit.box)}" if hit.box else hit.kind
    yield f"{hit.course}, {hit.term}" if hit.term else hit.course
    if hit.copies:
        yield f"also in {counted(len(hit.copies), 'other file')}"
    yield f"id {hit.id}"


def _link(link: Link, hit: Hit) -> str:
    name = PurePosixPath(link.source).name
    if link.start is None:
        return f"{'slide' if link.relation == 'slide' else 'also page'} {link.page} of {name}"
    verb = {"said": "spoken of", "angle": "also recorded"}.get(link.relation, "shown")
    return f"{verb} at {clock(link.start)}" + ("" if link.file == hit.file else f" in {name}")
