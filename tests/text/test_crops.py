"""The recogniser in padded batches of floats, as a GPU runs it, against the way of a CPU."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline_lib.models import runtime
from pipeline_lib.models.device import CPU, CUDA
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.raster import encode
from pipeline_lib.records import Page
from pipeline_lib.stages import PageReader
from pipeline_lib.text import crops
from pipeline_lib.text.recognition import recognise_all
from pipeline_lib.text.skimming import UNREAD
from pipeline_lib.text.strips import Strip
from tests.video.films import TOPICS, slide

onnx = pytest.importorskip("onnx")
ERRORS = runtime.onnxruntime.capi.onnxruntime_pybind11_state
ARENA_FULL = ERRORS.RuntimeException(
    "[ONNXRuntimeError] : 6 : RUNTIME_EXCEPTION : Non-zero status code returned while running Conv node. "
    "BFCArena::AllocateRawInternal Failed to allocate memory for requested buffer of size 134217728"
)
CARD_FULL = ERRORS.Fail("[ONNXRuntimeError] : 1 : FAIL : CUDA failure 2: out of memory ; GPU=0")
SHORT = ["42", "Bayes", "Week 7", "Proof", "Kernel"]
TEXTS = ["The variance falls as the sample grows", *SHORT[:2], "Gradient descent", *SHORT[2:]]


def crop(text, ink="black", paper="white"):
    font = ImageFont.load_default(28)
    image = Image.new("RGB", (round(font.getlength(text)) + 16, 40), paper)
    ImageDraw.Draw(image).text((8, 2), text, ink, font)
    return np.asarray(image)


class Watched:
    """A session that notes the shape of each batch, and fails on those of more than ``most`` lines."""

    def __init__(self, session, most, error):
        self.session, self.most, self.error, self.shapes = session, most, error, []
        self.get_modelmeta = session.get_modelmeta

    def run(self, names, inputs):
        self.shapes.append(inputs["x"].shape[::3])
        if len(inputs["x"]) > self.most:
            raise self.error
        return self.session.run(names, inputs)


@pytest.fixture(scope="module")
def graph():
    from pipeline_lib.text.float_graph import float_graph

    return float_graph(BUNDLED.recogniser)


@pytest.fixture(scope="module", params=[CPU, CUDA])
def session(request, graph):
    if request.param == CPU:
        return runtime.onnxruntime.InferenceSession(graph, runtime.session_options(), ["CPUExecutionProvider"])
    if not runtime.has_cuda_provider():
        pytest.skip("there is no GPU that onnxruntime can use")
    return runtime.cuda_network(graph)


@pytest.fixture
def batched(session, monkeypatch):
    """Calling it makes all recognition go the way of a GPU, with every line in doubt, and gives the watched session."""

    def begin(most=1000, error=None):
        watched = Watched(session, most, error)
        runner = crops.BatchRunner(watched)
        monkeypatch.setattr(crops, "runner", lambda _: runner)
        monkeypatch.setattr("pipeline_lib.text.recognition.skim", lambda _: [UNREAD])
        return watched

    return begin


def read(pictures):
    return crops.read_crops(BUNDLED.recogniser, pictures)


def about(readings, slack):
    return [(text, pytest.approx(confidence, abs=slack)) for text, confidence in readings]


def test_the_graph_has_no_integer_products_and_gives_three_numbers_a_step(graph, session):
    assert "DynamicQuantizeMatMul" not in {node.op_type for node in onnx.load_from_string(graph).graph.node}
    outputs = session.run(None, {"x": np.zeros((2, 3, crops.HEIGHT, 64), np.float32)})
    assert [output.shape for output in outputs] == [(2, 8, 1)] * 3


def test_batches_of_like_width_read_what_single_lines_do(batched, monkeypatch):
    pictures = [crop(text, *(("white", "navy") if at % 2 else ())) for at, text in enumerate(TEXTS)]
    monkeypatch.setattr(crops, "runner", lambda path: crops.SingleRunner(runtime.network(path)))
    singly, watched = read(pictures), batched()
    assert [text for text, _ in singly] == TEXTS
    assert read(pictures) == about(singly, 0.03)
    assert sorted(watched.shapes) == [(1, 512), (1, 1024), (5, 256)]


def test_the_separate_areas_of_a_page_share_a_batch(batched):
    watched, areas = batched(), ((0, 0, 1, 0.17), (0, 0.24, 1, 0.35), (0, 0.37, 1, 0.48))
    (reading,) = PageReader().read([Page(1, encode(slide("Entropy", "Bayes", "Kernel")), unread=areas)])
    assert [line.text for line in reading.lines] == ["Entropy", "Bayes", "Kernel"]
    assert watched.shapes == [(3, 256)]


def test_an_axis_label_is_read_in_one_batch_of_its_turns(batched):
    watched, pixels = batched(), np.ascontiguousarray(np.rot90(crop(TOPICS[0][0])))
    height, width = pixels.shape[:2]
    strip = Strip((width / 2, height / 2), width, height, 0.0, (0, 0, width, height), width)
    assert recognise_all(BUNDLED.recogniser, pixels, [strip])[0][0] == TOPICS[0][0]
    assert sorted(watched.shapes) == [(1, 256), (2, 512)]


@pytest.mark.parametrize("error", [ARENA_FULL, CARD_FULL])
def test_running_out_of_memory_halves_the_batch_for_good(batched, error):
    pictures = [crop(text) for text in SHORT]
    batched()
    whole, watched = read(pictures), batched(2, error)
    assert read(pictures) == about(whole, 1e-4)
    read(pictures[:3])
    assert [count for count, _ in watched.shapes] == [5, 2, 2, 1, 2, 1]


@pytest.mark.parametrize(("error", "tried"), [(ARENA_FULL, [5, 2, 1]), (ERRORS.Fail("a bad shape"), [5])])
def test_what_a_smaller_batch_cannot_mend_is_raised(batched, error, tried):
    watched = batched(0, error)
    with pytest.raises(type(error)):
        read([crop(text) for text in SHORT])
    assert [count for count, _ in watched.shapes] == tried


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize("listed", [False, True])
def test_with_a_gpu_but_no_working_provider_the_recogniser_stays_on_the_cpu(monkeypatch, caplog, capsys, listed):
    monkeypatch.setattr(runtime, "device", lambda: CUDA)
    monkeypatch.setattr(runtime, "_CUDA_PROVIDER", "AbsentProvider")
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: ["AbsentProvider"] * listed)
    assert isinstance(crops.runner.__wrapped__(BUNDLED.recogniser), crops.SingleRunner)
    assert ("did not start" in caplog.text, capsys.readouterr().out) == (listed, "")
