"""Text to token ids.

`tokenizers` takes most of a second and 300 MB to load a Unigram vocabulary of 250,000 pieces. So that vocabulary is
kept sorted and memory-mapped, and a word's best pieces are found here, by Viterbi's algorithm.
The library does the rest.
"""

import io
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from pipeline_lib.models.hub import write_atomically

UNKNOWN_PENALTY = 10.0
"""SentencePiece scores a character that it lacks this far below its rarest piece."""
REMEMBERED_WORDS = 50_000
CHARACTERS_PER_TOKEN = 12
"""More than text ever averages, so cutting a text to this many for each token bounds the work and loses nothing."""


class Tokens:
    """The tokeniser in a ``tokenizer.json``. What is prepared from it is kept in the folder `prepared`."""

    def __init__(self, path: Path, prepared: Path) -> None:
        shell, pieces = prepared / "tokenizer.json", prepared / "pieces.npy"
        if not shell.is_file():
            _prepare(path, shell, pieces)
        self._tokenizer = Tokenizer.from_file(str(shell))
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text
        marked = self._tokenizer.encode("a")
        self._opening = marked.ids[: marked.special_tokens_mask.index(0)]
        self._closing = marked.ids[len(marked.ids) - marked.special_tokens_mask[::-1].index(0) :]
        self._pieces = np.load(pieces, mmap_mode="r").view(np.ndarray) if pieces.is_file() else None
        self._split = lru_cache(REMEMBERED_WORDS)(self._best_pieces)

    def encode(self, text: str, most: int) -> list[int]:
        """Return at most so many ids, with the model's opening and closing ones."""
        text = " ".join(text.split())[: most * CHARACTERS_PER_TOKEN].encode(errors="ignore").decode()
        if self._pieces is None:
            ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        else:
            words = self._tokenizer.pre_tokenizer.pre_tokenize_str(self._tokenizer.normalizer.normalize_str(text))
            ids = [token for word, _ in words[:most] for token in self._split(word)]
        return [*self._opening, *ids[: most - len(self._opening) - len(self._closing)], *self._closing]

    def _best_pieces(self, word: str) -> tuple[int, ...]:
        assert self._pieces is not None
        texts, ids, scores = (self._pieces[column] for column in ("text", "id", "score"))
        unknown, unknown_score, longest = int(ids[0]), float(scores[0]), int(self._pieces["longest"])
        spans = [(start, end) for end in range(1, len(word) + 1) for start in range(max(end - longest, 0), end)]
        wanted = np.array([word[start:end].encode() for start, end in spans])
        rows = np.minimum(np.searchsorted(texts, wanted.astype(texts.dtype)), len(texts) - 1)
        found = zip(spans, (texts[rows] == wanted).tolist(), ids[rows].tolist(), scores[rows].tolist(), strict=True)
        best: dict[int, tuple[float, int, int]] = {0: (0.0, 0, unknown)}  # by end: the score, the start and the id
        for (start, end), known, token, score in found:
            if known or end - start == 1:
                total = best[start][0] + (score if known else unknown_score)
                if end not in best or total > best[end][0]:
                    best[end] = total, start, token if known else unknown
        tokens: list[int] = []
        end = len(word)
        while end:
            _, end, token = best[end]
            if token != unknown or tokens[-1:] != [unknown]:  # a run of unknown characters is one token
                tokens.append(token)
        return tuple(reversed(tokens))


def _prepare(path: Path, shell: Path, pieces: Path) -> None:
    """Write the tokeniser with no padding or limit of its own and, if it is a plain Unigram, with no vocabulary."""
    description = json.loads(path.read_bytes()) | {"padding": None, "truncation": None}
    model = description["model"]
    is_unigram = model.get("type") == "Unigram" and model.get("unk_id") is not None and not model.get("byte_fallback")
    if is_unigram and description["normalizer"] and description["pre_tokenizer"]:
        special = {token["id"] for token in description["added_tokens"] if token["special"]}
        file = io.BytesIO()
        np.save(file, _table(model["vocab"], model["unk_id"], special))
        write_atomically(pieces, file.getvalue())
        description |= {"model": {"type": "Unigram", "unk_id": 0, "vocab": [["<unk>", 0.0]]}, "added_tokens": []}
    write_atomically(shell, json.dumps(description).encode())


def _table(vocabulary: list[tuple[str, float]], unknown: int, special: set[int]) -> NDArray[Any]:
    """Return one record of whole columns, sorted by text. The first row, with no text, is the unknown token's."""
    rows = sorted((text.encode(), at, score) for at, (text, score) in enumerate(vocabulary) if at not in special)
    rows.insert(0, (b"", unknown, min(score for _, score in vocabulary) - UNKNOWN_PENALTY))
    texts, ids, scores = map(np.array, zip(*rows, strict=True))
    columns = [
        ("score", "<f8", len(rows)),
        ("id", "<i4", len(rows)),
        ("longest", "<i4"),
        ("text", texts.dtype, len(rows)),
    ]
    return np.array((scores, ids, max(len(text) for text, _ in vocabulary), texts), columns)
