"""Photos, screenshots and scans, as a viewer shows them: upright, in sRGB, and on a backdrop that suits them."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from math import sqrt
from pathlib import Path

import cv2
import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from pipeline_lib.errors import MediaError
from pipeline_lib.media.limits import MAX_IMAGE_BYTES, MAX_PIXELS, check_pages, check_pixels, check_size
from pipeline_lib.raster import Pixels, encode
from pipeline_lib.records import Page

KEPT_PIXELS = 2400 * 1800
"""A larger picture is reduced to this area. A board that fills a phone's photo is still legible."""
KEPT_SHORT_SIDE = 1600
"""No reduction goes below this, so a long screenshot or a panorama keeps its print."""
MOST_KEPT_PIXELS = 40_000_000
"""Bounds the memory and the OCR that even such a strip may take."""
MAX_SIDE = 65_500
"""The most that JPEG holds."""
BACKDROPS = (255, 0, 128)
"""The greys to put behind a transparent picture, in order of preference."""
FAINT_CONTRAST = 64
"""Levels of 255. An edge against the backdrop that is fainter than this is hard to read."""
LOST_SHARE = 0.05
"""A backdrop will do if no more of the picture's outline than this fades into it."""

# Pillow knows many more, and hands one of them, EPS, to Ghostscript.
_FORMATS = "JPEG", "PNG", "AVIF", "HEIF", "WEBP", "TIFF", "BMP", "GIF"
_PREVIEW = 1  # the bit of a TIFF directory's NewSubfileType that marks a reduced copy of another
_UPRIGHT = 1  # the EXIF orientation that asks for no turn
_DAMAGE = OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, KeyError, IndexError, struct.error

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def read_image(path: Path) -> Iterator[Page]:
    """Yield the picture in an image file: each page of a TIFF, and the first frame of an animation."""
    check_size(path, MAX_IMAGE_BYTES)
    with path.open("rb") as file:
        with _plain_errors():
            image = Image.open(file, formats=_FORMATS)
            frames = _frames(image)
        for number, frame in enumerate(frames, 1):
            with _plain_errors():
                image.seek(frame)
                pixels = _as_shown(image)
            yield Page(number, encode(pixels))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd metadata, and a pixel limit lower than ours
            yield
    except Image.DecompressionBombError as error:
        raise MediaError(f"the picture is over the limit of {MAX_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise MediaError(f"the file is truncated, or not an image in any of {', '.join(_FORMATS)}") from error
    except _DAMAGE as error:
        raise MediaError("the image is truncated or damaged") from error


def _frames(image: Image.Image) -> list[int]:
    if not isinstance(image, TiffImageFile):
        return [image.tell()]
    frames = []
    for index, _ in enumerate(ImageSequence.Iterator(image)):
        check_pages(index + 1)
        if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _PREVIEW:
            frames.append(index)
    return frames or [0]


def _as_shown(image: Image.Image) -> Pixels:
    check_pixels(*image.size)
    image.draft(None, _kept_size(*image.size))
    image.load()  # which turns a TIFF upright
    profile = image.info.get("icc_profile")
    picture = _in_eight_bits(image)
    if (size := _kept_size(*picture.size)) != picture.size:
        picture = picture.resize(size, Image.Resampling.HAMMING)
    with suppress(*_DAMAGE):  # viewers show a picture whose EXIF is broken
        if (orientation := image.getexif().get(ExifTags.Base.Orientation, _UPRIGHT)) != _UPRIGHT:
            picture = _upright(picture.copy(), orientation)
    opacity = picture.getchannel("A") if picture.has_transparency_data else None
    colour = _in_srgb(_in_mode(picture, picture.mode.removesuffix("A")), profile)
    if opacity and opacity.getextrema() != (255, 255):
        backdrop = _backdrop(np.asarray(colour.convert("L")), np.asarray(opacity))
        colour = Image.composite(colour, Image.new("RGB", colour.size, (backdrop,) * 3), opacity)
    return np.frombuffer(colour.tobytes("raw", "BGR"), np.uint8).reshape(colour.height, colour.width, 3)


def _kept_size(width: int, height: int) -> tuple[int, int]:
    wanted = max(sqrt(KEPT_PIXELS / (width * height)), KEPT_SHORT_SIDE / min(width, height))
    scale = min(1, wanted, sqrt(MOST_KEPT_PIXELS / (width * height)), MAX_SIDE / max(width, height))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def _upright(picture: Image.Image, orientation: object) -> Image.Image:
    """Turn a picture by an EXIF orientation. Its own metadata goes first, which Pillow might fail to write back."""
    picture.info.clear()
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    return ImageOps.exif_transpose(picture)


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Return the image in a mode that can be resampled: L, LA, RGB, RGBA or CMYK."""
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these. Instruments seldom use the whole range, so what is used is spread out.
        values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
        low, high = min(float(values.min()), 0), float(values.max())
        gain = 255 / (high - low or 1)
        return Image.fromarray(cv2.convertScaleAbs(values, alpha=gain, beta=-low * gain))
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    return _in_mode(image, mode)


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    """Pillow's ``convert`` copies a picture that needs no change, as its ``resize`` does."""
    return image if image.mode == mode else image.convert(mode)


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError):  # viewers ignore a profile that is broken or does not fit the picture
            srgb = ImageCms.createProfile("sRGB")
            picture = ImageCms.profileToProfile(picture, BytesIO(profile), srgb, outputMode="RGB") or picture
    return _in_mode(picture, "RGB")


def _backdrop(grey: Pixels, opacity: Pixels) -> int:
    """Choose the grey against which the picture's outline shows. Lettering is nearly all outline; a panel is not."""
    solid = (opacity > opacity.max() // 2).astype(np.uint8)
    outline = grey[solid > cv2.erode(solid, np.ones((3, 3), np.uint8))].astype(np.int16)
    if not outline.size:
        return BACKDROPS[0]
    lost = {
        backdrop: max(float(np.mean(abs(outline - backdrop) < FAINT_CONTRAST)), LOST_SHARE) for backdrop in BACKDROPS
    }
    return min(BACKDROPS, key=lost.__getitem__)
