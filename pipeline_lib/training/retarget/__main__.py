"""Trains the retargeting weights."""

from pathlib import Path

import click
import numpy as np
from safetensors.numpy import save_file

from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine
from pipeline_lib.training.retarget.examples import gather
from pipeline_lib.training.retarget.fitting import fit


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
def main(corpus: Path, out: Path) -> None:
    """Train on generated pages and the open files of CORPUS, and write the safetensors file OUT."""
    examples = list(gather(corpus))
    weights = fit(examples, engine(BUNDLED))
    save_file({name: np.ascontiguousarray(values) for name, values in weights.items()}, out)
    click.echo(f"Trained on {len(examples)} pictures, and wrote {out}")


if __name__ == "__main__":
    main()
