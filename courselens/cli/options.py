"""The flags, the kinds of value and the exit statuses that commands share."""

from collections.abc import Iterable
from typing import Any

import click

PROGRAM = "courselens"
FAILED, WRONG_CALL, INTERRUPTED = 1, 2, 130
"""Exit statuses."""

PATH = click.Path(readable=False)
"""A shell completes it. Only the job checks it, since it may be a name or an address instead."""


class OneOf(click.Choice[str]):
    """A choice in either case, whose refusal names the nearest."""

    def __init__(self, choices: Iterable[str]) -> None:
        super().__init__([str(choice) for choice in choices], case_sensitive=False)

    def get_invalid_choice_message(self, value: Any, ctx: click.Context | None) -> str:
        from courselens.typos import nearest

        return f"it must be one of {', '.join(self.choices)}, not {value!r}; {nearest(value, self.choices)}"


library_option = click.option(
    "--library",
    type=PATH,
    metavar="L",
    help="The library: a folder or s3://bucket/prefix.  [default: ./courselens-library]",
)
workers_option = click.option(
    "--workers", type=int, metavar="N", help="Cores to use.  [default: all that memory allows]"
)
queries_option = click.option(
    "--queries", type=PATH, metavar="FILE", help="A CSV file of judged queries, on which the result must be no worse."
)
tolerance_option = click.option(
    "--tolerance", type=float, metavar="SHARE", help="How much the checks let be lost.  [default: 0.2]"
)
embedder_option = click.option(
    "--embedder", type=PATH, metavar="NAME", help="A name on the hub, a folder, or none.  [default: the live one]"
)
speech_model_option = click.option(
    "--speech-model", type=PATH, metavar="NAME", help="A name on the hub, or a folder.  [default: the live one]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
no_speech_option = click.option("--no-speech", is_flag=True, help="Transcribe nothing. Captions are still read.")
