"""Gets a Whisper model ready to run: fetched, and converted once however many workers ask at the same time."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path

from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.models.hub import files_in, model_folder, pinned

DEFAULT_MODEL = "openai/whisper-small"

_CONVERTED = "model.bin"
_NEEDED = ("config.json", "tokenizer.json")
_OPTIONAL = ("preprocessor_config.json", "generation_config.json", "vocabulary.json", "vocabulary.txt")


def speech_model(name: str, cache: Path) -> Path:
    """Return a folder with the named model in CTranslate2's format. Raises `ModelUnavailable`."""
    source = model_folder(name, cache, lambda files: _needed(name, files))
    if (source / _CONVERTED).is_file():
        return source
    ready = cache / "speech" / hashlib.sha256(pinned(name, cache).encode()).hexdigest()[:16]
    if not ready.is_dir():
        try:
            _convert_once(source, _weights(files_in(source)), ready)
        except Exception as error:  # each reader of a broken file has errors of its own
            cause = f"{type(error).__name__}: {error}"
            raise ModelUnavailable(f"the model {name} could not be converted for speech ({cause})") from error
    return ready


def _needed(name: str, files: Sequence[str]) -> list[str]:
    weights = [_CONVERTED] if _CONVERTED in files else _weights(files)
    missing = [file for file in _NEEDED if file not in files] + ([] if weights else ["model.safetensors or model.bin"])
    if missing:
        raise ModelUnavailable(f"the speech model {name} lacks {', '.join(missing)}")
    return [*_NEEDED, *(file for file in _OPTIONAL if file in files), *weights]


def _weights(files: Sequence[str]) -> list[str]:
    shards = [file for file in files if file.startswith("model-") and file.endswith(".safetensors")]
    return ["model.safetensors"] if "model.safetensors" in files else shards


def _convert_once(source: Path, weights: Sequence[str], ready: Path) -> None:
    from filelock import FileLock

    ready.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(ready.with_suffix(".lock")):
        if ready.is_dir():
            return
        from pipeline_lib.text.speech.conversion import convert

        draft = ready.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)  # left by a worker that was killed
        draft.mkdir()
        convert(source, weights, draft)
        draft.rename(ready)
