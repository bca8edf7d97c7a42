"""Finds the installed font families that pages are set in. Matplotlib's own fonts are enough, with less variety."""

from dataclasses import dataclass

from matplotlib.font_manager import fontManager

FONT_PACKAGES = (
    "fonts-breip fonts-bwht fonts-cabin fonts-cmu fonts-comic-neue fonts-crosextra-caladea fonts-crosextra-carlito "
    "fonts-dancingscript fonts-dkg-handwriting fonts-ecolier-court fonts-hack fonts-humor-sans fonts-inconsolata "
    "fonts-klee fonts-kristi fonts-lato fonts-league-spartan fonts-liberation fonts-linuxlibertine fonts-open-sans "
    "fonts-quicksand fonts-roboto-unhinted fonts-rufscript fonts-sjfonts fonts-tomsontalks fonts-wqy-microhei"
)
"""The Debian packages that hold the families below."""

# A name that repeats is drawn more often.
_TEX = "CMU Sans Serif,CMU Sans Serif,CMU Sans Serif,CMU Serif,CMU Bright,"
_PROSE = (
    "Carlito,Liberation Sans,"
    * 4
    + "CMU Sans Serif,Open Sans,Open Sans Light,Lato,Lato Light,Roboto,Roboto Light,Roboto Condensed,Cabin,Quicksand,"
    "Liberation Sans Narrow,League Spartan,Comic Neue,Linux Biolinum O,Linux Libertine O,Caladea,Liberation Serif,"
    "DejaVu Sans,DejaVu Serif,STIXGeneral"
)
_MATHS = "CMU Serif," * 4 + "CMU Sans Serif,CMU Concrete,Caladea,Caladea,Liberation Serif,DejaVu Serif,STIXGeneral"
_MONO = "Liberation Mono,Liberation Mono,CMU Typewriter Text,Hack,Inconsolata,DejaVu Sans Mono"
_HAND = (
    "Because We Build,Because We Connect,Because We Create,Because We Learn,Because We Mentor,Because We Organize,"
    "Breip,Dancing Script,Delphine,DkgHandwriting,DkgHandwriting,Ecolier_court,Humor Sans,Klee One,Kristi,Rufscript,"
    "Steve,Tomson Talks"
)
_CHINESE = "WenQuanYi Micro Hei"
_REGULAR_WEIGHT, _BOLD_WEIGHT = 400, 700


@dataclass(frozen=True, slots=True)
class Family:
    """The files of a family's styles. A style that it lacks is the nearest that it has."""

    regular: str
    bold: str
    italic: str


@dataclass(frozen=True, slots=True)
class Fonts:
    """The families for each use. Only ``chinese`` may be empty."""

    prose: tuple[Family, ...]
    tex: tuple[Family, ...]
    maths: tuple[Family, ...]
    mono: tuple[Family, ...]
    hand: tuple[Family, ...]
    chinese: tuple[Family, ...]


def find_fonts() -> Fonts:
    """Return what Matplotlib's font cache lists. Delete that cache after installing fonts."""
    return Fonts(
        prose=_families(_PROSE),
        tex=_families(_TEX + "STIXGeneral"),
        maths=_families(_MATHS),
        mono=_families(_MONO),
        hand=_families(_HAND) or _families("DejaVu Sans"),
        chinese=_families(_CHINESE),
    )


def _families(names: str) -> tuple[Family, ...]:
    installed = {entry.name for entry in fontManager.ttflist}
    return tuple(
        Family(
            _file(name, _REGULAR_WEIGHT, False), _file(name, _BOLD_WEIGHT, False), _file(name, _REGULAR_WEIGHT, True)
        )
        for name in names.split(",")
        if name in installed
    )


def _file(name: str, weight: int, slanted: bool) -> str:
    return min(
        ((entry.style != "normal") != slanted, abs(int(entry.weight) - weight), entry.stretch != "normal", entry.fname)
        for entry in fontManager.ttflist
        if entry.name == name
    )[-1]
