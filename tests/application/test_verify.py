"""Whatever is damaged, ``verify`` names it, and doing as it says gives the library back."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from courselens import add_model, ingest, list_models, reindex, rollback, search, verify
from courselens.cli.commands import app
from courselens.library.manifest import MANIFEST, swap_manifest
from pipeline_lib import versions
from tests.application.making import LIBRARY, captions, deck, follow, found, misreading, snapshot, stamps, write

pytestmark = pytest.mark.usefixtures("no_workers")


def answers():
    return [(hit.source, hit.page, hit.text) for hit in search("walrus")]


@pytest.fixture
def archive(source, monkeypatch):
    deck(source / "deck.pdf", "Walrus anatomy")
    captions(source / "talk.vtt", "the walrus dives")
    captions(source / "exam.vtt", "walrus answers")
    write(source / "course.toml", 'exclude = ["exam.vtt"]')
    ingest(source)
    monkeypatch.setattr(versions, "CUES", "next")
    reindex()
    return source


TARGETS = {
    "manifest": lambda _: LIBRARY / MANIFEST,
    "picture": lambda _: next(LIBRARY.glob("content/**/*.jpg")),
    "words": lambda _: next(LIBRARY.glob("content/**/words.parquet")),
    "codes": lambda _: next(LIBRARY.glob("content/**/codes.parquet")),
    "picture index": lambda manifest: LIBRARY / min(k for n, k in manifest.live.text.files.items() if "pictures/" in n),
    "summary": lambda _: next(LIBRARY.glob("content/**/cues-next/summary.json")),
    "kept result": lambda _: next(LIBRARY.glob(f"content/**/cues-{ORIGINAL}/cues.parquet")),
    "live index": lambda manifest: LIBRARY / manifest.live.text.files["meta.json"],
    "kept index": lambda manifest: LIBRARY / manifest.generations[1].text.files["meta.json"],
    "holdings": lambda manifest: LIBRARY / manifest.live.holdings[0],
    "entries": lambda manifest: LIBRARY / next(iter(manifest.sources.values())).entries[0],
    "course files": lambda manifest: LIBRARY / next(iter(manifest.sources.values())).course_files[0],
}
ORIGINAL = versions.CUES


@pytest.mark.parametrize("harm", ["altered", "missing"])
@pytest.mark.parametrize("target", TARGETS)
def test_the_advice_mends_any_object(archive, target, harm):
    expected, path = answers(), TARGETS[target](snapshot().manifest)
    data = path.read_bytes()
    path.unlink()
    if harm == "altered":
        path.write_bytes(data[:20] + bytes([data[20] ^ 1]) + data[21:])
    before, report = stamps(), verify()
    assert str(path.relative_to(LIBRARY)) in [problem.subject for problem in report.problems] and stamps() == before
    follow(report.advice)
    assert verify().problems == () and answers() == expected
    rollback()
    assert verify().problems == () and answers() == expected


def test_a_sound_library_needs_nothing(archive):
    before, result = stamps(), CliRunner().invoke(app, ["verify", "--repair", "--json"])
    report = json.loads(result.stdout)
    assert (result.exit_code, report["advice"], report["objects"]) == (0, [], len(before) - 1) and stamps() == before


def test_an_index_that_lacks_a_file_is_rebuilt(archive):
    now = snapshot()
    held = dict(sorted(now.holdings.items())[:1])
    live = replace(now.manifest.live, text=now.library.indices.update(None, {}, held))
    swap_manifest(now.library.store, replace(now.manifest, generations=(live,)), now.tag)
    report = verify()
    assert [problem.fault for problem in report.problems] == ["differs from the library in 1 of its files"]
    follow(report.advice)
    assert found("walrus") == ["deck.pdf", "talk.vtt"]


def test_a_damaged_model_is_asked_for_again(archive):
    reindex(model=misreading("model", "yz"))
    write(LIBRARY / snapshot().manifest.live.models["words"]["recogniser.onnx"], "rot")
    follow(verify().advice)
    assert verify().problems == ()


def test_a_damaged_version_that_is_not_live_is_let_go(archive):
    add_model(misreading("model", "yz"))
    write(LIBRARY / snapshot().manifest.versions[0].models["words"]["recogniser.onnx"], "rot")
    follow(verify().advice)
    assert verify().problems == () and [model.name for model in list_models()] == ["bundled"]


def test_a_damaged_table_of_an_unfinished_result_does_not_fail_its_file_for_good(source):
    deck(source / "deck.pdf", "Walrus anatomy")
    ingest(source, library="other")
    ingest(captions(source.parent / "talk.vtt", "pelican"))
    table = next(source.parent.glob("other/content/**/words.parquet")).relative_to(source.parent / "other")
    write(LIBRARY / table, "rot")
    follow(verify().advice)
    assert ingest(source).failed == () and found("walrus") == ["deck.pdf"]
