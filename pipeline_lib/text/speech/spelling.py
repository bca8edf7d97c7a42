"""Gives a term the slide's spelling where Whisper was in doubt and wrote something that sounds the same."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process

from pipeline_lib.text.speech.glossary import Glossary
from pipeline_lib.text.speech.whisper import Word

MOST_WORDS = 3
"""Into which Whisper breaks a term that it does not know."""
LEAST_LETTERS = 5
"""Shorter words sound like too many others."""
ALIKE = 84
"""Of 100, between two words' sounds."""
SURE = 0.8
"""A word of more confidence stays."""
_SOUNDS = [
    (re.compile(letters), sound)
    for letters, sound in (("ph", "f"), ("c(?=[eiy])|z", "s"), ("c[hk]?|q", "k"), ("x", "ks"), ("y|e[ea]", "i"))
]
_DOUBLED = re.compile(r"(.)\1+")
_WORD = re.compile(r"(\s*)([^\W\d_]+)(\W*)")


def respelled(words: Sequence[Word], terms: Sequence[str], glossary: Glossary) -> Iterator[Word]:
    """Yield the words, with a term in place of each run that was meant as it."""
    sounds = {term: _sound(term) for term in terms if len(term) >= LEAST_LETTERS}
    runs = [(at, at + size) for at in range(len(words)) for size in range(1, MOST_WORDS + 1) if at + size <= len(words)]
    found = [(*meant, at, stop) for at, stop in runs if (meant := _meant(words[at:stop], sounds, glossary))]
    result: list[Word | None] = list(words)
    for _, word, at, stop in sorted(found, key=lambda match: (-match[0], match[3] - match[2])):
        if result[at:stop] == list(words[at:stop]):
            result[at:stop] = [word, *[None] * (stop - at - 1)]
    return (word for word in result if word)


def _meant(run: Sequence[Word], sounds: dict[str, str], glossary: Glossary) -> tuple[float, Word] | None:
    parts = [part for word in run if (part := _WORD.fullmatch(word.text))]
    if len(parts) < len(run) or any(part[3] for part in parts[:-1]) or min(word.confidence for word in run) >= SURE:
        return None
    heard = [part[2] for part in parts]
    if all(map(glossary.shows, heard)):
        return None
    plain = all(map(glossary.is_common, heard))
    if not (match := process.extractOne(_sound("".join(heard)), sounds, scorer=fuzz.ratio, score_cutoff=ALIKE)):
        return None
    _, likeness, term = match
    if (plain and (len(run) == 1 or likeness < 100)) or any(_is_form_of(word, term) for word in heard):
        return None
    term = term[0].upper() + term[1:] if heard[0].istitle() and term.islower() else term
    return likeness, Word(parts[0][1] + term + parts[-1][3], run[0].start, run[-1].end, 1.0)


def _is_form_of(word: str, term: str) -> bool:
    """Say whether they differ only as a plural, a tense or a prefix makes them."""
    short, long = sorted((word.casefold(), term.casefold()), key=len)
    return len(long) - len(short) <= 3 and (long.startswith(short[:-2]) or long.endswith(short))


def _sound(text: str) -> str:
    text = "".join(letter for letter in unicodedata.normalize("NFKD", text.casefold()) if letter.isalpha())
    for letters, sound in _SOUNDS:
        text = letters.sub(sound, text)
    return _DOUBLED.sub(r"\1", text)
