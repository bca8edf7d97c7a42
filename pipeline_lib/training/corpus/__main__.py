"""The command that writes the corpus's data sets."""

from pathlib import Path

import click

from pipeline_lib.errors import MediaError
from pipeline_lib.training.corpus.build import build


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out_dir", type=click.Path(file_okay=False, path_type=Path))
def main(corpus: Path, out_dir: Path) -> None:
    """Write the pages of CORPUS, with their labels, as Parquet files in OUT_DIR."""
    try:
        counts = build(corpus, out_dir)
    except (MediaError, OSError) as error:
        raise click.ClickException(str(error)) from error
    for name, authors in counts.items():
        click.echo(f"{name}.parquet: {authors.total()} pages")
        for author, count in sorted(authors.items()):
            click.echo(f"  {count:4} {author}")


if __name__ == "__main__":
    main()
