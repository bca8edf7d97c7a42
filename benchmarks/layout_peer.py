"""rapid-layout as the peer of `benchmarks.layout`. It brings a second OpenCV, so it has an environment of its own."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.environments import python_with
from pipeline_lib.records import Box, Kind, Region
from pipeline_lib.training.metrics import Prediction, score
from pipeline_lib.training.samples import Sample

VERSION = "1.2.1"
KINDS = {
    "text": Kind.TEXT,
    "title": Kind.TITLE,
    "figure": Kind.FIGURE,
    "figure_caption": Kind.TEXT,
    "table": Kind.TABLE,
    "table_caption": Kind.TEXT,
    "footer": Kind.FURNITURE,
    "reference": Kind.TEXT,
    "equation": Kind.FORMULA,
}
HEADERS = (Kind.FURNITURE, Kind.TITLE)
"""It learnt from papers, whose running header stands where a slide's title does."""
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5)
"""The last is its default."""
SCORED = ("region_f1", "region_iou", "figure_ap50", "table_ap50", "mean_ap50", "title_found", "macro_f1")
"""It gives no lines and no salience."""
TERMS = (
    f"rapid-layout {VERSION} runs its bundled model on pixels. Each of its scores is its best on those very pages, "
    f"over thresholds from {THRESHOLDS[0]} to {THRESHOLDS[-1]} and with its headers as furniture or as titles. "
    "It has no class for code, handwriting or a presenter, which count as 0 in its macro F1 where the labels have them."
)

Found = Sequence[tuple[str, Box, float]]


def run(part: str, folder: Path) -> Any:
    """Return what ``rapid_boxes.py`` says of a folder of JPEG pages. The first call installs the peer."""
    python = python_with("rapid-layout", VERSION, "onnxruntime")
    script = Path(__file__).with_name("rapid_boxes.py")
    return json.loads(subprocess.check_output([python, "-I", script, part, folder, str(THRESHOLDS[0])]))


def best_scores(samples: Sequence[Sample], found: Sequence[Found]) -> dict[str, float | None]:
    """Give each score under the setting that suits it best."""
    tables = []
    for least, header in product(THRESHOLDS, HEADERS):
        predictions = (_prediction(boxes, least, KINDS | {"header": header}) for boxes in found)
        tables.append(asdict(score(zip(samples, predictions, strict=True))))
    return {name: max((t[name] for t in tables if t[name] is not None), default=None) for name in SCORED}


def _prediction(found: Found, least: float, kinds: Mapping[str, Kind]) -> Prediction:
    regions = [
        Region(kinds[name], (x0, y0, x1, y1), "", sure, sure) for name, (x0, y0, x1, y1), sure in found if sure >= least
    ]
    return Prediction(regions, ())
