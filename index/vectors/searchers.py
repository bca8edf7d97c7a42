"""The calls to FAISS, for the IVF-PQ index of a large segment.

Its codes have 4 bits, which FAISS scans in registers (André, Kermarrec and Le Scouarnec, "Quicker ADC", 2019). Finding
and assigning the lists is most of the work of building it, and runs on the GPUs that FAISS sees. The index itself is
always FAISS's CPU form, so its file is read anywhere.
"""

import math
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from index.vectors.stored import Floats, Rows, Vectors

FEWEST_CODES = 192
"""Of a vector. So 384 dimensions are coded two at a time, in 96 bytes. With half as many, recall is 0.93."""
TRAINING_ROWS_PER_LIST = 64
PROBED_SHARE, FEWEST_PROBED_ROWS = 0.4, 16_384
"""Of the lists, when all rows are permitted: a query is often far from every passage, and its nearest are scattered.
A small segment has poor lists, and is cheap to scan further."""
_NARROWING = 0.2  # a tenth of the rows then takes 1.6 times the lists, which keeps recall as it was
_CODE_BITS, _ITERATIONS = 4, 8
_ADDED_AT_ONCE = 16_384


@cache
def _faiss() -> Any:
    """Workers and small libraries are spared the import. Its stubs lack the calls that it adds in Python."""
    return import_module("faiss")


def build(vectors: Vectors) -> bytes:
    """Return the file of an index whose ids are the rows."""
    faiss, size, width = _faiss(), len(vectors), vectors.width
    lists = round(math.sqrt(size))
    chosen = np.random.default_rng(0).permutation(size)[: lists * TRAINING_ROWS_PER_LIST]
    sample = vectors.values(np.sort(chosen))
    means = faiss.Kmeans(width, lists, niter=_ITERATIONS, spherical=True, gpu=faiss.get_num_gpus())
    means.train(sample)
    centres = faiss.IndexFlatIP(width)
    centres.add(means.centroids)
    codes = next((count for count in range(FEWEST_CODES, width) if width % count == 0), width)
    plain = faiss.IndexIVFPQ(centres, width, lists, codes, _CODE_BITS, faiss.METRIC_INNER_PRODUCT)
    plain.pq.cp.niter = _ITERATIONS
    plain.train(sample)
    for start in range(0, size, _ADDED_AT_ONCE):
        batch = vectors.values(slice(start, start + _ADDED_AT_ONCE))
        nearest = np.ascontiguousarray(means.assign(batch)[1], np.int64)
        plain.add_core(len(batch), faiss.swig_ptr(batch), None, faiss.swig_ptr(nearest))
    return bytes(faiss.serialize_index(faiss.IndexIVFPQFastScan(plain)))


def read(path: Path) -> Any:
    try:
        return _faiss().deserialize_index(np.fromfile(path, np.uint8))
    except RuntimeError as error:
        raise ValueError(f"{path.name} is not a FAISS index: {error}") from error


def candidates(index: Any, vector: Floats, count: int, bitmap: NDArray[np.uint8] | None, share: float) -> Rows:
    """Return rows that are likely to be nearest, among the `share` of all that `bitmap` permits.

    The fewer are permitted, the further from the query the nearest of them lie, so the more lists are probed.
    """
    faiss = _faiss()
    selector = {} if bitmap is None else {"sel": faiss.IDSelectorBitmap(bitmap)}
    probed = max(PROBED_SHARE / share**_NARROWING, FEWEST_PROBED_ROWS / (share * index.ntotal))
    options = faiss.SearchParametersIVF(nprobe=math.ceil(index.nlist * min(probed, 1)), **selector)
    rows: Rows = index.search(vector[None], count, params=options)[1][0]
    return rows[rows >= 0]
