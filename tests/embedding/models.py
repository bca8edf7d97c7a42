"""A tiny BERT with random weights in a folder, and its layers written out in NumPy to compare with."""

import json

import numpy as np
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

WIDTH, HEADS, LAYERS, POSITIONS = 32, 4, 2, 40
PIECES = [*"▁abcdefghijklmnopqrstuvwxyzß学习", "▁a", "ab", "▁ab", "abc", "bc", "▁the", "ing", "学习", "cab", "▁c"]


def tokenizer():
    random = np.random.default_rng(0)
    vocabulary = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>")]
    made = Tokenizer(models.Unigram(vocabulary + [(piece, -random.uniform(2, 9)) for piece in PIECES], 3))
    made.add_special_tokens([name for name, _ in vocabulary])
    made.normalizer, made.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    made.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    return made


def write_model(folder, family="xlm-roberta", pooling="cls_token", seed=0):
    """Return the weights."""
    random, weights = np.random.default_rng(seed), {}
    for table, rows in (("word", len(PIECES) + 4), ("position", POSITIONS), ("token_type", 2)):
        weights[f"embeddings.{table}_embeddings.weight"] = random.normal(size=(rows, WIDTH))
    shapes = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        square = ("self.query", "self.key", "self.value", "output.dense")
        shapes |= {f"{layer}.attention.{name}": (WIDTH, WIDTH) for name in square}
        shapes |= {f"{layer}.intermediate.dense": (2 * WIDTH, WIDTH), f"{layer}.output.dense": (WIDTH, 2 * WIDTH)}
        shapes |= {f"{layer}.attention.output.LayerNorm": (WIDTH,), f"{layer}.output.LayerNorm": (WIDTH,)}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = random.normal(len(shape) == 1, 0.2, shape)
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    save_file({name: values.astype(np.float32) for name, values in weights.items()}, folder / "model.safetensors")
    config = {"model_type": family, "hidden_act": "gelu", "layer_norm_eps": 1e-12, "pad_token_id": 1}
    config |= {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "max_position_embeddings": POSITIONS}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{pooling}": True}))
    tokenizer().save(str(folder / "tokenizer.json"))
    return weights


def states(weights, ids, first_position):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": np.arange(len(ids)) + first_position, "token_type": 0}
    x = norm(sum(weights[f"embeddings.{table}_embeddings.weight"][at] for table, at in rows.items()), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        q, k, v = (
            dense(x, f"{layer}.attention.self.{name}").reshape(len(ids), HEADS, -1).swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        heads = softmax(q @ k.swapaxes(1, 2) / np.sqrt(WIDTH / HEADS), axis=-1) @ v
        x = norm(x + dense(np.hstack(heads), f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        x = norm(x + dense(wide * (1 + erf(wide / np.sqrt(2))) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return x
