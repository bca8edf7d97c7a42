"""Retargeting beside uniform scaling, letterboxing, a centre crop and seam carving, on authors that it never saw.

python -m benchmarks.retarget slides|storybooks [--count N] [--small] [--alone] [--sheet FILE]

It reads the corpus that COURSELENS_CORPUS names. --small fits slides to 720p instead of 1080p, --alone leaves out
all peers but the letterbox, and --sheet draws a contact sheet.
"""

import argparse
import os
import re
import time
from collections import Counter, defaultdict
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.filming.tables import heading, row
from benchmarks.retarget_peers import METHODS, OURS, Source
from pipeline_lib.media.image import read_image
from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine, limit_threads
from pipeline_lib.raster import decode, encode, pixel_box
from pipeline_lib.reading import PageReader
from pipeline_lib.records import Kind, Page
from pipeline_lib.retarget.planning import plan
from pipeline_lib.text.words import WordReader
from pipeline_lib.training.retarget.storybooks import storybooks

SHAPES = {"4:3": (1440, 1080), "1:1": (1080, 1080), "9:16": (1080, 1920)}
SMALL_SHAPES = {"4:3": (1024, 768), "1:1": (768, 768), "9:16": (720, 1280)}
NARROWED = 0.6
PICTURE_SHAPES = ((360, 640), (640, 480), (640, 360))
"""Each row of the contact sheet ends with these."""
RIGID = (Kind.TITLE, Kind.TEXT, Kind.FORMULA, Kind.HANDWRITING)
TILE = 240


def slides(corpus, count, methods, shapes):
    """Words are compared as a multiset with those that the same OCR reads in the original."""
    read, asked, heights, bends = Counter(), 0, defaultdict(list), defaultdict(list)
    seconds, sheet = defaultdict(list), []
    for reading in PageReader().read(islice(_wide_slides(corpus, count), count)):
        source = Source(decode(reading.page.jpeg), reading.regions, 9 / 16)
        words, lines = _words(source.pixels), _lines_by_kind(reading)
        asked += words.total()
        sheet.append([source.pixels])
        for method in methods:
            for shape, size in shapes.items():
                fitted = source.fitted(method, size)
                read[method, shape] += (words & _words(fitted.pixels)).total()
                scales = [(kind, *fitted.scales(box)) for kind, box in lines]
                bends[method] += [abs(x / y - 1) for kind, shown, x, y in scales if shown and kind in RIGID]
                body = [y for kind, _, _, y in scales if kind is Kind.TEXT]
                if shape == "9:16" and body:
                    heights[method].append(np.median(body) * source.width / size[0])
                if method == OURS:
                    sheet[-1].append(fitted.pixels)
        large = cv2.resize(source.pixels, (1920, 1080))
        for size in SHAPES.values():
            began = time.process_time()
            plan(engine(BUNDLED), large, size, reading.regions).layout.paint(large)
            seconds[size].append(time.process_time() - began)
    print(f"{len(sheet)} slides, {asked} words")
    heading("", *(f"Words at {shape}" for shape in SHAPES), "Body text at 9:16", "Worst change of proportions")
    for method in methods:
        shares = (f"{read[method, shape] / asked:.3f}" for shape in SHAPES)
        row(method, *shares, f"{np.median(heights[method]):.2f}", f"{max(bends[method]):.1%}")
    heading("1920x1080 to", "Median CPU s", "Most")
    for (width, height), each in seconds.items():
        row(f"{width}x{height}", f"{np.median(each):.3f}", f"{max(each):.3f}")
    return sheet


def pictures(corpus, count, methods, held_out=True):
    """What is kept is the area that the subjects' boxes have in the result, as a share of what they had."""
    scores, sheet = defaultdict(lambda: defaultdict(list)), []
    for book in storybooks(corpus, held_out=held_out)[:count]:
        reading = next(PageReader().read(read_image(book.path)))
        source = Source(decode(reading.page.jpeg), reading.regions, NARROWED)
        salient = np.zeros(source.pixels.shape[:2], bool)
        for x0, y0, x1, y1 in (pixel_box(box, salient.shape) for box in book.subjects):
            salient[y0:y1, x0:x1] = True
        sheet.append([source.pixels])
        for method in methods:
            fitted, own = source.fitted(method, (round(source.width * NARROWED), source.height)), scores[method]
            own["kept"].append(min((fitted.across * fitted.down)[salient].mean(), 1))
            own["whole"] += [fitted.scales(box)[0] >= 0.9 for box in book.subjects]
            faces = [fitted.scales(box) for box in book.faces]
            own["faces"] += [shown >= 0.9 for shown, _, _ in faces]
            own["true"] += [shown >= 0.9 and abs(x / y - 1) < 0.03 for shown, x, y in faces]
            own["shaped"] += [abs(x / y - 1) < 0.03 for shown, x, y in faces if shown]
            sheet[-1].append(fitted.pixels)
        sheet[-1] += [source.fitted(OURS, size).pixels for size in PICTURE_SHAPES]
    print(f"{len(sheet)} pictures, {len(own['whole'])} subjects, {len(own['faces'])} faces")
    heading(
        "",
        "Salient area kept",
        "Subjects uncut",
        "Faces uncut",
        "Faces uncut and within 3%",
        "Of those shown, within 3%",
    )
    for method in methods:
        row(method, *(f"{np.mean(each):.3f}" for each in scores[method].values()))
    return sheet


def _wide_slides(corpus, count):
    """Take pages in turn from the 16:9 decks of the authors who are in no training set."""
    decks = [read_pdf(path) for path in sorted(corpus.glob("spoken-queries/*/*.pdf"))]
    wide = [deck for deck in decks if (shape := decode(next(deck).jpeg).shape)[1] / shape[0] > 1.7]
    for _ in range(count):
        yield from (page for deck in wide for page in islice(deck, 1, 2))


def _words(pixels):
    lines = WordReader(engine(BUNDLED), BUNDLED.recogniser).read(Page(1, encode(pixels)), pixels, None)
    return Counter(word for line in lines for word in re.findall(r"\w{2,}", line.text.lower()))


def _lines_by_kind(reading):
    def within(line, box):
        return box[0] <= (line[0] + line[2]) / 2 <= box[2] and box[1] <= (line[1] + line[3]) / 2 <= box[3]

    return [(r.kind, line.box) for r in reading.regions for line in reading.lines if within(line.box, r.box)]


def _draw(sheet, path):
    def tile(pixels):
        small = cv2.resize(pixels, (pixels.shape[1] * TILE // len(pixels), TILE), interpolation=cv2.INTER_AREA)
        return np.pad(small, ((3, 3), (3, 3), (0, 0)), constant_values=128)

    rows = [np.hstack([tile(pixels) for pixels in each]) for each in sheet]
    width = max(each.shape[1] for each in rows)
    cv2.imwrite(path, np.vstack([np.pad(each, ((0, 0), (0, width - each.shape[1]), (0, 0))) for each in rows]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", choices=["slides", "storybooks"])
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--alone", action="store_true")
    parser.add_argument("--sheet")
    options = parser.parse_args()
    limit_threads(1)
    run = (
        partial(slides, shapes=SMALL_SHAPES if options.small else SHAPES) if options.material == "slides" else pictures
    )
    drawn = run(Path(os.environ["COURSELENS_CORPUS"]), options.count, (OURS, "Letterbox") if options.alone else METHODS)
    if options.sheet:
        _draw(drawn, options.sheet)
