"""Sounds for the tests, and the ffmpeg command that packs them."""

import os
import shutil
import subprocess
import wave

import numpy as np
import pytest

from pipeline_lib.media.audio import RATE

PICTURE = "-f", "lavfi", "-i", "color=white:64x48:r=2"


def ffmpeg(*arguments):
    """Run ffmpeg, and return the last argument: the file that it wrote."""
    if not shutil.which("ffmpeg"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("install Debian's ffmpeg")
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True, timeout=60)
    return arguments[-1]


def wav(path, samples, rate=RATE):
    """Write samples, with a column for each channel if there are several."""
    with wave.open(str(path), "wb") as file:
        file.setparams((samples[0].size, 2, rate, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return path


def silence(seconds, rate=RATE):
    return np.zeros(round(seconds * rate))


def tone(seconds, hertz=440, rate=RATE):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def beeps(seconds, times, rate=RATE):
    """Silence, with a quarter of a second of tone at each time."""
    samples = silence(seconds, rate)
    for time in times:
        beep = tone(0.25, rate=rate)
        samples[round(time * rate) :][: len(beep)] = beep
    return samples


def music(seconds, seed=0, rate=RATE):
    """Plucked chords, a melody with vibrato and a drum."""
    rng, beat = np.random.default_rng(seed), np.arange(rate // 2) / rate
    bars = []
    for _ in range(2 * seconds):
        root = 110 * 2 ** (rng.choice([0, 5, 7, 9]) / 12)
        notes = [root * 2 ** (step / 12) for step in (0, 4, 7, 12 + rng.choice([0, 2, 4, 7, 9]))]
        time = beat + 2e-4 * np.sin(2 * np.pi * 6 * beat)
        chord = sum(np.sin(2 * np.pi * note * overtone * time) / overtone for note in notes for overtone in range(1, 6))
        bars.append(0.1 * chord * np.exp(-3 * beat) + 0.1 * rng.normal(size=len(beat)) * np.exp(-40 * beat))
    return np.concatenate(bars).clip(-1, 1)


def babble(seconds, seed):
    """Bursts of changing colour and loudness at the pace of syllables, which no two seeds share."""
    rng, syllables = np.random.default_rng(seed), []
    while sum(map(len, syllables)) < seconds * RATE:
        size = 160 * rng.integers(10, 35)
        colour = np.interp(np.arange(size // 2 + 1), np.linspace(0, size // 2, 24), rng.random(24) ** 3)
        burst = np.fft.irfft(np.fft.rfft(rng.normal(size=size)) * colour) * np.hanning(size)
        syllables.append(0.3 * burst * rng.random())
    return np.concatenate(syllables)[: seconds * RATE].clip(-1, 1)
