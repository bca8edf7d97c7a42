"""The one way into training, which alone needs torch."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from courselens.errors import UsageError
from courselens.library.models import Weights, own_weights
from pipeline_lib.errors import MediaError
from pipeline_lib.models.files import REGIONS, ModelFiles
from pipeline_lib.training.samples import Sample


class Tuner:
    """Making one checks that training can run, so a job does that before any long work."""

    def __init__(self, steps: int | None) -> None:
        if steps is not None and steps < 1:
            raise UsageError(f"the number of steps must be 1 or more, not {steps}")
        try:
            from pipeline_lib.training.tuning import DEFAULT_STEPS, fine_tune
        except ModuleNotFoundError as error:
            raise UsageError(f"training needs {error.name}: run `pip install 'courselens[training]'`") from error
        self.steps: int = steps or DEFAULT_STEPS
        self._fine_tune = fine_tune

    def tune(
        self, start: ModelFiles, labelled: Sequence[Sample], automatic: Sequence[Sample] = (), afresh: bool = False
    ) -> Weights:
        """Return all that the new model does not have from the program: its regions, and the start's own words."""
        with tempfile.TemporaryDirectory(prefix="courselens-") as scratch:
            out = Path(scratch, REGIONS)
            try:
                self._fine_tune(labelled, start, out, steps=self.steps, automatic=automatic, afresh=afresh)
            except MediaError as error:
                raise UsageError(f"no model could be trained: {error}") from error
            return own_weights(start) | {REGIONS: out.read_bytes()}
