"""All the networks together, the programs that are run on them, and their weights on disk."""

from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor, nn

from pipeline_lib.models.files import ModelFiles
from pipeline_lib.models.networks.crf import Crf, cell_features
from pipeline_lib.models.networks.detector import Detector, centred
from pipeline_lib.models.networks.field import EntropyField
from pipeline_lib.models.networks.gcn import Gcn
from pipeline_lib.models.weights_file import WORDS_PARTS, read_weights

HALVED = 256
"""Tensors with more values than this are stored in 16 bits. Biases and running statistics keep 32."""


class Networks(nn.Module):
    """Its methods ``page``, ``lines``, ``features`` and ``units`` are what `pipeline_lib.models.runtime` runs."""

    def __init__(self, detector: Detector | None = None) -> None:
        super().__init__()
        self.detector, self.field, self.crf, self.gcn = detector or Detector(), EntropyField(), Crf(), Gcn()
        self.to(memory_format=torch.channels_last).eval()  # type: ignore[call-overload]

    def page(self, views: Tensor) -> tuple[Tensor, ...]:
        """The map of lines, the entropy field, and for each cell its marginals, box, quality and key content."""
        lines, cells = self.detector(views)
        field = self.field(centred(views))
        labels = self.crf(cell_features(lines, cells, field)).softmax(1)
        return lines, field, torch.cat([labels, cells.sides, cells.quality.sigmoid(), cells.key.sigmoid()], 1)

    def lines(self, views: Tensor) -> tuple[Tensor, ...]:
        """The map of lines alone, for a closer look."""
        return (self.detector.lines(self.detector.backbone(centred(views))),)

    def features(self, views: Tensor) -> tuple[Tensor, ...]:
        """The backbone's three deepest levels, by which a gaze path is described."""
        return tuple(self.detector.backbone(centred(views))[1:])

    def units(self, nodes: Tensor, edges: Tensor, neighbours: Tensor) -> tuple[Tensor, ...]:
        """The GCN's logits."""
        return tuple(self.gcn(nodes, edges, neighbours))

    @classmethod
    def load(cls, models: ModelFiles) -> "Networks":
        networks = cls()
        weights = read_weights(models.detector) | read_weights(models.regions)
        networks.load_state_dict({name: torch.from_numpy(values) for name, values in weights.items()})
        return networks

    def save(self, path: Path, *, words: bool) -> None:
        """Write the weights of the words stage, or else those of the regions stage."""
        chosen = {name: values for name, values in self.state_dict().items() if name.startswith(WORDS_PARTS) == words}
        stored = {
            name: values.half() if values.numel() > HALVED and values.ndim > 1 else values
            for name, values in chosen.items()
        }
        draft = path.with_suffix(".part")
        draft.write_bytes(save({name: values.cpu().contiguous() for name, values in stored.items()}))
        draft.replace(path)
