"""Chooses from the slides the terms that Whisper is least likely to know, for each window from those shown around it.

Whisper's tokenizer is the dictionary: it was built by merging the commonest pieces first, so a word that takes several
tokens, or one of a high number, is rare.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import cycle, islice, pairwise

import numpy as np

from pipeline_lib.records import Cue

PROMPT_TOKENS = 96
"""Each costs little, but a long list makes Whisper stray. It takes 223 at most."""
COMMON_TOKEN = 8000
"""A word that is one token below this number needs no hint."""
NEAR_SECONDS = 60.0
"""A slide that was shown this long before or after a window counts half."""
MOST_TERMS = 300
"""For one window, against which its doubtful words are checked."""
RECITED = 5
"""So many terms in a row, in the order of the prompt, were not said."""
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_LANGUAGES = ("zh", "ja", "yue")
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_TERM = re.compile(rf"(?<![\w/@\\]){_LETTER}{{2,30}}\d{{0,3}}(?![\w/@])|[{_UNSPACED}]{{2,8}}")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S*")


class Glossary:
    """The terms of one recording's slides."""

    def __init__(self, hints: Sequence[Cue], tokens: Callable[[str], list[int]]) -> None:
        self._tokens = cache(tokens)
        shown = [_TERM.findall(_ADDRESS.sub(" ", hint.text)) for hint in hints]
        counts = Counter(word for words in shown for word in words)
        self._spellings: dict[str, str] = {}
        for word in sorted(counts, key=lambda word: (not word.islower(), -counts[word])):
            self._spellings.setdefault(word.casefold(), word)
        self._terms = [term for word in self._spellings.values() if (term := self._as_spoken(word))]
        numbers = {term.casefold(): number for number, term in enumerate(self._terms)}
        showings = [
            (numbers[word], hint.start, hint.end)
            for hint, words in zip(hints, shown, strict=True)
            for word in dict.fromkeys(map(str.casefold, words))
            if word in numbers
        ]
        self._showings = np.array(showings, float).reshape(-1, 3).T
        self._rarity = np.array([min(len(self._tokens(f" {term.lower()}")), 2) for term in self._terms], float)

    def shows(self, word: str) -> bool:
        """Say whether any slide has this word."""
        return word.casefold() in self._spellings

    def is_common(self, word: str) -> bool:
        """Say whether Whisper knows the word well."""
        forms = (self._tokens(f" {form}") for form in (word.lower(), word.capitalize(), word))
        return any(len(tokens) == 1 and tokens[0] < COMMON_TOKEN for tokens in forms)

    def terms(self, start: float, end: float, language: str) -> list[str]:
        """Return the terms that may be said between two times, the likeliest first."""
        numbers, shown, gone = self._showings
        nearness = 1 / (1 + np.maximum(shown - end, start - gone).clip(0) / NEAR_SECONDS)
        best = np.zeros(len(self._terms))
        np.maximum.at(best, numbers.astype(int), nearness)
        often = np.log1p(np.bincount(numbers.astype(int), nearness, len(best)))
        ranked = (self._terms[n] for n in np.argsort(-(best**2) * (1 + self._rarity + often), kind="stable"))
        written = (term for term in ranked if language in _UNSPACED_LANGUAGES or not _IS_UNSPACED.match(term))
        return list(islice(written, MOST_TERMS))

    def prompts(self, terms: Sequence[Sequence[str]]) -> list[list[int]]:
        """Return a prompt from each list of terms. They are of one length, as a batch needs."""
        lists = [[token for term in own[:PROMPT_TOKENS] for token in self._tokens(f" {term},")] for own in terms]
        size = min(PROMPT_TOKENS, *map(len, lists))
        return [[*islice(cycle(tokens), size - 1), *self._tokens(".")] if size else [] for tokens in lists]

    def recited(self, text: str, terms: Sequence[str]) -> bool:
        """Say whether a text repeats the prompt, as Whisper may when it hears nothing that it knows."""
        listed = {*pairwise(term.casefold() for term in terms)}
        follows = [pair in listed for pair in pairwise(_TERM.findall(text.casefold()))]
        run = min(RECITED - 1, len(follows))
        return bool(follows) and any(all(follows[at : at + run]) for at in range(len(follows) - run + 1))

    def _as_spoken(self, word: str) -> str | None:
        """Return the word as a transcript would have it, or None if it needs no hint."""
        if _IS_UNSPACED.match(word):
            return word
        if self.is_common(word) or (len(word) < 4 and not word.isupper()):
            return None
        lower = word.lower()
        is_plain = len(word) > 4 and len(self._tokens(f" {lower}")) < len(self._tokens(f" {word}"))
        return lower if is_plain else word
