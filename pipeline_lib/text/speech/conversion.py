"""Writes a Whisper model from safetensors in CTranslate2's format, with int8 weights. It needs no torch."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer

from pipeline_lib.text.embedding.tensors import Floats, Tensors

TICK_SECONDS = 0.02
"""Of the timestamp tokens, which older tokenizers leave out."""


class _Weights:
    """The tensors of a model, in however many files."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths

    def read(self, name: str) -> Floats:
        for path in self._paths:
            try:  # mapped anew each time, or the whole file would stay in the worker's memory
                return Tensors(path).read(f"model.{name}")
            except KeyError:
                continue
        raise ValueError(f"the weights lack {name}")

    def affine(self, target: Any, *names: str) -> None:
        """Fill a linear or convolutional layer from one or more, stacked. Whisper's keys have no bias."""
        weights = [self.read(f"{name}.weight") for name in names]
        target.weight = np.concatenate(weights, dtype=np.float16)  # half the memory until they become integers
        target.bias = np.concatenate(
            [
                np.zeros(len(weight), np.float32) if name.endswith("k_proj") else self.read(f"{name}.bias")
                for name, weight in zip(names, weights, strict=True)
            ]
        )

    def norm(self, target: Any, name: str) -> None:
        target.gamma, target.beta = self.read(f"{name}.weight"), self.read(f"{name}.bias")

    def attention(self, target: Any, name: str, groups: Sequence[Sequence[str]]) -> None:
        self.norm(target.layer_norm, f"{name}_layer_norm")
        for linear, group in zip(target.linear, [*groups, ["out"]], strict=True):
            self.affine(linear, *(f"{name}.{part}_proj" for part in group))

    def stack(self, target: Any, side: str) -> None:
        target.position_encodings.encodings = self.read(f"{side}.embed_positions.weight")
        self.norm(target.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(target.layer):
            name = f"{side}.layers.{number}"
            self.attention(layer.self_attention, f"{name}.self_attn", ["qkv"])
            if side == "decoder":
                self.attention(layer.attention, f"{name}.encoder_attn", ["q", "kv"])
            self.norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            self.affine(layer.ffn.linear_0, f"{name}.fc1")
            self.affine(layer.ffn.linear_1, f"{name}.fc2")


def convert(source: Path, files: Sequence[str], target: Path) -> None:
    """Fill the empty folder ``target`` from a model as the hub holds it, whose weights are in ``files``."""
    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") != "whisper":
        raise ValueError(f"it is of the type {config.get('model_type')}, not Whisper")
    if (source / "generation_config.json").is_file():
        config |= json.loads((source / "generation_config.json").read_bytes())
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    spec = WhisperSpec(config["encoder_layers"], config["encoder_attention_heads"], layers, heads)

    weights = _Weights([source / file for file in files])
    weights.stack(spec.encoder, "encoder")
    weights.stack(spec.decoder, "decoder")
    weights.affine(spec.encoder.conv1, "encoder.conv1")
    weights.affine(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights.read("decoder.embed_tokens.weight")

    numbers = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)
    ticks = [f"<|{tick * TICK_SECONDS:.2f}|>" for tick in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary([*tokens, *ticks])
    spec.config.lang_ids = list(range(numbers["<|startoftranscript|>"] + 1, numbers["<|translate|>"]))
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    upper_heads = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    spec.config.alignment_heads = config.get("alignment_heads") or upper_heads

    spec.validate()
    spec.optimize("int8")
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        if (source / name).is_file():
            shutil.copyfile(source / name, target / name)
