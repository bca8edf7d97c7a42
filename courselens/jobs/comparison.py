"""Whether one model is better than another, from their scores on the same pages. It loads no heavy library."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from courselens.errors import UsageError

MAIN_SCORES = ("region_f1", "region_iou", "macro_f1", "mean_ap50", "title_found", "salience_ap")
"""One for each thing that the regions stage decides. Those that the labels cannot give are left out."""
MARGIN = 0.01
"""The gain in their mean that is worth a reindex."""
MOST_LOSS = 0.03
"""What any one of them may lose: about one page in a set of thirty."""


@dataclass(frozen=True, slots=True)
class Bar:
    """What a new model must clear."""

    margin: float = MARGIN
    most_loss: float = MOST_LOSS

    def __post_init__(self) -> None:
        if not (-1 <= self.margin <= 1 and 0 <= self.most_loss <= 1):
            raise UsageError("the margin must be from -1 to 1, and the loss that is allowed from 0 to 1")


@dataclass(frozen=True, slots=True)
class Verdict:
    """The outcome of a comparison, with its reason as a clause."""

    better: bool
    reason: str


def compare(before: Mapping[str, float], after: Mapping[str, float], bar: Bar) -> Verdict:
    """Judge the model that scored `after`. A score that only one has counts as 0 for the other, which found nothing."""
    gains = {name: after.get(name, 0.0) - before.get(name, 0.0) for name in MAIN_SCORES if name in {*before, *after}}
    if not gains:
        return Verdict(False, "the labels give none of the main scores")
    gain, worst = fmean(gains.values()), min(gains, key=lambda name: gains[name])
    change = f"the mean of the main scores changes by {gain:+.3f}"
    if gain <= bar.margin:
        return Verdict(False, f"{change}, and must gain more than {bar.margin:g}")
    if -gains[worst] > bar.most_loss:
        return Verdict(False, f"{change}, but {worst} loses {-gains[worst]:.3f}, and may lose only {bar.most_loss:g}")
    return Verdict(True, f"{change}, and none loses more than {bar.most_loss:g}")
