"""The colours, fonts and spacing that one author would use across a page."""

import colorsys
from dataclasses import dataclass
from random import Random

from pipeline_lib.training.synthetic.fonts import Family, Fonts
from pipeline_lib.training.synthetic.glyphs import Hand

Colour = tuple[float, float, float]
"""Blue, green and red in 0..255."""
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
DARK_SHARE, TEX_SHARE, MONO_SHARE, LARGE_TYPE_SHARE = 0.16, 0.25, 0.04, 0.1
_BULLETS = "•••••••●●▪■–––-◦○▶▸➢❖✓→*□◆»"


@dataclass(frozen=True, slots=True)
class Theme:
    ground: Colour
    ink: Colour
    accents: tuple[Colour, ...]
    prose: Family
    heading: Family
    maths: Family
    mono: Family
    language: str
    size: float
    """Of the body's type, in pixels."""
    leading: float
    spacing: float
    """Between items, in ems."""
    bullets: str
    """A glyph for each depth."""
    emphasis: float
    """The chance that a word starts a highlighted span."""
    inline_maths: float
    tex: bool
    justified: bool
    hand: Hand | None = None

    @property
    def dark(self) -> bool:
        return is_dark(self.ground)


def choose_theme(rng: Random, fonts: Fonts, short_side: int) -> Theme:
    dark, tex = rng.random() < DARK_SHARE, rng.random() < TEX_SHARE
    language = rng.choices(["en", "de", "es", "zh"], [80, 7, 6, 7 if fonts.chinese else 0])[0]
    prose = rng.choice(fonts.chinese if language == "zh" else fonts.tex if tex else fonts.prose)
    mono, large = rng.choice(fonts.mono), not tex and rng.random() < LARGE_TYPE_SHARE
    if language != "zh" and not tex and rng.random() < MONO_SHARE:
        prose, large, dark = mono, rng.random() < 0.7, rng.random() < 0.5
    if dark:
        ground = rng.choice([BLACK, colour(rng, (0, 0.9), (0.1, 0.38))])
    else:
        ground = WHITE if rng.random() < 0.78 else colour(rng, (0, 0.16), (0.9, 1))
    return Theme(
        ground=ground,
        ink=mix(contrast(ground), ground, rng.choice([0, 0, 0, 0.1, 0.2, 0.33])),
        accents=accents(rng, dark),
        prose=prose,
        heading=prose if tex or language == "zh" or rng.random() < 0.65 else rng.choice(fonts.prose),
        maths=rng.choice(fonts.maths),
        mono=mono,
        language=language,
        size=short_side * (rng.uniform(0.052, 0.082) if large else rng.triangular(0.021, 0.058, 0.037)),
        leading=rng.triangular(1.02, 1.55, 1.17),
        spacing=rng.choice([0, 0, 0.15, 0.3, 0.45, 0.7, 1.1]),
        bullets="".join(rng.choices(_BULLETS, k=3)) if rng.random() < 0.6 else rng.choice(_BULLETS) * 3,
        emphasis=rng.choice([0, 0, 0.04, 0.08, 0.16, 0.25]),
        inline_maths=rng.choice([0, 0.08, 0.18, 0.3] if tex else [0, 0, 0, 0, 0.08]),
        tex=tex,
        justified=rng.random() < 0.12,
    )


def accents(rng: Random, dark: bool) -> tuple[Colour, ...]:
    """Return colours that can be read on a dark or a light ground."""
    return tuple(colour(rng, (0.3, 0.8), (0.9, 1)) if dark else colour(rng, (0.6, 1), (0.35, 0.8)) for _ in range(5))


def colour(rng: Random, saturation: tuple[float, float] = (0.2, 0.9), value: tuple[float, float] = (0.3, 1)) -> Colour:
    hue = rng.gauss(0.6, 0.05) % 1 if rng.random() < 0.3 else rng.random()
    red, green, blue = colorsys.hsv_to_rgb(hue, rng.uniform(*saturation), rng.uniform(*value))
    return blue * 255, green * 255, red * 255


def mix(first: Colour, second: Colour, share: float) -> Colour:
    """Return the colour that lies ``share`` of the way from the first to the second."""
    blue, green, red = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return blue, green, red


def is_dark(shade: Colour) -> bool:
    return 0.114 * shade[0] + 0.587 * shade[1] + 0.299 * shade[2] < 135


def contrast(ground: Colour) -> Colour:
    return WHITE if is_dark(ground) else BLACK
