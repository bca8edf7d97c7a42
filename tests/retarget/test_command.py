"""``courselens retarget`` and the Python function."""

import json
import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from courselens import CourselensError, retarget
from courselens.errors import UsageError
from tests.application.making import deck, run
from tests.retarget.drawing import RED, landscape, slide


@pytest.fixture(autouse=True)
def _picture_here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("in.png", landscape((0.8, RED)))


def test_the_command_writes_the_result_and_its_drawing():
    cv2.imwrite("slide.png", slide()[0])
    done = run("retarget", "slide.png", "--size", "540x960", "--out", "new/out.jpg", "--draw", "--json")
    (written,) = json.loads(done.stdout)["written"]
    assert (done.returncode, written["scene"], written["method"], len(written["gaze"])) == (0, "slide", "reflow", 5)
    assert Image.open("new/out.jpg").size == (540, 960)
    assert Image.open(written["drawing"]).size == (2400, 450)


def test_a_wrong_size_is_a_wrong_call():
    done = run("retarget", "in.png", "--size", "wide", "--out", "out.png")
    assert (done.returncode, "such as 1080x1920" in done.stderr, Path("out.png").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(({"size": size}, "whole pixels") for size in ("", "10", "10x", "-5x5", "1.5x2", "9" * 5000 + "x1", (1.5, 2))),
        ({"size": "0x100"}, "from 1 to 16,384"),
        ({"size": (100_000, 1)}, "from 1 to 16,384"),
        ({"size": "16000x16000"}, "over the limit"),
        ({"focus": "2,0"}, "the focus must be X,Y"),
        ({"focus": "nan,0"}, "the focus must be X,Y"),
        ({"keep": ["0.5,0.5,0.2,0.9"]}, "must end to the right"),
        ({"scene": "film"}, "one of slide"),
        ({"out": "out.xyz"}, "end in one of"),
    ],
)
def test_wrong_arguments_are_refused_with_the_cause(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        retarget("in.png", **{"size": "100x100", "out": "out.png"} | arguments)


@pytest.mark.parametrize("out", ["in.png", "./sub/../in.png", "soft.png", "hard.png", "."])
def test_the_input_is_never_overwritten(out):
    before = Path("in.png").read_bytes()
    Path("sub").mkdir()
    Path("soft.png").symlink_to("in.png")
    os.link("in.png", "hard.png")
    for source in ("in.png", ".")[: 1 + (out == ".")]:
        with pytest.raises(UsageError, match="never overwritten"):
            retarget(source, "100x100", out)
    assert Path("in.png").read_bytes() == before


@pytest.mark.parametrize(("name", "cause"), [("gone.png", "No such file"), ("bad.png", "not an image")])
def test_an_unreadable_input(name, cause):
    Path("bad.png").write_text("no picture")
    with pytest.raises(CourselensError, match=cause):
        retarget(name, "100x100", "out.png")


def test_white_on_transparency_stays_visible_and_one_pixel_can_be_enlarged():
    clear = Image.new("RGBA", (300, 100))
    ImageDraw.Draw(clear).ellipse((120, 20, 180, 80), "white")
    clear.save("clear.png")
    Image.new("RGB", (1, 1), (128, 128, 128)).save("dot.png")
    retarget("clear.png", "200x200", "out.png")
    assert np.ptp(cv2.imread("out.png")) > 200
    retarget("dot.png", (300, 500), "out.png")
    assert Image.open("out.png").getcolors() == [(300 * 500, (128, 128, 128))]


def test_a_folder_goes_on_past_a_bad_file_and_does_not_take_its_own_results():
    deck(Path("week/notes.pdf"), "First page", "Second page")
    Path("week/empty.jpg").touch()
    for _ in range(2):
        report = retarget(".", "180x320", "fitted")
        names = ["fitted/in.png", "fitted/week/notes-0001.png", "fitted/week/notes-0002.png"]
        assert [os.path.relpath(each.path) for each in report.written] == names
        assert [(Path(each.source).name, each.error) for each in report.failed] == [("empty.jpg", "the file is empty")]
    assert {Image.open(name).size for name in names} == {(180, 320)}
