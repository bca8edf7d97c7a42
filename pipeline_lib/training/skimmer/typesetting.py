"""Typesets lessons in many fonts: real words out of order, numbers, random strings, and letters of other scripts."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np

from pipeline_lib.training.samples import Sample
from pipeline_lib.training.skimmer.lines import BULLETS, Lesson, lesson
from pipeline_lib.training.synthetic.glyphs import EM, Run, flatten, gap, row, typeset
from pipeline_lib.training.synthetic.words import number

LONGEST_WORD = 15
BULLETED = 0.15  # of the lines: a text layer seldom has the bullets that the detector takes into a line
_ORNATE = re.compile(r"SC|Initial|Hairline|Thin|chorus|Math|_[IK]\b|cmun(ui|ci|bl|bso)")
"""In the file names of fonts whose letters are not the usual ones."""
_CHINESE_FONT = "wqy"
_FOREIGN = "αβγδεζηθλμξπρστφχψωΓΔΘΛΣΦΩ→←⇒≤≥≈≠±×÷·∈∑∫√∞∂∇°²³©®€£§…—«»„¿ßæøłđıбвгджзийлпфцчшыьэюя✓≪∥≡↦"
_ACCENTED = [letter for letter in map(chr, range(0xC0, 0x180)) if len(unicodedata.normalize("NFD", letter)) == 2]
_ACCENTS = {
    base: [letter for letter in _ACCENTED + list("äöüéáíóèàñç") * 2 if unicodedata.normalize("NFD", letter)[0] == base]
    for base in string.ascii_letters
}
_MARKS = string.punctuation + "–•"


def find_typefaces(folder: Path) -> list[list[str]]:
    """Return the font files below each subfolder. Each subfolder is drawn from equally."""
    found = (
        sorted(str(file) for file in group.rglob("*.[ot]t[fc]") if file.is_file() and not _ORNATE.search(file.stem))
        for group in sorted(folder.iterdir())
    )
    return [files for files in found if files]


def vocabulary(samples: Iterable[Sample]) -> list[str]:
    """Return the distinct plain words of the pages' text layers."""
    layers = (line.text for sample in samples for line in sample.lines or () if line.confidence == 1)
    return sorted({word for text in layers for word in text.split() if word.isascii() and len(word) <= LONGEST_WORD})


def typeset_lessons(
    words: Sequence[str], typefaces: Sequence[Sequence[str]], count: int, rng: Random
) -> Iterator[Lesson]:
    """Yield about ``count`` short lines."""
    for _ in range(count):
        font = rng.choice(rng.choice(typefaces))
        chosen = [_word(words, rng) for _ in range(rng.choice((1, 2, 3, 3, 4, 4, 5)))]
        if _CHINESE_FONT in font:
            ideographs = "".join(chr(rng.choice((0x3042, 0x4E00, 0x5900)) + rng.randrange(80)) for _ in range(4))
            chosen.insert(rng.randint(0, len(chosen)), ideographs[: rng.randint(1, 4)])
        tracking, space = rng.triangular(-0.04, 0.07, 0) * EM, rng.triangular(-0.1, 0.12, 0)
        parts = [
            part for word in chosen for part in (_spaced(word, font, tracking), typeset(" ", font), gap(space, ""))
        ]
        if rng.random() < BULLETED:
            chosen.insert(0, rng.choice(BULLETS))
            bullet = typeset(chosen[0], font, rng.choice((0.5, 0.65, 0.8, 1.0)))
            lift = -(bullet.top + bullet.bottom) / 2 - rng.uniform(0.22, 0.36) * EM
            parts = [bullet.moved(0, lift), gap(rng.uniform(0.25, 1.3)), *parts]
        mask, _, _ = flatten(row(parts).marks, EM)
        x, y, width, height = cv2.boundingRect(mask)
        if rng.random() < 0.04:
            cv2.line(mask, (x, y + height - rng.randint(0, 5)), (x + width, y + height - 2), 255, 2)
        if rng.random() < 0.3:  # the lines above and below reach in
            pitch = height + rng.randint(2, 14)
            mask = np.maximum(mask, np.roll(mask, (rng.choice((-pitch, pitch)), rng.randint(0, 99)), (0, 1)))
        if height:
            yield from lesson(~mask, (x, y, x + width, y + height), " ".join(chosen), rng)


def _spaced(word: str, font: str, tracking: float) -> Run:
    run = typeset(word, font)
    marks = tuple((mask, x + at * tracking, y) for at, (mask, x, y) in enumerate(run.marks))
    return Run(marks, run.width + len(marks) * tracking, word)


def _word(words: Sequence[str], rng: Random) -> str:
    word, chance = rng.choice(words), rng.random()
    if chance < 0.07:
        word = rng.choice((number(rng), str(rng.randrange(10 ** rng.randint(1, 6)))))
    elif chance < 0.17:
        letters = rng.choice((string.ascii_lowercase, string.ascii_letters, string.ascii_uppercase + string.digits))
        word = "".join(rng.choices(letters, k=rng.randint(1, 7)))
    elif chance < 0.23:
        word = word.upper()
    elif chance < 0.33:
        word = word.capitalize()
    chance, at = rng.random(), rng.randrange(len(word))
    if chance < 0.1:
        return word[:at] + rng.choice(_ACCENTS.get(word[at]) or word[at]) + word[at + 1 :]
    if chance < 0.14:
        return word[:at] + rng.choice(_FOREIGN) + word[at + rng.choice((0, 1, 99)) :]
    if chance < 0.22:
        return word[:at] + rng.choice(_MARKS) + word[at + rng.choice((0, 99)) :]
    return word + rng.choice(",.:;?)") if chance < 0.28 else word
