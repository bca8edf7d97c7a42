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
UNHEARD_SECONDS = 2.5
"""No word holds so much voice."""
LEAST_HALVED_SECONDS = 10.0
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
    """Name each window's language. While a batch ends in the language of the last, only its end is tested."""
    last = Counter(whisper.languages(encodings[-1]))
    if before and last.most_common(1)[0][0] == before:
        return [before] * len(batch)
    odds = [*(Counter(whisper.languages(encoding)) for encoding in encodings[:-1]), last]
    language = before or max(last, key=lambda name: sum(o[name] * w.seconds for o, w in zip(odds, batch, strict=True)))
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


def _read_again(whisper: Whisper, window: Window, encoding: Encoding, language: str) -> Iterator[Word]:
    [draft] = whisper.write([encoding], [window.seconds], language, [[]], SECOND_BEAM)
    if draft.no_speech > NO_SPEECH and (draft.likelihood < DOUBTFUL or _loops(draft)):
        return
    if (_loops(draft) or _skips(draft, window)) and window.seconds >= LEAST_HALVED_SECONDS:
        size = len(window.frames)
        cut = window.pause(size // 3, 2 * size // 3)
        for half in (window.part(0, cut), window.part(cut, size)):
            yield from _read_again(whisper, half, whisper.encode(half.samples), language)
    elif not _loops(draft):
        yield from _placed(draft.words, window)


def _fails(draft: Draft, window: Window) -> bool:
    return draft.likelihood < UNLIKELY or _loops(draft) or _skips(draft, window)


def _loops(draft: Draft) -> bool:
    text = draft.text.encode()
    return len(text) > LOOPING * len(zlib.compress(text))


def _skips(draft: Draft, window: Window) -> bool:
    starts = [0.0, *(word.start for word in draft.words), window.seconds]
    voice = np.r_[0, np.cumsum(window.voiced)] * FRAME_SECONDS
    return bool(np.diff(np.interp(starts, np.arange(len(voice)) * FRAME_SECONDS, voice)).max() > UNHEARD_SECONDS)


def _placed(words: Iterable[Word], window: Window) -> Iterator[Word]:
    """Put words on the player's clock. One that spans a pause which was left out goes to the side with more voice."""
    times, voiced = window.times, window.voiced
    runs = np.r_[0, np.cumsum(np.diff(times) > 1.5 * FRAME_SECONDS)]
    for word in words:
        first = min(int(word.start / FRAME_SECONDS), len(times) - 1)
        frames = np.arange(first, np.clip(int(word.end / FRAME_SECONDS), first + 1, len(times)))
        frames = frames[voiced[frames]] if voiced[frames].any() else frames[-1:]
        frames = frames[runs[frames] == np.bincount(runs[frames]).argmax()]
        yield replace(word, start=float(times[frames[0]]), end=float(times[frames[-1]]) + FRAME_SECONDS)
