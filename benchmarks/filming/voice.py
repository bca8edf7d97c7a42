"""Speaks sentences with Piper, and says when each was spoken."""

import json
import wave
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice, SynthesisConfig

from pipeline_lib.records import Cue

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
PAUSE_SECONDS = 0.6
_STEADY = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0, volume=0.7)
"""Without Piper's own noise, a sentence sounds the same in every run."""


@dataclass(frozen=True)
class Speech:
    """Mono samples in -1..1, and one cue for each sentence."""

    samples: np.ndarray
    rate: int
    cues: tuple[Cue, ...]

    def save(self, path):
        """Write a 16-bit WAV file, and return its path."""
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, self.rate, 0, "NONE", ""))
            file.writeframes((self.samples * 32767).astype("<i2").tobytes())
        return path


def speak(sentences, starts=None, voice=VOICES[0], pause=PAUSE_SECONDS):
    """Say the sentences in turn. Each begins a pause after the last, or at its time in ``starts`` if later."""
    speaker = _load(voice)
    rate = speaker.config.sample_rate
    pieces, cues, now = [], [], 0
    for sentence, start in zip(sentences, [0.0] * len(sentences) if starts is None else starts, strict=True):
        silence = max(round(pause * rate), round(start * rate) - now)
        sound = np.concatenate([chunk.audio_float_array for chunk in speaker.synthesize(sentence, _STEADY)])
        cues.append(Cue((now + silence) / rate, (now + silence + len(sound)) / rate, sentence))
        pieces += [np.zeros(silence, np.float32), sound]
        now += silence + len(sound)
    return Speech(np.concatenate([*pieces, np.zeros(round(pause * rate), np.float32)]), rate, tuple(cues))


@cache
def _load(voice):
    locale, speaker, quality = voice.split("-")
    stem = f"{locale[:2]}/{locale}/{speaker}/{quality}/{voice}"
    model, config = (hf_hub_download("rhasspy/piper-voices", stem + ending) for ending in (".onnx", ".onnx.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # PiperVoice.load would take every core
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_text(encoding="utf-8"))))
