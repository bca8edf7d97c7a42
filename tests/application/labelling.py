"""Small sets of labelled slides, as labelling tools export them, and models that differ from the bundled one."""

import json
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from pipeline_lib.models.files import BUNDLED, REGIONS
from tests.application.making import write

SIZE = WIDTH, HEIGHT = 640, 360
CLASSES = ("title", "text")
ANIMALS = ("Walrus", "Badger", "Pelican", "Otter", "Heron", "Marten", "Salmon", "Beetle", "Falcon", "Lizard", "Moth")


def slide(author, number):
    """Return a PNG file, and the box in pixels of its title and of its text."""
    picture, output, boxes = Image.new("RGB", SIZE, "white"), BytesIO(), []
    pen, animal = ImageDraw.Draw(picture), ANIMALS[number % len(ANIMALS)]
    for top, size, text in (
        (30, 36, f"{animal} by {author}"),
        (150, 22, f"The {animal.lower()} is met in week {number}"),
    ):
        pen.text((40, top), text, "black", font := ImageFont.load_default(size))
        boxes.append(pen.textbbox((40, top), text, font))
    picture.save(output, "PNG")
    return output.getvalue(), boxes


def yolo(folder, authors, pages):
    for author in authors:
        for number in range(pages):
            picture, boxes = slide(author, number)
            write(Path(folder, "images", f"{author}-{number}.png"), picture)
            rows = (
                f"{kind} {(x0 + x1) / 2 / WIDTH} {(y0 + y1) / 2 / HEIGHT} {(x1 - x0) / WIDTH} {(y1 - y0) / HEIGHT}\n"
                for kind, (x0, y0, x1, y1) in enumerate(boxes)
            )
            write(Path(folder, "labels", f"{author}-{number}.txt"), "".join(rows))
    return write(Path(folder, "classes.txt"), "\n".join(CLASSES)).parent


def coco(folder, author, pages):
    images, annotations = [], []
    for number in range(pages):
        picture, boxes = slide(author, number)
        name = write(Path(folder, f"{author}-{number}.png"), picture).name
        images.append({"id": number, "file_name": name, "width": WIDTH, "height": HEIGHT})
        for kind, (x0, y0, x1, y1) in enumerate(boxes):
            annotations.append({"image_id": number, "category_id": kind, "bbox": [x0, y0, x1 - x0, y1 - y0]})
    categories = [{"id": kind, "name": name} for kind, name in enumerate(CLASSES)]
    fields = {"images": images, "annotations": annotations, "categories": categories}
    return write(Path(folder, "labels.json"), json.dumps(fields))


def regions_copy(folder):
    """Write the bundled regions as a team's own."""
    return write(Path(folder, REGIONS), BUNDLED.regions.read_bytes()).parent
