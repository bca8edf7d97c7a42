"""A library's models: they are tried, kept under names that never change, and activated by a reindex."""

import json
import shutil
from pathlib import Path

import pytest

from courselens import activate_model, add_model, ingest, list_models, prune, remove_model, rollback, search, verify
from courselens.errors import UsageError
from courselens.library import tables
from courselens.library.results import Result
from pipeline_lib.models.files import BUNDLED, REGIONS
from pipeline_lib.records import Kind, Region
from pipeline_lib.stages import PageReader
from tests.application.labelling import regions_copy
from tests.application.making import LIBRARY, captions, found, misreading, photo, run, snapshot, stamps, write

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture
def library(source):
    ingest(captions(source / "talk.vtt", "walrus"))


def live():
    return [model.name for model in list_models() if model.live]


def test_a_model_is_added_activated_and_rolled_back_and_its_regions_need_no_ocr(source, monkeypatch):
    ingest(photo(source / "a.png", "lazy walrus"))
    shutil.rmtree(source)
    write(regions_copy("campus") / "model.json", '{"origin": "our slides", "scores": {"region_f1": 0.9}}')
    added = add_model("campus")
    assert (added.name, added.live, added.own, added.scores) == ("campus", False, ("regions",), {"region_f1": 0.9})
    shutil.rmtree("campus")
    prune(keep_days=0, grace_hours=0)
    before, read, given = stamps(LIBRARY / "content"), PageReader.read, []

    def watched(reader, pages, words=None):
        given.append(words is not None)
        return read(reader, pages, words)

    monkeypatch.setattr(PageReader, "read", watched)
    assert activate_model("campus").redone == 1 and live() == ["campus"] and given[-1]
    written = {path.name for path in stamps(LIBRARY / "content").keys() - before.keys()}
    assert written == {"regions.parquet", "summary.json"} and found("walrus") == ["a.png"]
    with pytest.raises(UsageError, match="is live"):
        remove_model("campus")
    rollback()
    assert live() == ["bundled"] and verify().problems == ()


def test_the_commands_take_the_library_before_or_after_their_name(source):
    ingest(captions(source / "talk.vtt", "walrus"), library="other")
    regions_copy("campus")
    assert "models activate v1" in run("models", "add", "campus", "--name", "v1", "--library", "other").stdout
    assert json.loads(run("models", "--library", "other", "--json", "activate", "v1").stdout)["live"]
    assert "v1 (live), added" in run("models", "--library", "other").stdout
    listed = json.loads(run("models", "list", "--library", "other", "--json").stdout)["models"]
    assert [(model["name"], model["live"]) for model in listed] == [("bundled", False), ("v1", True)]


def test_a_name_never_comes_to_mean_other_files(library):
    first = add_model(regions_copy("our model"))
    assert first.name == "our-model" and add_model("our model") == add_model("our model", name="our-model") == first
    misreading("our model", "yz")
    with pytest.raises(UsageError, match="never changes"):
        add_model("our model", name="our-model")
    assert add_model("our model").name == "our-model-2"
    for name in ("bundled", "", "../up", "s3://x"):
        with pytest.raises(UsageError, match="name"):
            add_model("our model", name=name)
    for call in (activate_model, remove_model):
        with pytest.raises(UsageError, match="there are bundled, our-model, our-model-2"):
            call("our model")


def test_what_a_folder_lacks_is_bundled_unless_a_version_lends_it(library):
    add_model(regions_copy("layout"))
    assert add_model(misreading("ocr", "yz")).own == ("words",)
    assert add_model("ocr", name="both", base="layout").own == ("words", "regions")


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("best.pt", lambda weights: b"PK\x03\x04", "best.pt is a pickle"),
        ("regions.ckpt", lambda weights: b"\x80\x02}.", "regions.ckpt is a pickle"),
        ("detector.onnx", lambda weights: weights, "in place of detector.safetensors"),
        (REGIONS, lambda weights: b"\x80\x02}.", REGIONS),
        (REGIONS, lambda weights: weights[: len(weights) // 2], REGIONS),
        (REGIONS, lambda weights: b"", REGIONS),
        (REGIONS, lambda weights: BUNDLED.detector.read_bytes(), "cannot be used"),
        ("model.json", lambda weights: b"{}", "has none of"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_with_the_cause_and_changes_nothing(library, name, spoil, cause):
    before = stamps()
    write(Path("bad", name), spoil(BUNDLED.regions.read_bytes()))
    with pytest.raises(UsageError, match=cause) as refusal:
        add_model("bad")
    assert stamps() == before and "courselens-" not in str(refusal.value)


def test_a_figure_is_stored_with_its_caption_and_found_by_it(source, monkeypatch):
    figure = Region(Kind.FIGURE, (0.1, 0.1, 0.9, 0.7), "", 0.9, confidence=0.75, caption=1)
    regions = (figure, Region(Kind.TEXT, (0.1, 0.8, 0.9, 0.9), "Figure 2: tusks by age", 0.3))
    monkeypatch.setattr(PageReader, "settled", lambda reader: [regions])
    ingest(photo(source / "a.png", "walrus"))
    now = snapshot()
    (holding,) = now.holdings.values()
    assert list(tables.load_regions(Result(now.library.store, holding.content, holding.recipe))) == [regions]
    assert [(hit.kind, hit.box) for hit in search("tusks")] == [("figure", pytest.approx(figure.box))]
