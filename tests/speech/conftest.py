"""A few spoken sentences, and the smallest model."""

from pathlib import Path

import pytest

from pipeline_lib.text.speech import speech_model

SENTENCES = ("Today we study the eigenvalues of a matrix.", "Please read the second chapter before Monday.")


@pytest.fixture(scope="session")
def speech(require):
    require("piper")
    from benchmarks.filming.voice import speak

    return speak(SENTENCES)


@pytest.fixture(scope="session")
def model(small_models):
    return lambda: speech_model(small_models["COURSELENS_SPEECH_MODEL"], Path(small_models["COURSELENS_MODEL_CACHE"]))
