"""Small inputs, and ways to look at a library. Captions stand for any medium where only the bookkeeping is tested."""

import shlex
import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

from courselens import search
from courselens.cli.commands import app
from courselens.library.snapshot import Library
from courselens.settings import load_settings
from courselens.workers.link import Failed
from pipeline_lib.errors import MediaError
from pipeline_lib.models.files import BUNDLED

LIBRARY = Path("courselens-library")
COMMAND = (sys.executable, "-m", "courselens")


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def captions(path, text):
    return write(path, f"WEBVTT\n\n00:01.000 --> 00:03.000\n{text}\n")


def deck(path, *pages, password=None):
    output = BytesIO()
    canvas = Canvas(output, pagesize=(480, 270), invariant=True, encrypt=password)
    for text in pages:
        canvas.setFont("Helvetica", 20)
        canvas.drawString(40, 150, text)
        canvas.showPage()
    canvas.save()
    return write(path, output.getvalue())


def photo(path, text):
    picture, output = Image.new("RGB", (480, 160), "white"), BytesIO()
    ImageDraw.Draw(picture).text((30, 55), text, "black", ImageFont.load_default(36))
    picture.save(output, "PNG")
    return write(path, output.getvalue())


def misreading(folder, letters):
    """Write the bundled recogniser with some successive letters of its alphabet reversed, which shows who read what."""
    usual, weights = "\n".join(letters).encode(), BUNDLED.recogniser.read_bytes()
    assert weights.count(usual) == 1
    return write(Path(folder, "recogniser.onnx"), weights.replace(usual, usual[::-1])).parent


def run_here(tasks, settings, watcher, deadline=None, waiting=(), crew=None):
    link = SimpleNamespace(threads=1, advance=lambda share: None, claim=lambda key: None)
    link.memo, link.pause = None, lambda memo, seconds: None
    for index, task in enumerate(tasks):
        try:
            yield index, task(link)
        except (MediaError, OSError) as error:
            yield index, Failed(str(error), lasting=isinstance(error, MediaError))


def found(text, **options):
    return sorted(path for hit in search(text, **options) for path in (hit.source, *hit.copies))


def counts(report):
    return report.added, report.updated, report.unchanged, report.removed


def stamps(folder=LIBRARY):
    """Return each file below a folder with the time it was written."""
    return {path: path.stat().st_mtime_ns for path in Path(folder).rglob("*") if path.is_file() and path.name != "lock"}


def snapshot(library=None):
    return Library(load_settings(library=library)).snapshot()


def essence(library):
    """Return all that two libraries of one source must share."""
    now = snapshot(library)
    store, entries = (
        now.library.store,
        [replace(entry, added_in=0, updated_in=0, published=0) for _, entry in now.entries()],
    )
    return entries, now.holdings, {key: store.get(key) for key in store.list("content/")}


def follow(advice):
    for command in advice:
        result = CliRunner().invoke(app, shlex.split(command.replace("FOLDER", "./model"))[1:], catch_exceptions=False)
    assert result.exit_code == 0


def run(*arguments):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120)
