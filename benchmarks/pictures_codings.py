"""The ways of turning descriptors into words that the picture benchmark compares, all on the same keypoints."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import faiss
import numpy as np

from benchmarks.pictures_archive import Sheet
from index.pictures import Codebook, PageCodes, describing, pages, photos
from index.pictures.arrays import Floats
from index.pictures.codebook import MOST_ATOMS, PARTS, Codes
from index.pictures.descriptors import CELLS, LENGTH

SHIPPED = "Sparse codes with residuals"
_HALVES = np.arange(LENGTH) % CELLS * PARTS // CELLS


@dataclass(frozen=True, slots=True)
class Coding:
    name: str
    stored: Sequence[PageCodes]
    ask: Callable[[Floats], Codes]
    """Codes a query's descriptors."""


def codings(archive: Sequence[Sheet], codebook: Codebook) -> Iterator[Coding]:
    def sparse(descriptors: Floats) -> Codes:
        return codebook.encode(codebook.parts(descriptors), photos.PENALTY, photos.ATOMS_IN_USE)

    def hard(descriptors: Floats) -> Codes:
        return codebook.encode(codebook.parts(descriptors), describing.PENALTY, 1)

    shipped = [describing.encode_page(*sheet.edges(), codebook) for sheet in archive]
    nearest = [_holding(page, hard(sheet.edges()[1])) for page, sheet in zip(shipped, archive, strict=True)]
    for name, stored, ask in (("Sparse codes", shipped, sparse), ("Hard assignment", nearest, hard)):
        yield Coding(f"{name} with residuals", stored, ask)
        bare = [_holding(page, _bare(pages.codes_of(page.points))) for page in stored]
        yield Coding(name, bare, lambda descriptors, ask=ask: _bare(ask(descriptors)))
    plain = _plain_quantiser(np.concatenate([sheet.edges()[1] for sheet in archive[::16]]))
    yield Coding(
        "Plain PQ", [_holding(page, plain(each.edges()[1])) for page, each in zip(shipped, archive, strict=True)], plain
    )


def _plain_quantiser(examples: Floats) -> Callable[[Floats], Codes]:
    """Learn as many k-means centres for each half of the raw descriptor as the codebook has atoms."""
    centres = [faiss.Kmeans(LENGTH // PARTS, MOST_ATOMS, niter=8) for _ in range(PARTS)]
    for part, kmeans in enumerate(centres):
        kmeans.train(examples[:, part == _HALVES])

    def quantise(descriptors: Floats) -> Codes:
        halves = (descriptors[:, part == _HALVES] for part in range(PARTS))
        atoms = np.stack(
            [kmeans.index.search(half, 1)[1] for kmeans, half in zip(centres, halves, strict=True)], axis=1
        )
        return Codes(atoms, np.ones(atoms.shape, np.float32), np.zeros(atoms.shape, np.uint32))

    return quantise


def _bare(codes: Codes) -> Codes:
    return replace(codes, residuals=np.zeros_like(codes.residuals))


def _holding(page: PageCodes, codes: Codes) -> PageCodes:
    """Return the page's keypoints with other codes."""
    points, used = page.points.copy(), codes.atoms.shape[2]
    points["weights"] = 0
    points["weights"][..., :used] = np.rint(255 * codes.weights / np.maximum(codes.weights[..., :1], 1e-9))
    points["atoms"][..., :used], points["residuals"][..., :used] = codes.atoms, codes.residuals
    return replace(page, points=points)
