"""Generated pages are repeatable, and their labels and lines are where the ink is."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from random import Random

import matplotlib
import pytest
from click.testing import CliRunner
from matplotlib.font_manager import fontManager

from pipeline_lib.records import Face, Kind
from pipeline_lib.regions.geometry import Rect, hull
from pipeline_lib.training.samples import Sample, read_samples
from pipeline_lib.training.synthetic import Assets, generate, generate_samples, load_assets, passages, presenters, prose
from pipeline_lib.training.synthetic.__main__ import main
from pipeline_lib.training.synthetic.formulas import formula
from pipeline_lib.training.synthetic.outlines import ink_rect
from pipeline_lib.training.synthetic.programs import algorithm
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.tables import table
from pipeline_lib.training.synthetic.theme import BLACK, WHITE, choose_theme

AREA = Rect(60, 60, 840, 480)


@pytest.fixture(scope="module")
def assets() -> Assets:
    return load_assets()


@pytest.fixture(scope="module")
def samples(assets: Assets) -> list[Sample]:
    return [generate(seed, assets) for seed in range(120)]


def white_sheet(seed: int, assets: Assets) -> Sheet:
    rng = Random(seed)
    theme = replace(choose_theme(rng, assets.fonts, 540), ground=WHITE, ink=BLACK, accents=(BLACK,) * 5)
    return Sheet(900, 540, theme, assets, rng)


def test_a_seed_always_gives_the_same_page(samples: list[Sample], assets: Assets) -> None:
    assert [generate(seed, assets) for seed in range(19, -1, -1)] == samples[19::-1]
    assert len({sample.jpeg for sample in samples}) > 115


def test_every_kind_and_face_appears(samples: list[Sample]) -> None:
    assert {label.kind for sample in samples for label in sample.labels or ()} == set(Kind) - {Kind.SPEECH}
    assert {line.face for sample in samples for line in sample.lines or ()} == set(Face)


def test_boxes_lie_inside_the_page_and_lines_have_text(samples: list[Sample]) -> None:
    for sample in samples:
        labels, lines = sample.labels or (), sample.lines or ()
        for x0, y0, x1, y1 in (*(label.box for label in labels), *(line.box for line in lines), *sample.pictures):
            assert 0 <= x0 < x1 <= 1
            assert 0 <= y0 < y1 <= 1
        assert all(line.text for line in lines)
        assert all(label.key is False for label in labels if label.kind in (Kind.FURNITURE, Kind.PRESENTER))


def test_regions_hold_every_line_and_do_not_overlap(samples: list[Sample]) -> None:
    for sample in samples:
        labels = sample.labels or ()
        boxes = [Rect(*label.box) for label in labels if label.kind != Kind.PRESENTER]
        assert not any(a.grown(-0.005).meets(b.grown(-0.005)) for a, b in combinations(boxes, 2)), sample.name
        if len(boxes) == len(labels):
            assert all(any(box.meets(line.box) for box in boxes) for line in sample.lines or ()), sample.name


@pytest.mark.parametrize(
    "block", [prose.paragraph, prose.bullet_list, passages.headed_lists, passages.references, formula, algorithm, table]
)
def test_labels_are_tight_around_the_ink(block: Callable[[Sheet, Rect], float], assets: Assets) -> None:
    for seed in range(15):
        sheet = white_sheet(seed, assets)
        block(sheet, AREA)
        ink = ink_rect(sheet.pixels.min(axis=2) < 235)
        assert ink is not None
        frame = 10 if block is formula else 0  # a formula's frame is no part of it
        assert hull(label.box for label in sheet.labels) == pytest.approx(ink, abs=2 + frame)


def test_indented_items_join_their_heading_and_flush_ones_do_not(assets: Assets) -> None:
    seen = set()
    for seed in range(20):
        sheet = white_sheet(seed, assets)
        passages.headed_lists(sheet, AREA)
        margin = AREA.x0 + 0.5 * sheet.theme.size
        assert all(label.box[0] < margin for label in sheet.labels)
        signs = (sheet.theme.bullets[0], "1.")
        item = next(line for line in sheet.lines[1:] if line.text.split()[0] in signs)
        indented = item.box[0] > margin
        assert (sheet.labels[0].box[3] >= item.box[3]) == indented
        seen.add(indented)
    assert seen == {True, False}


def test_a_webcam_tile_cuts_the_text_under_it(assets: Assets) -> None:
    sheet = white_sheet(0, assets)
    words = prose.plain("several words on a line that is quite long", sheet.theme.prose.regular, BLACK)
    prose.text_block(sheet, words, AREA, 30)
    whole = sheet.lines[0].text
    presenters.webcam(sheet, Rect(300, 0, 900, 300))
    assert [label.kind for label in sheet.labels] == [Kind.TEXT, Kind.PRESENTER]
    assert sheet.labels[0].box[2] <= sheet.labels[1].box[0] + 1
    assert whole.startswith(sheet.lines[0].text)
    assert sheet.lines[0].text != whole


def test_matplotlibs_own_fonts_are_enough(monkeypatch: pytest.MonkeyPatch) -> None:
    bundled = [entry for entry in fontManager.ttflist if entry.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(fontManager, "ttflist", bundled)
    assert sum(bool(sample.lines) for sample in generate_samples(40)) > 30


def test_the_command_writes_a_data_set(tmp_path: Path) -> None:
    out = tmp_path / "pages.parquet"
    assert CliRunner().invoke(main, [str(out), "--count", "3", "--seed", "2"]).exit_code == 0
    assert list(read_samples(out)) == list(generate_samples(3, seed=2))


def test_an_unreadable_photo_is_named(tmp_path: Path) -> None:
    (tmp_path / "broken.png").write_bytes(b"not a picture")
    with pytest.raises(ValueError, match=r"broken\.png"):
        load_assets([tmp_path])
