"""The fonts and pictures that pages are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import cv2
import matplotlib
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.training.synthetic.fonts import Fonts, find_fonts

PHOTO_SIDE = 640
# These ship in scikit-image, and are CC0 or have no known copyright restrictions.
_BUNDLED_PHOTOS = (
    "astronaut.png brick.png camera.png cell.png chelsea.png coffee.png coins.png grass.png gravel.png horse.png "
    "hubble_deep_field.jpg ihc.png retina.jpg rocket.jpg"
)
_ASTRONAUT_HEAD, _HOPPER_HEAD = np.s_[15:190, 155:295], np.s_[95:340, 168:362]


@dataclass(frozen=True, slots=True)
class Assets:
    """All that `generate` reads besides its seed."""

    fonts: Fonts
    photos: tuple[Pixels, ...]
    """Pictures that ship with scikit-image."""
    illustrations: tuple[Pixels, ...]
    """Pictures from the caller's folders."""
    heads: tuple[Pixels, ...]


def load_assets(photos: Sequence[Path] = ()) -> Assets:
    """Find the fonts and read the pictures, with the JPEG and PNG files under the folders ``photos``."""
    bundled, samples = Path(str(files("skimage"))) / "data", Path(matplotlib.get_data_path()) / "sample_data"
    own = sorted(p for folder in photos for p in folder.rglob("*") if p.suffix.lower() in {".jpg", ".jpeg", ".png"})
    return Assets(
        find_fonts(),
        tuple(_read(bundled / name) for name in _BUNDLED_PHOTOS.split()),
        tuple(map(_read, own)),
        (_read(bundled / "astronaut.png")[_ASTRONAUT_HEAD], _read(samples / "grace_hopper.jpg")[_HOPPER_HEAD]),
    )


def _read(path: Path) -> Pixels:
    pixels = cv2.imread(str(path), cv2.IMREAD_COLOR)
    if pixels is None:
        raise ValueError(f"{path} is not a readable picture")
    scale = min(PHOTO_SIDE / max(pixels.shape), 1)
    return np.asarray(cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)
