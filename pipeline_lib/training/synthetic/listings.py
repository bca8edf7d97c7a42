"""Source code, pseudocode and terminals."""

import re
from random import Random

from pipeline_lib.records import Face, Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.glyphs import EM, typeset
from pipeline_lib.training.synthetic.outlines import outline
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import accents, colour, contrast, is_dark, mix

# In a pattern @ is a name, ~ a number and ^ a few words. One that ends in a colon or an opening word starts a block.
_PATTERNS = {
    "python": "def @(@, @):¦for @ in range(~):¦if @ > ~:¦while @:¦class @:¦@ = @(@, ~)¦@ = np.@(@)¦return @¦import @¦"
    "print('^', @)¦# ^¦@ += ~¦@ = [~, ~, ~]¦@.@(@=~)  # ^¦@ = ~¦@[i] = @[i-1] * @ + ~",
    "c": "int @(int @, char *@) {¦for (i = 0; i < ~; i++) {¦if (@ == NULL) {¦public void @() {¦double @ = ~;¦// ^¦"
    'printf("^", @);¦return @;¦@->@ = @(@);¦#include <@.h>¦const @ = new @(~);',
    "session": ">>> @ = '^'¦>>> print(@)¦>>> @.@(~)¦~¦[~, ~, ~]¦>>> @ = @ + ~¦^¦In [~]: @(@)",
    "shell": "$ cd @/@¦$ git @ --@¦$ python @.py -n ~¦-rw-r--r-- 1 @ ~ @.txt¦@: ^¦$ cat @.csv | grep @¦[INFO] ^¦~ ~ @",
    "r": '@ <- @(@, ~)¦library(@)¦# ^¦@ <- read.csv("@.csv")¦function(@) {¦summary(@$@)¦## ~ ~ ~',
    "sql": "SELECT @, @¦FROM @¦WHERE @ = '@'¦JOIN @ ON @.id = @.id¦GROUP BY @¦ORDER BY @ DESC;",
    "markup": '@:¦@:¦@: @¦- @: ~¦name: "^"¦<@ id="@">^</@>¦"@": ~,',
    "pseudocode": "for each @ in @ do¦while @ ≠ ∅ do¦if @ < @ then¦@ ← @(@)¦@ ← @ + ~¦return @¦Input: ^¦repeat ^",
}
_TOKENS = re.compile(
    r"((?:# |//).*)|('.*?'|\".*?\")|\b(def|for|in|if|while|class|return|import|int|void|double|const|new|public|do|"
    r"then|each|repeat|print|[A-Z]{2,})\b|(\b\d+)|(\w+(?=\())|(\w+|\s+|.)"
)
_COMMENT, _KEYWORD, _OTHER = 1, 3, 6
_LENGTHS = (1, 2, 3, 4, 6, 8, 10, 12, 15, 20, 28)
RASTER_SHARE = 0.3


def listing(sheet: Sheet, area: Rect, filling: bool = False) -> float:
    """Draw code at the top of the area or ``filling`` it, and return where it ends. The region leaves out the panel."""
    rng, theme = sheet.rng, sheet.theme
    language = rng.choice(["python", "c", "shell"] if filling else [*_PATTERNS, "python", "python", "c"])
    family = rng.choice(sheet.assets.fonts.tex) if language == "pseudocode" else theme.mono
    size = max(min(theme.size * rng.uniform(0.55, 1), area.width / 17), 9)
    pitch, pad, gutter = (
        size * rng.uniform(1.12, 1.45),
        size * rng.uniform(0.4, 1),
        3.2 * size * (rng.random() < (0.55 if filling else 0.17)),
    )
    count = min(rng.randint(14, 45) if filling else rng.choice(_LENGTHS), int((area.height - 2 * pad) / pitch))
    rows = _source(rng, language, count, int((area.width - 2 * pad - gutter) / (0.63 * size)))
    if not rows:
        return area.y0
    shades = [mix(theme.ground, theme.ink, 0.06), colour(rng, (0, 0.1), (0.92, 1)), colour(rng, (0, 0.4), (0, 0.22))]
    fill = theme.ground if filling else rng.choice([theme.ground, theme.ground, shades[0], *shades])
    width = max(typeset(text, family.bold).width for text in rows) * size / EM + gutter + 2 * pad
    box = Rect(area.x0, area.y0, area.x1, area.y0 + len(rows) * pitch + 2 * pad)
    if not filling and rng.random() < 0.55 and width < area.width:
        left = area.x0 + (area.width - width) * rng.choice([0, 0.15, 0.5])
        box = box._replace(x0=left, x1=left + width)
    edge = mix(theme.ink, theme.ground, rng.uniform(0, 0.8)) if not filling and rng.random() < 0.35 else None
    sheet.shape(outline(box, rng.choice([0, 0, 6])), None if fill == theme.ground else fill, edge)
    sheet.panels.append(box)
    ink, palette, highlighted = contrast(fill), accents(rng, is_dark(fill)), rng.random() < 0.7
    regular, face = family.bold if rng.random() < 0.15 else family.regular, Face.MONO
    if language == "pseudocode":
        face, highlighted = Face.PROSE, False
    with sheet.text_region(Kind.CODE):
        for index, text in enumerate(rows):
            baseline, spans = box.y0 + pad + index * pitch + 0.85 * size, []
            for match in _TOKENS.finditer(text):
                token = match.lastindex or _OTHER
                font = family.bold if token == _KEYWORD else regular
                spans.append(
                    (typeset(match[0], font), palette[token - _COMMENT] if highlighted and token < _OTHER else ink)
                )
            if gutter:
                numeral = typeset(f"{index + 1:2}", family.regular), mix(ink, fill, 0.45)
                sheet.write([numeral], (box.x0 + pad, baseline), size, face)
            sheet.write(spans, (box.x0 + pad + gutter, baseline), size, face)
    if rng.random() < RASTER_SHARE:
        sheet.pictures.append(box)
    return box.y1 + 0.3 * theme.size


def _source(rng: Random, language: str, count: int, columns: int) -> list[str]:
    def fill(match: re.Match[str]) -> str:
        if match[0] == "@":
            return rng.choice(
                [words.term(rng), words.term(rng), rng.choice("xyin"), f"{words.term(rng)}_{rng.choice('xn')}"]
            )
        return str(rng.randint(0, 120)) if match[0] == "~" else words.phrase(rng, "en", 1, 5)

    rows, depth, step, opened = list[str](), 0, " " * rng.choice([2, 4, 4]), False
    while len(rows) < count and columns > 8:
        if depth and not opened and (depth > 2 or rng.random() < 0.3):
            depth -= 1
            if language in {"c", "r"}:
                rows.append(step * depth + "}")
        elif rows and rows[-1] and not opened and len(rows) < count - 1 and rng.random() < 0.15:
            rows.append("")
        else:
            pattern = rng.choice(_PATTERNS[language].split("¦"))
            rows.append((step * depth + re.sub("[@~^]", fill, pattern))[:columns])
            opened = pattern.endswith((":", "{", " do", " then"))
            depth += opened
    return rows
