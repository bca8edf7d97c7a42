"""Writes a data set of generated pages."""

from pathlib import Path

import click

from pipeline_lib.training.samples import write_samples
from pipeline_lib.training.synthetic import generate_samples


@click.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--count", type=click.IntRange(min=1), default=1000, show_default=True, help="How many pages.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Each gives other pages.")
@click.option(
    "--photos",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="A folder of JPEG or PNG pictures to put on slides. Repeat it for more folders.",
)
def main(out: Path, count: int, seed: int, photos: tuple[Path, ...]) -> None:
    """Write generated pages with their labels to the Parquet file OUT."""
    click.echo(f"Wrote {write_samples(out, generate_samples(count, seed, photos))} pages to {out}")


if __name__ == "__main__":
    main()
