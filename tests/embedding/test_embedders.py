"""Models from a folder against their definition, and a real one against what a person would expect."""

import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.models.hub import pinned
from pipeline_lib.text.embedding import embedder, encoders
from pipeline_lib.text.embedding.tokens import Tokens
from tests.embedding.models import states, tokenizer, write_model

TEXTS = ([0, 5, 9, 31, 7, 12, 2], [0, 8, 2], [0, 20, 21, 22, 2])


@pytest.mark.parametrize(("family", "pooling"), [("xlm-roberta", "cls_token"), ("bert", "mean_tokens")])
def test_the_graph_is_the_model_in_8_bits_alone_and_in_floats_in_a_batch(tmp_path, monkeypatch, family, pooling):
    weights = write_model(tmp_path / "model", family, pooling)
    last = [states(weights, ids, 0 if family == "bert" else 2) for ids in TEXTS]
    expected = np.stack([each[0] if pooling == "cls_token" else each.mean(0) for each in last])
    arguments = str(tmp_path / "model"), tmp_path, tmp_path / "prepared"
    assert encoders.Encoder(*arguments).many(TEXTS) == pytest.approx(expected, abs=0.12)
    monkeypatch.setattr(encoders, "has_cuda_provider", lambda: True)
    monkeypatch.setattr(encoders, "cuda_network", onnxruntime.InferenceSession)  # a GPU's graph, on the CPU
    assert encoders.Encoder(*arguments).many(TEXTS) == pytest.approx(expected, abs=1e-4)


@pytest.fixture(scope="module")
def tokens(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokens")
    tokenizer().save(str(folder / "whole.json"))
    return Tokens(folder / "whole.json", folder / "prepared"), tokenizer()


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.sampled_from("abc thing学习ßﬁÉ?🙂"), max_size=40))
@example("")
def test_pieces_are_those_of_the_library(tokens, text):
    ours, library = tokens
    assert ours.encode(text, 200) == library.encode(" ".join(text.split())).ids


def test_a_text_is_cut_and_cannot_spell_a_special_token(tokens):
    ids = tokens[0].encode("</s> <s> \udce9 " + "abc " * 100_000, 30)
    assert (len(ids), ids[0], ids[-1]) == (30, 0, 2) and not {0, 2} & set(ids[1:-1])


def test_a_folder_that_has_changed_is_not_taken_for_the_model_that_built_an_index(tmp_path):
    write_model(tmp_path / "model")
    name = pinned(str(tmp_path / "model"), tmp_path)
    vectors = embedder(name, tmp_path).passages(["abc " * 500, "", "the thing"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1])
    assert embedder(name, tmp_path).passages([]).shape == (0, 32)
    write_model(tmp_path / "model", seed=1)
    with pytest.raises(ModelUnavailable, match="has changed"):
        embedder(name, tmp_path)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("tokenizer.json", None, r"lacks tokenizer\.json"),
        ("model.safetensors", None, "must be a BERT"),
        ("model.safetensors", b"cut short", "cannot be loaded"),
        ("config.json", b"{", "cannot be loaded"),
        ("1_Pooling/config.json", b'{"pooling_mode_max_tokens": true}', "first token or the mean"),
    ],
)
def test_a_folder_that_is_no_embedder_is_refused_with_the_cause(tmp_path, file, content, cause):
    write_model(model := tmp_path / "model")
    (model / file).unlink() if content is None else (model / file).write_bytes(content)
    with pytest.raises(ModelUnavailable, match=cause):
        embedder(str(model), tmp_path)


def test_a_name_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(ModelUnavailable, match="neither a folder nor a name on the hub"):
        embedder("no such thing", tmp_path)


def test_an_answer_in_other_words_is_above_the_floor_and_the_rest_below(small_embedder):
    passages = small_embedder.passages(["Overfitting: the model memorises the training set", "Tides follow the moon"])
    answer, other = passages @ small_embedder.query("network that learns its examples by heart and fails on test data")
    assert answer > small_embedder.floor > other


def test_a_vector_depends_on_its_text_alone(small_embedder):
    among_others = small_embedder.passages(["a much longer text about " + "rivers " * 50, "entropy"])[1]
    assert (among_others == small_embedder.passages(["entropy"])[0]).all()


def test_a_prepared_model_opens_without_the_hub_or_any_heavy_library(small_embedder, small_models):
    name, cache = small_models["COURSELENS_EMBEDDER"], small_models["COURSELENS_MODEL_CACHE"]
    program = f"""
import pathlib, sys
from pipeline_lib.text.embedding import embedder
assert "numpy" not in sys.modules
assert embedder({name!r}, pathlib.Path({cache!r})).query("entropy").any()
assert not {{"huggingface_hub", "onnx", "scipy"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
