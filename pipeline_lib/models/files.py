"""The files that hold the networks' weights. Importing this module loads no heavy library."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class ModelFiles:
    """The first two decide a page's words, and the third only its regions."""

    detector: Path
    """The backbone and the line head, as safetensors."""
    recogniser: Path
    """An ONNX file with PP-OCR's inputs and outputs, which lists its characters in its metadata."""
    regions: Path
    """The box head, the entropy field, the CRF and the GCN, as safetensors."""

    @classmethod
    def within(cls, folder: Path) -> "ModelFiles":
        """The files of a folder that holds them under their usual names."""
        return cls(folder / DETECTOR, folder / RECOGNISER, folder / REGIONS)


DETECTOR, RECOGNISER, REGIONS = "detector.safetensors", "recogniser.onnx", "regions.safetensors"

BUNDLED = ModelFiles.within(Path(__file__).with_name("weights"))
"""The models that `pipeline_lib.versions` names. The README beside them is their model card."""
SKIMMER = BUNDLED.recogniser.with_name("skimmer.onnx")
"""The small network that reads plain print ahead of the bundled recogniser."""
