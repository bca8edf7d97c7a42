"""Search by picture: product-quantised sparse codes of edges, a cosine-histogram index, and a geometric check.

Each name is loaded on first use, so that importing `versions` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from index.pictures.versions import SHIPPED_CODEBOOK

if TYPE_CHECKING:
    from index.pictures.codebook import Codebook
    from index.pictures.describing import describe
    from index.pictures.pages import PageCodes
    from index.pictures.photos import Photo, describe_photo
    from index.pictures.searching import PictureIndex
    from index.pictures.training import train_codebook
    from index.pictures.updating import update

__all__ = [
    "SHIPPED_CODEBOOK",
    "Codebook",
    "PageCodes",
    "Photo",
    "PictureIndex",
    "describe",
    "describe_photo",
    "train_codebook",
    "update",
]
_HOMES = {"Codebook": "codebook", "PageCodes": "pages", "describe": "describing", "Photo": "photos"}
_HOMES |= {"describe_photo": "photos", "PictureIndex": "searching", "train_codebook": "training", "update": "updating"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
