"""The skimmer: what it reads by itself, what it passes on, and its training."""

from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from pipeline_lib.models.classes import LETTERS, OTHER, SKIM_HEIGHT, SKIM_STEP
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import network
from pipeline_lib.raster import encode
from pipeline_lib.records import Line
from pipeline_lib.text import recognition, skimming
from pipeline_lib.text.strips import Strip

FONTS = Path(pytest.importorskip("matplotlib").get_data_path(), "fonts")


def crop(text, face="DejaVuSans", points=28, ink="black", paper="white"):
    font = ImageFont.truetype(FONTS / "ttf" / f"{face}.ttf", points)
    left, top, right, bottom = font.getbbox(text)
    room = round(0.22 * (bottom - top))
    image = Image.new("RGB", (right - left + 4 * room, bottom - top + 2 * room), paper)
    ImageDraw.Draw(image).text((2 * room - left, room - top), text, ink, font)
    return np.asarray(image)


def read(pixels, recogniser=BUNDLED.recogniser):
    height, width = pixels.shape[:2]
    strip = Strip((width / 2, height / 2), width, height, 0.0, (0, 0, width, height), min(width, height))
    return recognition.recognise_all(recogniser, pixels, [strip])[0][0]


@pytest.fixture
def passed_on(monkeypatch):
    """What the recogniser reads."""
    texts, read_crops = [], recognition.read_crops

    def spy(*arguments):
        readings = read_crops(*arguments)
        texts.extend(text for text, _ in readings)
        return readings

    monkeypatch.setattr(recognition, "read_crops", spy)
    return texts


@pytest.mark.parametrize("face", ["DejaVuSans", "DejaVuSerif", "DejaVuSansMono"])
@pytest.mark.parametrize(("ink", "paper", "turn"), [("black", "white", 0), ("yellow", "navy", 0), ("gray", "white", 1)])
def test_plain_print_needs_no_recogniser(passed_on, face, ink, paper, turn):
    text = "Gradient descent, step by step"
    assert read(np.ascontiguousarray(np.rot90(crop(text, face, ink=ink, paper=paper), turn))) == text
    assert not passed_on


@pytest.mark.parametrize("word", ["Schlüssel", "también", "fenêtre", "Größe", "aquí", "garçon"])
def test_a_word_with_an_accent_alone_is_passed_on(passed_on, word):
    text = f"Students often remember {word} throughout these chapters"
    assert read(crop(text)) == text
    assert any(word in part for part in passed_on)
    assert not any("Students" in part or "chapters" in part for part in passed_on)


@pytest.mark.parametrize("text", ["Sí", "Waiting time ≤ 30 minutes", "The angle θ grows with the speed"])
def test_a_last_letter_and_a_lone_sign_are_kept(text):
    assert read(crop(text)) == text


@pytest.mark.parametrize("face", ["DejaVuSans", "DejaVuSerif"])
def test_a_number_is_skimmed_exactly_or_not_at_all(face):
    rng = Random(face)
    numbers = [f"{rng.uniform(-999, 9999):,.{rng.randrange(4)}f}" for _ in range(100)]
    pieces = [skimming.skim(crop(number, face, rng.randint(14, 40)))[0] for number in numbers]
    sure = [(piece.text, number) for piece, number in zip(pieces, numbers, strict=True) if piece.sure]
    assert len(sure) > 50
    assert all(text == number for text, number in sure)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 60), st.integers(1, 300), st.integers(1, 255))
def test_the_pieces_of_any_picture_cover_it(height, width, levels):
    pieces = skimming.skim(np.random.default_rng(width).integers(0, levels, (height, width, 3), np.uint8))
    assert (pieces[0].start, pieces[-1].end) == (0, 1)
    assert all(first.end == second.start for first, second in pairwise(pieces))


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        ([{"a": 1}, {"b": 0.8, "": 0.2}, {"b": 0.8, "": 0.2}], "ab"),  # when a letter comes does not matter
        ([{"a": 1}, {"b": 0.8, "": 0.2}], None),  # whether it comes does
        ([{"a": 1}, {"b": 0.8, "h": 0.2}], None),
        ([{"l": 1}, {"": 0.8, "l": 0.2}, {"l": 1}], None),  # one letter or two
        ([{"l": 1}, {"": 1}, {"l": 1}], "ll"),
        ([{"0": 1}, {"": 1}, {"0": 1}], None),  # too close for two
        ([{"a": 1}, {" ": 1}, {"": 0.7, "b": 0.3}], None),  # a word that is nearly there
        ([{"a": 1}, {OTHER: 1}], None),
        ([{"a": 0.95, "o": 0.05}], "a"),
        ([{"8": 0.95, "6": 0.05}], None),
    ],
)
def test_a_word_is_in_doubt_if_it_could_read_otherwise(steps, text):
    chances = np.array([[step.get(letter, 0) for letter in LETTERS] for step in [{"": 1}, *steps, {"": 1}]], np.float32)
    (word,) = skimming._words(chances, np.zeros((SKIM_HEIGHT, SKIM_STEP * len(chances)), np.uint8))
    assert (word.text if word.sure else None) == text


def test_another_recogniser_reads_every_word_itself(tmp_path):
    (own := tmp_path / "recogniser.onnx").write_bytes(BUNDLED.recogniser.read_bytes().replace(b"y\nz\n", b"z\ny\n"))
    assert read(crop("Lazy evaluation"), own) == "Layz evaluation"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_training_learns_its_lessons_and_the_file_gives_the_same(tmp_path):
    torch = pytest.importorskip("torch")
    from pipeline_lib.models.networks.skimmer import Skimmer
    from pipeline_lib.training.samples import Sample
    from pipeline_lib.training.skimmer import lines, teaching, typesetting

    page = Sample("page", "author", encode(crop("Übung – one")), lines=(Line((0.05, 0.15, 0.95, 0.85), "Übung – one"),))
    rng = Random(0)
    lessons = list(lines.real_lessons([page] * 9, 2, rng))
    assert [lesson.text for lesson in lessons] == [f"{OTHER}bung - one"] * 2 * lines.REPEATS
    faces = [[str(FONTS / "ttf" / "DejaVuSans.ttf")]]
    lessons += typesetting.typeset_lessons(typesetting.vocabulary([page]), faces, 30, rng)
    torch.manual_seed(0)
    skimmer = Skimmer().eval()
    before = teaching.letter_loss(skimmer, lessons[:1])
    teaching.teach(skimmer, lessons, 20, rng)
    assert teaching.letter_loss(skimmer, lessons[:1]) < before / 2
    teaching.write_skimmer(skimmer, tmp_path / "skimmer.onnx")
    picture = lessons[0].picture[None]
    (chances,) = network.__wrapped__(tmp_path / "skimmer.onnx").run(None, {"lines": picture})
    np.testing.assert_allclose(chances, skimmer(torch.from_numpy(picture)).softmax(2).detach(), atol=1e-4)
