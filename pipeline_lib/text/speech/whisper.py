"""Whisper's steps, as faster-whisper and CTranslate2 run them: encode, name the language, write, and time the words.

The text is written without timestamps, which takes fewer tokens and never leaves half a sentence for the next window.
Each word is then timed by the decoder's attention to the sound.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from numpy.typing import NDArray

from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.media.audio import Samples
from pipeline_lib.models.device import CPU, CUDA, device

Encoding = NDArray[np.floating[Any]]

BATCH = {CPU: 4, CUDA: 16}
"""Windows that are decoded together, so that each step reads the weights once for all."""
_ARITHMETIC = {CPU: "int8", CUDA: "auto"}  # on a GPU, the fastest type that the card has
_BEGINS_WORD = re.compile(r"[\s\u0e00-\u109f\u3040-\u30ff\u3400-\u9fff]")  # a space, or a script that has none


@dataclass(frozen=True, slots=True)
class Word:
    """A word, with the space before it and the punctuation after it."""

    text: str
    start: float
    end: float
    confidence: float
    """The probability of its least likely token."""


@dataclass(frozen=True, slots=True)
class Draft:
    """One reading of a window. Its words' times count from the window's start."""

    words: tuple[Word, ...]
    likelihood: float
    """The mean log probability of a token."""
    no_speech: float

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words).strip()


class Whisper:
    """A loaded model."""

    def __init__(self, folder: Path, threads: int) -> None:
        self.batch = BATCH[device()]
        self._model = WhisperModel(str(folder), device(), compute_type=_ARITHMETIC[device()], cpu_threads=threads)
        self._network = self._model.model

    def tokens(self, text: str) -> list[int]:
        """Return the tokens of a text. None is special, even if the text spells one."""
        end = self._model.hf_tokenizer.token_to_id("<|endoftext|>")
        return [token for token in self._model.hf_tokenizer.encode(text, add_special_tokens=False).ids if token < end]

    def encode(self, samples: Samples) -> Encoding:
        """Return what the decoder attends to. One window at a time is as fast as many, in a part of the memory."""
        extractor = self._model.feature_extractor
        features = extractor(np.pad(samples, (0, extractor.n_samples - len(samples))), padding=0)
        with _running():
            return np.array(self._network.encode(_stacked([features]), to_cpu=True))[0]  # type: ignore[no-any-return]

    def languages(self, encoding: Encoding) -> dict[str, float]:
        """Return how likely each language is."""
        if not self._network.is_multilingual:
            return {"en": 1.0}
        with _running():
            return {token.strip("<|>"): odds for token, odds in self._network.detect_language(_stacked([encoding]))[0]}

    def write(
        self,
        encodings: Sequence[Encoding],
        seconds: Sequence[float],
        language: str,
        prompts: Sequence[list[int]],
        beam: int,
    ) -> list[Draft]:
        """Return a reading of each window. The prompts, which stand for what was said before, are of one length."""
        tokenizer = Tokenizer(self._model.hf_tokenizer, self._network.is_multilingual, "transcribe", language)
        task = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        starts = [[tokenizer.sot_prev, *prompt, *task] if prompt else task for prompt in prompts]
        with _running():
            results = self._network.generate(
                _stacked(encodings), starts, beam_size=beam, return_scores=True, return_no_speech_prob=True
            )
            drafts = []
            for encoding, length, result in zip(encodings, seconds, results, strict=True):
                tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
                words = tuple(self._timed(tokenizer, tokens, encoding, length)) if tokens else ()
                drafts.append(Draft(words, result.scores[0], result.no_speech_prob))
        return drafts

    def _timed(self, tokenizer: Tokenizer, tokens: list[int], encoding: Encoding, seconds: float) -> Iterator[Word]:
        frames = round(seconds * self._model.frames_per_second)
        [found] = self._network.align(_stacked([encoding]), tokenizer.sot_sequence, [tokens], frames)
        places, ticks = np.array(found.alignments).T
        begins = ticks[np.searchsorted(places, np.arange(len(tokens) + 1)).clip(max=len(ticks) - 1)]
        times = (begins / self._model.tokens_per_second).tolist()
        texts, pieces = tokenizer.split_tokens_on_unicode(tokens)
        bounds = [0, *accumulate(map(len, pieces))]
        firsts = [at for at, text in enumerate(texts) if not at or _BEGINS_WORD.match(text)]
        for first, stop in pairwise([*firsts, len(texts)]):
            sounded = max((at for at in range(first, stop) if any(map(str.isalnum, texts[at]))), default=first)
            begin, end = bounds[first], bounds[sounded + 1]
            yield Word("".join(texts[first:stop]), times[begin], times[end], min(found.text_token_probs[begin:end]))


@lru_cache(maxsize=1)
def load(folder: Path, threads: int) -> Whisper:
    """Return the model in a folder, which a worker keeps from file to file. Raises `ModelUnavailable`."""
    try:
        return Whisper(folder, threads)
    except Exception as error:  # the tokenizer's reader raises nothing narrower
        raise ModelUnavailable(f"the speech model in {folder} cannot be loaded ({error})") from error


def _stacked(arrays: Sequence[Encoding]) -> StorageView:
    return StorageView.from_array(np.ascontiguousarray(np.stack(arrays)))


@contextmanager
def _running() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # CUDA's libraries are opened only on first use, and a card can be full
        raise ModelUnavailable(f"the speech model cannot run on the device {device()} ({error})") from error
