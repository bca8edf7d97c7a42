"""The targets that the networks are taught, and that each training loop learns from them."""

import hashlib
from dataclasses import replace

import numpy as np
import pytest
import torch

from pipeline_lib.errors import MediaError
from pipeline_lib.models.classes import BACKGROUND, CELL, CLASSES, KINDS
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.networks.assembly import Networks
from pipeline_lib.models.networks.box_head import Cells
from pipeline_lib.models.networks.gcn import Gcn
from pipeline_lib.models.runtime import engine
from pipeline_lib.models.weights_file import BACKBONE, read_weights
from pipeline_lib.raster import decode
from pipeline_lib.records import Kind, Line
from pipeline_lib.regions.sides import iou
from pipeline_lib.training import cell_targets as targets
from pipeline_lib.training.enrichment import auto_label
from pipeline_lib.training.examples import make_examples
from pipeline_lib.training.grouping import train_gcn
from pipeline_lib.training.lines import line_targets, train_lines
from pipeline_lib.training.samples import Label, Sample
from pipeline_lib.training.synthetic import generate_samples
from pipeline_lib.training.tuning import complete, fine_tune
from pipeline_lib.training.variants import filmed
from pipeline_lib.training.views import Mixture, View
from tests.regions.slides import Slide

FIGURE = Label(Kind.FIGURE, (0.5, 0.25, 0.75, 0.75), True)


def view_of(**fields):
    return View(Sample("a", "b", b"", **fields), np.zeros((160, 320, 3), np.uint8), np.diag([320.0, 160, 1]), ())


@pytest.fixture(scope="module")
def chart():
    slide = Slide()
    slide.write("Bias and variance", 90, 60, 46)
    slide.bullet("A rigid model misses the signal", 130, 285)
    slide.plot(800, 200, 1180, 520)
    return Sample("a", "b", slide.page().jpeg, (Label(Kind.FIGURE, slide.box(800, 200, 1180, 520)),))


def test_each_cell_points_to_the_sides_of_its_region():
    target = targets.cell_targets(view_of(labels=(FIGURE,), ignored=((0, 0, 0.1, 0.1),))).numpy()
    ys, xs = np.nonzero(target[targets.CLASS] != BACKGROUND)
    assert len(ys) == 100 and set(target[targets.CLASS, ys, xs]) == {KINDS.index(Kind.FIGURE)}
    boxes = np.stack([xs, ys, xs, ys], 1) + 0.5 + target[targets.SIDES, ys, xs].T * (-1, -1, 1, 1)
    assert np.allclose(boxes * CELL, (160, 40, 240, 120))
    assert target[targets.CLASS_WEIGHT, 0, 0] == 0 < target[targets.CLASS_WEIGHT, 10, 0]


def test_the_true_answer_has_no_loss():
    target = targets.cell_targets(view_of(labels=(FIGURE,)))[None]
    classes = 30.0 * torch.nn.functional.one_hot(target[:, targets.CLASS].long(), CLASSES).permute(0, 3, 1, 2)
    sure = torch.full_like(target[:, :1], 30)
    right = Cells(classes, target[:, targets.SIDES], sure, sure)
    assert sum(targets.box_losses(right, target).values()) == pytest.approx(0, abs=1e-4)
    assert targets.box_losses(right._replace(sides=2 * right.sides), target)["box"] > 0.5


def test_only_sure_lines_are_taught():
    lines = Line((0.1, 0.2, 0.9, 0.3), "from the text layer"), Line((0.1, 0.6, 0.9, 0.7), "read by OCR", 0.9)
    core, known, _ = line_targets(view_of(lines=lines))
    assert core[40, 160] == 1 and core[33, 160] == 0 and core[80:].sum() == 0
    assert (known[40, 160], known[104, 160], known[140, 160]) == (1, 0, 1)


def test_training_lines_changes_the_line_head_alone():
    before, networks = Networks.load(BUNDLED).state_dict(), Networks.load(BUNDLED)
    train_lines(networks.detector, Mixture([(list(generate_samples(2)), 1)], seed=0), steps=2)
    changed = {name for name, values in networks.state_dict().items() if not torch.equal(values, before[name])}
    assert {name.split(".")[1] for name in changed} == {"lines"}


def test_a_new_gcn_learns_to_join_fragments():
    examples = list(make_examples(engine(BUNDLED), BUNDLED.recogniser, generate_samples(8)))
    torch.manual_seed(0)
    train_gcn(gcn := Gcn(), examples, steps=120)
    right = []
    for example in examples:
        graph, units = example.graph, example.units
        links = gcn(*map(torch.from_numpy, (graph.nodes, graph.edges, graph.neighbours)))[2].detach().numpy()
        judged = (units[:, None] >= 0) & (units[graph.neighbours] >= 0)
        judged &= graph.neighbours != np.arange(len(units))[:, None]
        right += ((links > 0) == (units[:, None] == units[graph.neighbours]))[judged].tolist()
    assert np.mean(right) > 0.95


def test_a_filmed_sample_keeps_its_labels_on_its_ink():
    slide = Slide(paper=(200, 200, 200))
    slide.pixels[180:540, 640:960] = (0, 0, 255)
    sample = filmed(Sample("a", "b", slide.page().jpeg, (FIGURE,)), np.random.default_rng(1))
    pixels = decode(sample.jpeg).astype(int)
    ys, xs = np.nonzero(pixels[..., 2] - pixels[..., 0] > 60)
    assert (
        iou(np.divide((xs.min(), ys.min(), xs.max(), ys.max()), (1280, 720) * 2), np.array(sample.labels[0].box)) > 0.95
    )


def test_kinds_that_a_team_never_labels_are_filled_in_and_others_are_not(chart):
    filled = complete(chart, {Kind.FIGURE}, BUNDLED)
    assert [label.kind for label in filled.labels] == [Kind.FIGURE, Kind.TITLE, Kind.TEXT]
    assert filled.labels[0].box == chart.labels[0].box and None not in [label.key for label in filled.labels]
    assert len(complete(chart, {Kind.FIGURE, Kind.TEXT}, BUNDLED).labels) == 2


def test_auto_labels_are_the_regions_that_the_model_is_sure_of(chart):
    (sample,) = auto_label([replace(chart, labels=None)], BUNDLED)
    assert [label.kind for label in sample.labels] == [Kind.TITLE, Kind.TEXT, Kind.FIGURE] and sample.lines


def test_labels_without_any_region_are_refused(chart, tmp_path):
    with pytest.raises(MediaError, match="no page has a labelled region"):
        fine_tune([replace(chart, labels=())], BUNDLED, tmp_path / "regions.safetensors")


def test_the_backbone_that_teams_models_are_trained_on_never_changes():
    weights = sorted(item for item in read_weights(BUNDLED.detector).items() if item[0].startswith(BACKBONE))
    assert hashlib.sha256(b"".join(values.tobytes() for _, values in weights)).hexdigest()[:16] == "da75478442741538"
