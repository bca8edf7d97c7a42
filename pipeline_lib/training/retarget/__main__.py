"""Trains the retargeting weights."""

from pathlib import Path

import click
import numpy as np
import onnx
from safetensors.numpy import save

from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine
from pipeline_lib.retarget.model import OBJECTS
from pipeline_lib.training.retarget.examples import gather
from pipeline_lib.training.retarget.fitting import fit
from pipeline_lib.training.retarget.mobilenet import export


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--objects",
    metavar="CACHE",
    type=click.Path(file_okay=False, path_type=Path),
    help=f"First fetch MobileNetV3 into this folder, and write the package's {OBJECTS.name} from it.",
)
def main(corpus: Path, out: Path, objects: Path | None) -> None:
    """Train on generated pages and the open files of CORPUS, and write the safetensors file OUT."""
    if objects:
        onnx.save(export(objects), OBJECTS)
    examples = list(gather(corpus))
    weights = fit(examples, engine(BUNDLED))
    out.write_bytes(save({name: np.ascontiguousarray(values) for name, values in weights.items()}))
    click.echo(f"Trained on {len(examples)} pictures, and wrote {out}")


if __name__ == "__main__":
    main()
