"""Getting a model ready: from a folder, once, and with a clear cause when it cannot be."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.models.hub import model_folder
from pipeline_lib.text.speech import conversion, speech_model, whisper

FILES = ("config.json", "tokenizer.json", "model.safetensors")


@pytest.fixture
def folder(tmp_path, small_models):
    """The least that a user's own folder holds."""
    cache = Path(small_models["COURSELENS_MODEL_CACHE"])
    source = model_folder(small_models["COURSELENS_SPEECH_MODEL"], cache, lambda _: FILES)
    (tmp_path / "own").mkdir()
    for name in FILES:
        (tmp_path / "own" / name).symlink_to(source / name)
    return tmp_path / "own"


def test_a_folder_converts_without_torch_and_its_result_is_taken_as_it_is(tmp_path, folder, model):
    script = (
        "import pathlib, sys; sys.modules.update(torch=None, transformers=None)\n"
        "from pipeline_lib.text.speech import speech_model\n"
        "assert 'numpy' not in sys.modules\n"
        "print(speech_model(sys.argv[1], pathlib.Path(sys.argv[2])), end='')"
    )
    ready = Path(subprocess.check_output([sys.executable, "-c", script, folder, tmp_path / "cache"], text=True))
    assert (ready / "model.bin").read_bytes() == (model() / "model.bin").read_bytes()
    assert speech_model(str(ready), tmp_path / "unused") == ready
    assert not (tmp_path / "unused").exists()


def test_workers_convert_once_even_after_one_was_killed_at_it(tmp_path, folder, monkeypatch):
    begun = []

    def convert(source, files, target):
        begun.append(list(target.iterdir()))
        shutil.copyfile(source / files[0], target / "model.bin")
        if len(begun) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(conversion, "convert", convert)
    with pytest.raises(KeyboardInterrupt):
        speech_model(str(folder), tmp_path)
    with ThreadPoolExecutor(4) as workers:
        sizes = set(workers.map(lambda _: (speech_model(str(folder), tmp_path) / "model.bin").stat().st_size, range(4)))
    assert begun == [[], []]
    assert sizes == {(folder / "model.safetensors").stat().st_size}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("tokenizer.json", None, "lacks tokenizer.json"),
        ("model.safetensors", None, "lacks model.safetensors or model.bin"),
        ("model.safetensors", b"\x02\0\0\0\0\0\0\0{}", "weights lack encoder"),
        ("config.json", b'{"model_type": "bert"}', "bert, not Whisper"),
        ("model.bin", b"\x06\0\0\0", "cannot be loaded"),
    ],
)
def test_a_broken_model_is_unavailable_with_its_cause(tmp_path, folder, name, content, cause):
    (folder / name).unlink(missing_ok=True)
    if content:
        (folder / name).write_bytes(content)
    with pytest.raises(ModelUnavailable, match=cause):
        whisper.load(speech_model(str(folder), tmp_path), 1)
