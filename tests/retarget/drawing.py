"""Generated slides and pictures whose regions and subjects are known."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine
from pipeline_lib.raster import encode
from pipeline_lib.reading import PageReader
from pipeline_lib.records import Kind, Page, Region
from pipeline_lib.retarget.planning import plan

WIDTH, HEIGHT = 1280, 720
PHONE = (540, 960)
TITLE = "Gradient descent"
BODY = (
    "Take small steps against the slope of the loss function until nothing improves,",
    "then halve the rate and continue from the best point that was found",
)
RED, GREEN = (30, 30, 220), (40, 200, 40)


def slide(ground="white", ink="black"):
    """Return a wide slide with a title band, a paragraph and a red disc as its figure, and its regions."""
    image = Image.new("RGB", (WIDTH, HEIGHT), ground)
    draw, regions = ImageDraw.Draw(image), []
    draw.rectangle((0, 0, WIDTH, 110), (20, 60, 140))
    for kind, text, top, size in ((Kind.TITLE, TITLE, 25, 52), (Kind.TEXT, "\n".join(BODY), 180, 32)):
        font = ImageFont.load_default(size)
        draw.multiline_text((60, top), text, "white" if kind is Kind.TITLE else ink, font, spacing=10)
        regions.append((kind, draw.multiline_textbbox((60, top), text, font, spacing=10), text))
    draw.ellipse((500, 380, 760, 640), RED[::-1])
    regions.append((Kind.FIGURE, (500, 380, 761, 641), ""))
    shares = [(kind, tuple(np.divide(box, (WIDTH, HEIGHT) * 2).tolist()), text) for kind, box, text in regions]
    return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR), [Region(*each, 0.8) for each in shares]


def landscape(*balls):
    """Return sky over sand, with a patterned ball for each (share across, colour)."""
    pixels = np.full((400, 800, 3), (240, 215, 180), np.uint8)
    pixels[260:] = (160, 200, 215)
    for across, colour in balls:
        for radius in range(60, 0, -12):
            cv2.circle(pixels, (round(across * 800), 230), radius, colour, cv2.FILLED)
            cv2.circle(pixels, (round(across * 800), 230), radius - 6, (20, 20, 20), 2)
    return pixels


def extent(pixels, colour):
    """Return the width and the height of what has a colour."""
    return cv2.boundingRect((np.abs(pixels.astype(int) - colour).max(axis=2) < 40).astype(np.uint8))[2:]


def lines_in(pixels):
    return sorted(next(PageReader().read([Page(1, encode(pixels))])).lines, key=lambda line: line.box[1])


def planned(pixels, size, regions=(), **options):
    return plan(engine(BUNDLED), pixels, size, regions, **options)


def fitted(pixels, size, regions=(), **options):
    return planned(pixels, size, regions, **options).layout.paint(pixels)
