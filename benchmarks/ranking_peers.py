"""What the ranking is measured against: BM25 on whole pages, and its sum with one vector a page."""

import math
from collections import Counter, defaultdict

import numpy as np

from index.analysis import words

K1, B = 1.2, 0.75
"""BM25's usual parameters."""
WORDS_WEIGHT = 0.5
"""Of BM25's z-score, beside the cosine's."""


class Peers:
    """Each method returns the best pages, as contents and page numbers."""

    def __init__(self, pages, embedder, top):
        self._slides, self._query, self._top = [(page.content, page.page) for page in pages], embedder.query, top
        texts = ["\n".join(passage.text for passage in page.passages) for page in pages]
        counts = [Counter(words(text)) for text in texts]
        lengths = np.array([count.total() for count in counts])
        self._damping = K1 * (1 - B + B * lengths / lengths.mean())
        self._postings = defaultdict(dict)
        for at, count in enumerate(counts):
            for word, times in count.items():
                self._postings[word][at] = times
        self._vectors = embedder.passages(texts)

    def bm25(self, text):
        return self._best(self._bm25(text))

    def hybrid(self, text):
        return self._best(WORDS_WEIGHT * _z(self._bm25(text)) + _z(self._vectors @ self._query(text)))

    def _bm25(self, text):
        scores = np.zeros(len(self._slides))
        for postings in (self._postings[word] for word in set(words(text)) if word in self._postings):
            rarity = math.log(1 + (len(scores) - len(postings) + 0.5) / (len(postings) + 0.5))
            pages, times = list(postings), np.array(list(postings.values()))
            scores[pages] += rarity * times / (times + self._damping[pages])
        return scores

    def _best(self, scores):
        return [self._slides[at] for at in np.argsort(-scores, kind="stable")[: self._top] if scores[at]]


def _z(scores):
    return (scores - scores.mean()) / (scores.std() or 1)
