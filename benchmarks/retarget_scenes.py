"""The scene category on authors whom it never saw, and what it costs a page.

python -m benchmarks.retarget_scenes

It reads the corpus that COURSELENS_CORPUS names. That has no printed documents and no plain photographs, so the first
are typeset here from the docs, and the second are the two samples of scikit-learn.
"""

import os
import time
from collections import Counter
from importlib.resources import files
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import numpy as np
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from benchmarks.filming.tables import heading, row
from pipeline_lib.media.image import read_image
from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine, limit_threads
from pipeline_lib.raster import decode
from pipeline_lib.reading import PageReader
from pipeline_lib.records import Scene
from pipeline_lib.retarget.scenes import find_scene
from pipeline_lib.training.retarget.storybooks import storybooks

DECK_PAGES = 12
DOCUMENT_PAGES = 10


def groups(corpus):
    """Yield each set's name, its scene and its pages."""

    def images(paths):
        return (page for path in sorted(paths) for page in read_image(path))

    decks = sorted(corpus.glob("spoken-queries/*/*.pdf"))
    yield "Slides of 9 decks", Scene.SLIDE, (page for deck in decks for page in islice(read_pdf(deck), DECK_PAGES))
    frames = [*corpus.glob("photo-slide-pairs/**/0.jpg"), *corpus.glob("boxed-frames/images/*.jpg")]
    yield "Filmed slides and lecture frames", Scene.SLIDE, images(frames)
    yield "Whiteboard key frames", Scene.BOARD, images(sorted(corpus.glob("whiteboards/*/keyframes/*"))[::2])
    yield "Photos of boards", Scene.BOARD, images(corpus.glob("photos/*board*/*"))
    yield "Storybooks", Scene.ILLUSTRATION, images(book.path for book in storybooks(corpus, held_out=True))
    yield "Photographs", Scene.PHOTOGRAPH, images(Path(str(files("sklearn"))).glob("datasets/images/*.jpg"))
    yield "Typeset pages", Scene.DOCUMENT, typeset_docs()


def typeset_docs():
    styles, docs = getSampleStyleSheet(), sorted(Path(__file__).parents[1].glob("docs/*.md"))
    texts = (text for path in docs[:6] for text in path.read_text().split("\n\n") if not text.startswith(("|", "`")))
    story = [
        Paragraph(escape(text.lstrip("# ")), styles["Heading2" if text[:1] == "#" else "BodyText"]) for text in texts
    ]
    with TemporaryDirectory() as folder:
        SimpleDocTemplate(f"{folder}/docs.pdf").build(story)
        yield from islice(read_pdf(Path(folder, "docs.pdf")), DOCUMENT_PAGES)


def main():
    limit_threads(1)
    right = total = 0
    seconds = []
    heading("", "Right", "Taken for")
    for name, scene, pages in groups(Path(os.environ["COURSELENS_CORPUS"])):
        found = Counter()
        for reading in PageReader().read(pages):
            pixels, began = decode(reading.page.jpeg), time.process_time()
            found[find_scene(engine(BUNDLED), pixels, reading.regions)] += 1
            seconds.append(time.process_time() - began)
        right, total = right + found[scene], total + found.total()
        others = ", ".join(f"{count} {other}" for other, count in found.items() if other is not scene)
        row(name, f"{found[scene]}/{found.total()}", others)
    print(f"\nAccuracy {right / total:.3f} of {total}; {np.median(seconds) * 1000:.1f} ms a page")


if __name__ == "__main__":
    main()
