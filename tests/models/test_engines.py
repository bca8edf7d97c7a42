"""The torch code, which a GPU runs, against its ONNX export, which a CPU runs."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline_lib.models.classes import EDGE_FEATURES, NEIGHBOURS, NODE_FEATURES
from pipeline_lib.models.files import BUNDLED, ModelFiles
from pipeline_lib.models.runtime import OnnxEngine
from pipeline_lib.raster import encode
from pipeline_lib.records import Page
from pipeline_lib.stages import PageReader
from tests.video.films import TOPICS, slide

torch = pytest.importorskip("torch")
ONNX = OnnxEngine(BUNDLED)


def views(count, height, width):
    return np.stack([slide(*topic, size=(480, 270))[:height, :width] for topic in TOPICS[:count]])


def graph(count):
    rng = np.random.default_rng(count)
    return (
        rng.random((count, NODE_FEATURES), np.float32),
        rng.random((count, NEIGHBOURS, EDGE_FEATURES), np.float32),
        rng.integers(count, size=(count, NEIGHBOURS)),
    )


def assert_alike(ours, theirs):
    for mine, other in zip(ours, theirs, strict=True):
        assert mine.shape == other.shape
        np.testing.assert_allclose(mine, other, rtol=2e-3, atol=2e-3, equal_nan=False)


@pytest.mark.parametrize("program", ["page", "lines", "features"])
@pytest.mark.parametrize("shape", [(1, 32, 32), (1, 256, 448), (2, 224, 64), (5, 96, 160)])
def test_both_runtimes_see_the_same(torch_engine, program, shape):
    torch_engine.batch = 3
    assert_alike(torch_engine.run(program, views(*shape)), ONNX.run(program, views(*shape)))


@pytest.mark.parametrize("count", [1, 7, 60])
def test_both_runtimes_judge_a_graph_the_same(torch_engine, count):
    assert_alike(torch_engine.run("units", *graph(count)), ONNX.run("units", *graph(count)))


def test_the_committed_graphs_are_those_of_the_code(tmp_path):
    """If this fails, run `python -m pipeline_lib.training.export`. Noise wakes any weight that training left at 0."""
    from pipeline_lib.models.networks.assembly import Networks
    from pipeline_lib.models.networks.running import TorchEngine

    networks, models, seed = Networks.load(BUNDLED), ModelFiles.within(tmp_path), torch.Generator().manual_seed(0)
    for values in networks.parameters():
        values.data += torch.randn(values.shape, generator=seed) * (0.05 * values.data.abs() + 0.003)
    networks.save(models.detector, words=True)
    networks.save(models.regions, words=False)
    ours, theirs = TorchEngine(Networks.load(models), "cpu"), OnnxEngine(models)
    for program, inputs in {"page": [views(2, 96, 160)], "lines": [views(2, 96, 160)], "units": graph(9)}.items():
        outputs = theirs.run(program, *inputs)
        assert_alike(ours.run(program, *inputs), outputs)
        assert not np.allclose(outputs[0], ONNX.run(program, *inputs)[0], atol=2e-3)


def test_both_runtimes_find_the_same_regions_and_words(torch_engine):
    sizes = [(640, 360), (480, 360), (640, 360)]
    pages = [Page(at + 1, encode(slide(*TOPICS[at][:3], size=size))) for at, size in enumerate(sizes)]
    torch_engine.batch = 2
    ours, theirs = (list(PageReader(networks=each).read(pages)) for each in (torch_engine, ONNX))
    assert [[line.text for line in reading.lines] for reading in ours] == [list(topic[:3]) for topic in TOPICS[:3]]
    for mine, other in zip(ours, theirs, strict=True):
        assert (mine.page, mine.lines) == (other.page, tuple(map(about_line, other.lines)))
        assert mine.regions
        assert mine.regions == tuple(map(about_region, other.regions))


def about_line(line):
    return replace(line, box=pytest.approx(line.box, abs=0.004), confidence=pytest.approx(line.confidence, abs=0.02))


def about_region(region):
    return replace(about_line(region), salience=pytest.approx(region.salience, abs=0.02))


def limited(monkeypatch, networks, most, error):
    """Make the network fail on more than ``most`` views, and return the sizes that it is asked for."""
    sizes, lines = [], networks.lines

    def run(batch):
        sizes.append(len(batch))
        if len(batch) > most:
            raise error
        return lines(batch)

    monkeypatch.setattr(networks, "lines", run)
    return sizes


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    ],
)
def test_running_out_of_memory_halves_the_batch_for_good(torch_engine, networks, monkeypatch, error):
    sizes = limited(monkeypatch, networks, 2, error)
    assert_alike(torch_engine.run("lines", views(5, 64, 96)), ONNX.run("lines", views(5, 64, 96)))
    torch_engine.run("lines", views(3, 64, 96))
    assert sizes == [5, 2, 2, 1, 2, 1]


@pytest.mark.parametrize(
    ("error", "tried"), [(torch.OutOfMemoryError("CUDA out of memory"), [4, 2, 1]), (RuntimeError("a bad shape"), [4])]
)
def test_what_a_smaller_batch_cannot_mend_is_raised(torch_engine, networks, monkeypatch, error, tried):
    sizes = limited(monkeypatch, networks, 0, error)
    with pytest.raises(type(error), match=str(error)):
        torch_engine.run("lines", views(4, 32, 32))
    assert sizes == tried


def test_tf32_is_off_while_the_networks_run_and_training_keeps_it(torch_engine, networks, monkeypatch):
    cudnn, seen = torch.backends.cudnn, []
    monkeypatch.setattr(networks, "lines", lambda batch: seen.append((cudnn.enabled, cudnn.allow_tf32)) or [batch])
    torch_engine.run("lines", views(1, 32, 32))
    assert (seen, cudnn.allow_tf32) == ([(True, False)], True)
