"""Gathers timed words into cues: a sentence each, or as much of one as fits two lines of captions."""

import re
from collections.abc import Iterable, Iterator

from pipeline_lib.records import Cue
from pipeline_lib.text.speech.whisper import Word

MOST_CHARACTERS = 84
MOST_SECONDS = 8.0
PAUSE_SECONDS = 1.5
"""A caption does not stay up through a longer one."""
_SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’»)]*$")
_CLAUSE_END = tuple(",;:，、；：")
_CLAUSE_WORTH = 0.25  # a cut at a comma may lie this share of the text further from the middle


def cues_from(words: Iterable[Word]) -> Iterator[Cue]:
    """Yield the cues of words that come in order of time."""
    sentence: list[Word] = []
    for word in words:
        if sentence and _begins(word, sentence[-1]):
            yield from _fitted(sentence)
            sentence = []
        sentence.append(word)
    yield from _fitted(sentence)


def _begins(word: Word, last: Word) -> bool:
    ended = _SENTENCE_END.search(last.text) and not word.text.lstrip()[:1].islower()
    return bool(ended) or word.start - last.end > PAUSE_SECONDS


def _fitted(words: list[Word]) -> Iterator[Cue]:
    text = " ".join("".join(word.text for word in words).split())
    if not any(map(str.isalnum, text)):
        return
    start, end = words[0].start, max(word.end for word in words)
    if len(words) == 1 or (len(text) <= MOST_CHARACTERS and end - start <= MOST_SECONDS):
        yield Cue(round(start, 2), round(end, 2), text)
        return

    def harm(cut: int) -> float:
        pause = min(max(words[cut].start - words[cut - 1].end, 0), 1)
        return abs(cut / len(words) - 0.5) - _CLAUSE_WORTH * (words[cut - 1].text.endswith(_CLAUSE_END) + pause)

    cut = min(range(1, len(words)), key=harm)
    yield from _fitted(words[:cut])
    yield from _fitted(words[cut:])
