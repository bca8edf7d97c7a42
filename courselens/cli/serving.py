"""The commands for the server and its tokens."""

import shlex
import sys
from datetime import UTC, datetime

import click

from courselens.cli import output
from courselens.cli.options import json_option, library_option

MOST_WORKERS = 4
"""By default. They answer some hundreds of searches a second, and each holds the embedder."""


@click.command()
@library_option
@click.option("--host", default="127.0.0.1", show_default=True, metavar="H", help="Any other needs sign-in.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="P", help="0: any.")
@click.option("--workers", type=int, metavar="N", help=f"Processes.  [default: the cores, up to {MOST_WORKERS}]")
def serve(library: str | None, host: str, port: int, workers: int | None) -> None:
    """Serve the web page and the API."""
    from courselens.jobs.serve import serve
    from courselens.settings import load_settings

    def ready(url: str) -> None:
        output.note(f"Serving {url}. Ctrl-C stops it.")

    settings = load_settings(library=library)
    workers = min(settings.workers, MOST_WORKERS) if workers is None else workers
    serve(host=host, port=port, workers=workers, ready=ready, settings=settings)


def offer(library: str) -> None:
    """Name the command that serves a library, and run it for someone at a terminal who wants it."""
    output.show("")
    output.show(f"To see this in a browser: courselens serve --library {shlex.quote(library)}")
    if sys.stdin.isatty() and sys.stdout.isatty() and click.confirm("Start it now?", default=True, err=True):
        click.get_current_context().invoke(serve, library=library)


@click.group()
def tokens() -> None:
    """Add, list and revoke programs' tokens for the API."""


@tokens.command()
@click.argument("name")
@click.option("--group", "groups", multiple=True, metavar="G", help="It sees what this group does. May be repeated.")
@click.option("--staff", is_flag=True, help="It sees everything.")
@click.option("--days", default=365, show_default=True, metavar="N", help="How long it lasts.")
@library_option
def add(name: str, groups: tuple[str, ...], staff: bool, days: int, library: str | None) -> None:
    """Print a new token. It cannot be shown again."""
    from courselens.jobs.tokens import add_token

    click.echo(add_token(name, groups=groups, staff=staff, days=days, library=library))


@tokens.command("list")
@library_option
@json_option
def list_(library: str | None, as_json: bool) -> None:
    """Show the tokens that are valid, without their secrets."""
    from courselens.jobs.tokens import list_tokens

    found = list_tokens(library=library)
    if as_json:
        output.show_json({"tokens": found})
        return
    for token in found:
        sees = "staff" if token.staff else ", ".join(token.groups) or "no group"
        output.show(f"{token.name}: {sees}, until {datetime.fromtimestamp(token.expires, UTC).date()}")


@tokens.command()
@click.argument("name")
@library_option
def revoke(name: str, library: str | None) -> None:
    """End a token."""
    from courselens.jobs.tokens import revoke_token

    revoke_token(name, library=library)


COMMANDS = (serve, tokens)
