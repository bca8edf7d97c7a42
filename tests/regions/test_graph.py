"""From the detector's cells to boxes, and from the graph's edges to units."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.models.classes import BACKGROUND, CLASSES, KINDS
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine
from pipeline_lib.models.views import Sight, look
from pipeline_lib.records import Kind
from pipeline_lib.regions.columns import find_columns
from pipeline_lib.regions.fragments import Sort, find_fragments
from pipeline_lib.regions.graph import build_graph
from pipeline_lib.regions.neighbourhood import NONE, find_neighbours
from pipeline_lib.regions.proposals import propose, snap
from pipeline_lib.regions.units import cut
from pipeline_lib.training.examples import NO_UNIT, answer
from pipeline_lib.training.samples import Label, Sample
from tests.regions.slides import Slide


def parts(count, edges):
    first, second, weights = np.reshape(edges, (-1, 3)).T
    return cut(count, first.astype(int), second.astype(int), weights)


def test_one_wrong_edge_does_not_join_two_units():
    within = [(0, 1, 4), (2, 3, 4)]
    assert parts(4, [*within, (1, 2, 1), (0, 2, -2), (1, 3, -2)]) == [[0, 1], [2, 3]]
    assert parts(4, [*within, (1, 2, 1)]) == [[0, 1, 2, 3]]


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.integers(-5, 5)), max_size=30))
def test_the_cut_parts_all_nodes_and_no_two_parts_attract(edges):
    found = parts(8, edges)
    assert sorted(node for part in found for node in part) == list(range(8))
    for one, other in combinations(found, 2):
        assert sum(weight for a, b, weight in edges if {a, b} & {*one} and {a, b} & {*other}) <= 0


def test_cells_that_agree_give_one_box_and_two_that_touch_stay_apart():
    cells, (ys, xs) = np.zeros((CLASSES + 6, 40, 80), np.float32), np.indices((40, 80)) + 0.5
    cells[BACKGROUND] = 1
    for kind, (x0, y0, x1, y1) in ((Kind.FIGURE, (8, 10, 40, 30)), (Kind.TABLE, (40, 10, 72, 20))):
        window = np.s_[y0:y1, x0:x1]
        cells[BACKGROUND][window], cells[KINDS.index(kind)][window], cells[CLASSES + 4][window] = 0, 1, 0.9
        for at, side in enumerate((xs - x0, ys - y0, x1 - xs, y1 - ys)):
            cells[CLASSES + at][window] = (side * np.random.default_rng(at).normal(1, 0.1, side.shape))[window]
    found = {proposal.kind: proposal.box for proposal in propose(Sight(None, None, cells))}
    assert found == {
        Kind.FIGURE: pytest.approx((0.1, 0.25, 0.5, 0.75), abs=0.005),
        Kind.TABLE: pytest.approx((0.5, 0.25, 0.9, 0.5), abs=0.005),
    }


def test_a_box_snaps_to_near_ink_and_keeps_a_side_that_has_none():
    ink = np.array([[104, 97, 200, 150], [150, 160, 303, 190], [0, 0, 900, 120]], float)
    assert snap(np.array([100, 100, 300, 300], float), ink, 8).tolist() == [104, 97, 303, 300]


@pytest.fixture
def nested():
    slide = Slide()
    for text, x, y in (("Outer item", 130, 200), ("Inner one", 190, 240), ("Inner two", 190, 280), ("Next", 130, 320)):
        slide.bullet(text, x, y)
    slide.rule(700, 600, 1000, 600)
    (sight,) = look(engine(BUNDLED), [slide.pixels])
    return slide, sight, find_fragments(slide.pixels, sight, slide.lines)


def test_indented_items_have_the_item_above_as_their_root(nested):
    _, _, fragments = nested
    around = find_neighbours(fragments)
    assert around.beside[:4, 0].tolist() == [NONE, 0, 1, 2]
    assert (around.start[:4] < fragments.rects[:4, 0] - 10).all()
    assert find_columns(fragments, around, np.ones(len(fragments.sort), bool)).root[:4].tolist() == [0, 0, 0, 3]


def test_box_labels_give_each_fragment_its_unit(nested):
    slide, sight, fragments = nested
    labels = Label(Kind.TEXT, slide.box(94, 198, 360, 310), True), Label(Kind.TEXT, slide.box(94, 318, 220, 346), False)
    example = answer(Sample("a", "b", b"", labels), fragments, build_graph(fragments, sight))
    assert example.units[:4].tolist() == [0, 0, 0, 1] and example.keys[:4].tolist() == [1, 1, 1, 0]
    rule = (fragments.sort == Sort.SHAPE) & (fragments.boxes[:, 1] > 0.8)
    assert example.units[rule].tolist() == [NO_UNIT] and example.classes[rule].tolist() == [BACKGROUND]
    assert example.key_weights.sum() == pytest.approx(2)
