"""Reads windows of speech: greedily and with the slides' terms at first, and with more care only where that fails.

A reading fails if it loops, is unlikely, recites its hints, or passes over some of the voice. The window is then read
by beam search without hints, and at last in halves. Nothing is sampled, so a recording always gives the same words.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from pipeline_lib.records import Cue
from pipeline_lib.text.speech.glossary import Glossary
from pipeline_lib.text.speech.spelling import respelled
from pipeline_lib.text.speech.voice import FRAME_SECONDS, Window
from pipeline_lib.text.speech.whisper import Draft, Encoding, Whisper, Word

FIRST_BEAM, SECOND_BEAM = 1, 5
LOOPING, UNLIKELY, NO_SPEECH = 2.4, -1.0, 0.6
"""Whisper's own limits: on how well a text compresses, its tokens' mean log probability, and the odds of no speech."""
DOUBTFUL = -0.5
"""Where Whisper itself hears no speech, words are believed only if they are more likely than this."""
UNHEARD_SECONDS, UNHEARD_END_SECONDS = 2.5, 1.5
"""No word or gap between words holds so much voice, nor does the end of a window after its last word."""
LEAST_HALVED_SECONDS = 8.0
OTHER_LANGUAGE = 0.8
"""How sure a window must be of its language to leave that of the talk so far."""


def hear(whisper: Whisper, windows: Iterator[Window], hints: Sequence[Cue]) -> Iterator[Word]:
    """Yield the words of the windows, with their times on the player's clock."""
    glossary, language = Glossary(hints, whisper.tokens), None
    while batch := list(islice(windows, whisper.batch)):
        encodings = [whisper.encode(window.samples) for window in batch]
        languages = _languages(whisper, batch, encodings, language)
        for language, places in groupby(range(len(batch)), languages.__getitem__):
            own = [(batch[place], encodings[place]) for place in places]
            yield from _read(whisper, own, language, glossary)


def _languages(whisper: Whisper, batch: list[Window], encodings: list[Encoding], before: str | None) -> list[str]:
    """Name each window's language: that of the talk so far, or of its first batch, unless it is sure of another."""
    odds = [Counter(whisper.languages(encoding)) for encoding in encodings]
    lengths = [window.seconds for window in batch]
    language = before or max(odds[0], key=lambda name: np.dot([window[name] for window in odds], lengths))
    languages = []
    for window in odds:
        [(likeliest, sureness)] = window.most_common(1)
        language = likeliest if sureness >= OTHER_LANGUAGE else language
        languages.append(language)
    return languages


def _read(whisper: Whisper, batch: list[tuple[Window, Encoding]], language: str, glossary: Glossary) -> Iterator[Word]:
    terms = [glossary.terms(window.times[0], window.times[-1], language) for window, _ in batch]
    seconds = [window.seconds for window, _ in batch]
    drafts = whisper.write([encoding for _, encoding in batch], seconds, language, glossary.prompts(terms), FIRST_BEAM)
    for (window, encoding), near, draft in zip(batch, terms, drafts, strict=True):
        if _fails(draft, window) or draft.no_speech > NO_SPEECH or glossary.recited(draft.text, near):
            words = list(_read_again(whisper, window, encoding, language))
        else:
            words = list(_placed(draft.words, window))
        yield from respelled(words, near, glossary)


def _read_again(
    whisper: Whisper, window: Window, encoding: Encoding, language: str, whole: bool = True
) -> Iterator[Word]:
    [draft] = whisper.write([encoding], [window.seconds], language, [[]], SECOND_BEAM)
    if draft.no_speech > NO_SPEECH and (draft.likelihood < DOUBTFUL or _loops(draft)):
        return
    if (_loops(draft) or (whole and _skips(draft, window))) and window.seconds >= LEAST_HALVED_SECONDS:
        size = len(window.frames)
        cut = window.pause(size // 3, 2 * size // 3)
        for half in (window.part(0, cut), window.part(cut, size)):
            yield from _read_again(whisper, half, whisper.encode(half.samples), language, whole=False)
    elif not _loops(draft):
        yield from _placed(draft.words, window)


def _fails(draft: Draft, window: Window) -> bool:
    return draft.likelihood < UNLIKELY or _loops(draft) or _skips(draft, window)


def _loops(draft: Draft) -> bool:
    text = draft.text.encode()
    return len(text) > LOOPING * len(zlib.compress(text))


def _skips(draft: Draft, window: Window) -> bool:
    edges = [0.0, *(time for word in draft.words for time in (word.start, word.end)), window.seconds]
    voice = np.r_[0, np.cumsum(window.voiced)] * FRAME_SECONDS
    held = np.diff(np.interp(edges, np.arange(len(voice)) * FRAME_SECONDS, voice))
    return bool(held.max() > UNHEARD_SECONDS or held[-1] > UNHEARD_END_SECONDS)


def _placed(words: Iterable[Word], window: Window) -> Iterator[Word]:
    """Put words on the player's clock. One that spans a pause which was left out goes to the side with more voice."""
    times, voiced = window.times, np.flatnonzero(window.voiced)
    if not len(voiced):
        return
    runs = np.r_[0, np.cumsum(np.diff(times) > 1.5 * FRAME_SECONDS)]
    for word in words:
        first, stop = np.searchsorted(voiced, np.array([word.start, word.end]) // FRAME_SECONDS)
        frames = voiced[min(first, len(voiced) - 1) : max(stop, first + 1)]
        frames = frames[runs[frames] == np.bincount(runs[frames]).argmax()]
        yield replace(word, start=float(times[frames[0]]), end=float(times[frames[-1]]) + FRAME_SECONDS)
