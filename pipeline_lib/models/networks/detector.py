"""The detector: one backbone under a head for lines and a head for boxes."""

from torch import Tensor, nn

from pipeline_lib.models.networks.backbone import Backbone
from pipeline_lib.models.networks.box_head import BoxHead, Cells
from pipeline_lib.models.networks.line_head import LineHead


class Detector(nn.Module):
    """Takes views as ``batch x height x width x 3`` bytes in blue, green, red order."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone, self.lines, self.boxes = Backbone(), LineHead(), BoxHead()

    def forward(self, views: Tensor) -> tuple[Tensor, Cells]:
        picture = centred(views)
        levels = self.backbone(picture)
        return self.lines(levels), self.boxes(self.boxes.gather(picture, levels))


def centred(views: Tensor) -> Tensor:
    """Turn views into what the backbone takes: channels first, in -1..1."""
    return views.permute(0, 3, 1, 2).float() / 127.5 - 1
