"""An embedder whose similarities mean the same whichever model is behind it.

Models put all texts into a narrow cone, where unrelated ones have a cosine of 0.1 for one model and 0.8 for another. So
the mean of some probes is subtracted (Mu and Viswanath, "All-but-the-Top", 2018), and the probes then set the scale.
"""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline_lib import versions
from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.models.hub import pinned

if TYPE_CHECKING:
    from pipeline_lib.text.embedding.tensors import Floats

DEFAULT_EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual@d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
"""Trained for retrieval in twelve languages and across them, under Apache 2.0, and only six layers deep."""
MOST_TOKENS = 192
"""Of a passage or a query. Five slides in six have fewer, and a longer page has its regions embedded one by one."""
OPEN_EMBEDDERS = 2
"""The live one, and the one that a reindex brings."""

_opening = threading.Lock()


class Embedder:
    """A model, ready to run. Threads can share it."""

    def __init__(self, name: str, cache: Path) -> None:
        from pipeline_lib.text.embedding.calibration import calibrated
        from pipeline_lib.text.embedding.encoders import TOKENISER, Encoder
        from pipeline_lib.text.embedding.tokens import Tokens

        prepared = cache / "embedders" / hashlib.sha256(f"{versions.VECTORS} {name}".encode()).hexdigest()[:24]
        self._encoder = Encoder(name, cache, prepared)
        self._tokens = Tokens(self._encoder.folder / TOKENISER, prepared)
        self._before_query, self._before_passage = self._encoder.prompts()
        self._scale = calibrated(prepared, self._raw_query, lambda text: self._encoder.one(self._passage(text)))
        self.width: int = len(self._scale.query_centre)
        self.floor: float = self._scale.floor
        """A passage that is less similar to a query than this is no answer to it, unless its words say so."""

    def passages(self, texts: Sequence[str]) -> Floats:
        """Return a row of length 1 for each text."""
        return self._scale.passages(self._encoder.many([self._passage(text) for text in texts]) if texts else None)

    def query(self, text: str) -> Floats:
        """Return a vector of length 1 or, the more the model takes the text for gibberish, of less."""
        return self._scale.query(self._raw_query(text))

    def knows(self, word: str) -> bool:
        """Tell whether a word is common enough to be one token of the model."""
        return len(self._ids(word)) == len(self._ids("")) + 1

    def _raw_query(self, text: str) -> Floats:
        return self._encoder.one(self._ids(self._before_query + text))

    def _passage(self, text: str) -> list[int]:
        return self._ids(self._before_passage + text)

    def _ids(self, text: str) -> list[int]:
        return self._tokens.encode(text, min(MOST_TOKENS, self._encoder.most_tokens))


def embedder(name: str, cache: Path) -> Embedder:
    """Open a model of the hub or a folder, once a process. The first use fetches it. Raises `ModelUnavailable`."""
    with _opening:
        return _opened(pinned(name, cache), cache)


@lru_cache(OPEN_EMBEDDERS)
def _opened(name: str, cache: Path) -> Embedder:
    try:
        return Embedder(name, cache)
    except ModelUnavailable:
        raise
    except Exception as error:  # onnxruntime and tokenizers raise nothing narrower for a damaged file
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        raise ModelUnavailable(f"the embedder {name} cannot be loaded ({cause}); its cache is {cache}") from error
