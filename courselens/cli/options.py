"""The flags and exit statuses that commands share."""

import click

FAILED, WRONG_CALL, INTERRUPTED = 1, 2, 130
"""Exit statuses."""

library_option = click.option(
    "--library", metavar="L", help="The library: a folder or s3://bucket/prefix.  [default: ./courselens-library]"
)
workers_option = click.option(
    "--workers", type=int, metavar="N", help="Cores to use.  [default: all that memory allows]"
)
queries_option = click.option(
    "--queries", metavar="FILE", help="A CSV file of judged queries, on which the new generation must be no worse."
)
tolerance_option = click.option(
    "--tolerance", type=float, metavar="SHARE", help="How much the checks let be lost.  [default: 0.2]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
no_speech_option = click.option("--no-speech", is_flag=True, help="Transcribe nothing. Captions are still read.")
