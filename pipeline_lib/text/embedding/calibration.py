"""A model's centre and scale of similarity, measured once on `probes` and kept beside its prepared files."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from pipeline_lib.models.hub import write_atomically
from pipeline_lib.text.embedding.probes import GIBBERISH, PAIRS
from pipeline_lib.text.embedding.tensors import Floats

FLOOR_DEVIATIONS = 4.0
"""An answer stands this many standard deviations above what unrelated texts have."""
DOUBTFUL, HOPELESS = 0.3, 0.9
"""Shares of the way from the usual query to the usual gibberish, between which a query's vector shrinks to nothing.
Gibberish is near to formulas and misread text, so it would find those. Jargon lies about half way."""


@dataclass(frozen=True, slots=True)
class Scale:
    """Turns a model's own vectors into centred ones."""

    query_centre: Floats
    passage_centre: Floats
    gibberish: Floats
    """The centre of the gibberish, seen from that of the queries."""
    deviation: Floats
    """Of the similarity of unrelated texts: one number."""

    @property
    def floor(self) -> float:
        return FLOOR_DEVIATIONS * self.deviation.item()

    def passages(self, raw: Floats | None) -> Floats:
        if raw is None:
            return np.zeros((0, len(self.passage_centre)), np.float32)
        return _unit(_unit(raw) - self.passage_centre)

    def query(self, raw: Floats) -> Floats:
        centred = _unit(raw) - self.query_centre
        way = centred @ self.gibberish / (self.gibberish @ self.gibberish)
        return _unit(centred) * np.float32(np.interp(way, (DOUBTFUL, HOPELESS), (1, 0)))


def calibrated(prepared: Path, query: Callable[[str], Floats], passage: Callable[[str], Floats]) -> Scale:
    """Return the scale of the model that embeds a query and a passage so."""
    path = prepared / "scale.safetensors"
    if not path.is_file():
        queries = _unit(np.stack([query(text) for text, _ in PAIRS]))
        passages = _unit(np.stack([passage(text) for _, text in PAIRS]))
        noise = _unit(np.stack([query(text) for text in GIBBERISH]))
        asked, shown = queries.mean(axis=0), passages.mean(axis=0)
        unrelated = (_unit(queries - asked) @ _unit(passages - shown).T)[~np.eye(len(PAIRS), dtype=bool)]
        scale = Scale(asked, shown, noise.mean(axis=0) - asked, unrelated.std(keepdims=True))
        write_atomically(path, save(asdict(scale)))
    return Scale(**load_file(path))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12), np.float32)
