"""The picture of a query, read as an image in the archive is: upright, on a backdrop, and within the same limits."""

from pathlib import Path

from courselens.errors import UsageError
from courselens.scratch import scratch_folder
from pipeline_lib.errors import MediaError
from pipeline_lib.media.image import read_image
from pipeline_lib.raster import Pixels, decode_grey


def grey_picture(image: bytes | Path) -> Pixels:
    """Return the first picture in an image file, or in its bytes."""
    if isinstance(image, Path):
        return _read(image, str(image))
    with scratch_folder() as folder:
        (path := folder / "query").write_bytes(image)
        return _read(path, "the image")


def _read(path: Path, name: str) -> Pixels:
    try:
        jpeg = next(read_image(path)).jpeg
    except MediaError as error:
        raise UsageError(f"cannot search with {name}: {error}") from error
    return decode_grey(jpeg)
