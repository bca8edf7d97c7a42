"""Ties each figure, table and listing to the text that is its caption."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pipeline_lib.records import Kind, Region
from pipeline_lib.regions.geometry import Rect, meeting
from pipeline_lib.regions.wording import starts_item

CAPTIONED = frozenset({Kind.FIGURE, Kind.TABLE, Kind.CODE})

# Distances are in heights of the page.
LABELLED_REACH, PLAIN_REACH = 0.12, 0.055
"""How far off a text may be that calls itself a caption, and one that does not."""
ALIGNED = 0.025
"""How far the centres or the left sides of a figure and a plain caption may differ."""
LONGEST, MOST_ROWS, OVERHANG = 120, 3, 1.25
"""A plain caption's most characters and rows, and its greatest width in widths of the figure."""
ABOVE_COST, OTHER_KIND_COST = 0.02, 0.1
"""Added to the distance of a text above a figure, and of one whose label names another kind of thing."""
BODY_INDENT = 0.01
"""A text that begins this nearly where another does is part of the body, unless it is centred on the figure."""

_LABELS = {
    Kind.FIGURE: r"fig(?:ure|ura|uur|ur)?|abb(?:ildung)?|bild|gr[aá]fi(?:co|ca|k)|image[nm]?|chart|diagram[am]?|exhibit"
    r"|photo|foto|ilustraci[oó]n|kuva|rys(?:unek)?|рис(?:унок)?|[图圖図]|그림",
    Kind.TABLE: r"tab(?:le|la|elle|leau|ela|ella|el)?|cuadro|taulukko|табл(?:ица)?|[表표]",
    Kind.CODE: r"listing|listado|algorithm(?:us|e)?|algoritmo|code|c[oó]digo|quelltext|листинг|算法|代码",
}
_NUMBERED = r"(?:\.?\s*(?:[A-Z]?\.?\d+(?:[.\-–]\d+)*[a-z]?|(?-i:[IVX]+)\b|[一二三四五六七八九十]+)|\.?\s*[:：]|\.\s)"
_LABELLED = {kind: re.compile(rf"(?:{names}){_NUMBERED}", re.IGNORECASE) for kind, names in _LABELS.items()}
_SENTENCE = re.compile(r"\s+(?:shows?|gives|lists|is|zeigt|muestra|montre)\b")
_PANEL = re.compile(r"\([a-h]\)\s")
_CREDIT = re.compile(
    r"://|www\.|©|\bCC[ -]BY\b|^\W*(?:(?:(?:image|photo|picture|figure|bild)\s?)?(?:sources?|credits?|quelle)\b"
    r"|courtesy\b|fuente\b|(?:image|photo|picture|figure|adapted|taken) (?:by|from)\b|来源|出典)",
    re.IGNORECASE,
)


def tie_captions(regions: Sequence[Region], aspect: float) -> tuple[Region, ...]:
    """Return the regions with `caption` set on each figure, table or listing that has one.

    `aspect` is the page's width over its height. A caption serves several regions only if it spans them.
    """
    rects = [Rect(x0 * aspect, y0, x1 * aspect, y1) for x0, y0, x1, y1 in (region.box for region in regions)]
    owners = [at for at, region in enumerate(regions) if region.kind in CAPTIONED]
    texts = [at for at, region in enumerate(regions) if region.kind is Kind.TEXT and region.text.strip()]
    reaches = [rects[at].grown(LABELLED_REACH, LABELLED_REACH) for at in owners]
    offers = []
    for owner, text in ((owners[a], texts[b]) for a, b in meeting(reaches, [rects[at] for at in texts])):
        in_body = any(at != text and abs(rects[at].x0 - rects[text].x0) < BODY_INDENT for at in texts)
        cost = _cost(regions[owner].kind, rects[owner], regions[text].text.strip(), rects[text], in_body=in_body)
        if cost and not _is_parted(rects[owner], rects[text], rects):
            offers.append((cost, owner, text))
    captions: dict[int, int] = {}
    first_owners: dict[int, Rect] = {}
    for _, owner, text in sorted(offers):
        first = first_owners.get(text)
        shared = first and first.level_with(rects[owner]) and rects[owner].gap_x(rects[text]) < 0
        if owner not in captions and (first is None or shared):
            captions[owner] = text
            first_owners.setdefault(text, rects[owner])
    return tuple(replace(region, caption=captions.get(at)) for at, region in enumerate(regions))


def _cost(kind: Kind, owner: Rect, words: str, text: Rect, *, in_body: bool) -> tuple[int, float] | None:
    """Rank a text as a caption: labelled ones, then plain ones, then credits, each by distance. None if it is none."""
    distance = max(owner.gap(text), 0) + ABOVE_COST * (text.y < owner.y0 and kind is Kind.FIGURE)
    stacked = owner.gap_x(text) < 0
    for named, pattern in _LABELLED.items():
        if (label := pattern.match(words)) and not _SENTENCE.match(words, label.end()):
            placed = stacked or owner.gap_y(text) < 0
            return (0, distance + OTHER_KIND_COST * ((named is not kind) + (not stacked))) if placed else None
    outside = text.y < owner.y0 or text.y > owner.y1
    if not (stacked and outside) or owner.gap_y(text) > PLAIN_REACH or text.width > OVERHANG * owner.width:
        return None
    if _CREDIT.search(words):
        return (2, distance) if text.y > owner.y1 else None
    if len(words) > LONGEST or words.count("\n") >= MOST_ROWS or (starts_item(words) and not _PANEL.match(words)):
        return None
    flush = abs(text.x0 - owner.x0) < ALIGNED
    centred = abs(text.x - owner.x) < ALIGNED + owner.width / 20
    if (centred and not (in_body and text.width > owner.width)) or (flush and not in_body and kind is not Kind.CODE):
        return 1, distance
    return None


def _is_parted(owner: Rect, text: Rect, rects: Sequence[Rect]) -> bool:
    """Whether another region stands between a figure and a text above or below it."""
    top, bottom = min(owner.y1, text.y1), max(owner.y0, text.y0)
    return any(top < rect.y < bottom and max(rect.gap_x(owner), rect.gap_x(text)) < 0 for rect in rects)
