"""A line's words as numbers for the GCN: signs of its kind, of where it stands in a sentence, and of its worth."""

import math
import re

from pipeline_lib.records import Face, Kind, Line
from pipeline_lib.regions import wording

LONGEST = 300
"""Characters of a line that are looked at."""

_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?i)https?:|www\.|\w@\w|\.(com|org|edu|net|io|de|gov)\b|\bdoi\b",
        r"(?i)©|\(c\)|copyright|licen[cs]e|\bcc[ -]by|rights reserved|courtesy|\bet al\b|\((19|20)\d\d\)"
        r"|^\W*(source|quelle|fuente|image|photo|credit|adapted|see|from)\b|来源",
        r"(?i)^\W*(fig(ure|ura)?|abb(ildung)?|tab(le|elle|la)?|listing)\b|^[图表]",
        r"(?i)^\W*(outline|agenda|overview|contents?|today|thank|questions?|references?|acknowledg|literatur|inhalt)",
        r"(?i)^\W*(where|with|and|or|then|so|hence|thus|therefore|here|note|let|e\.g|i\.e|for example|examples?)\b",
        r"(?i)\b(definition|theorem|lemma|fact|satz|goal|idea|is (a|an|the|called)|are|ist)\b",
        r"[:：]$",
        r"[.!。]$",
        r"\?$",
        r"[,;\-–(]$",
        r"^[\d\s/|.\-–]+$",
        r"\b(19|20)\d\d\b",
        r"^[-–—]",
    )
)
CUES = len(_PATTERNS) + 18


def cues_of(line: Line) -> list[float]:
    """Return `CUES` numbers of about unit size. The first says whether the line opens an item of a list."""
    text = line.text.strip()[:LONGEST]
    kind, first = wording.kind_of_line(line), next(filter(str.isalpha, text), "")
    return [
        wording.starts_item(text),
        wording.is_marker(text),
        wording.is_equation_number(text),
        wording.has_relation(text),
        wording.may_be_code(line),
        wording.worded_share(text),
        math.log1p(wording.count_words(text)) / 2,
        math.log1p(len(text)) / 3,
        sum(map(str.isdigit, text)) / len(text),
        first.islower(),
        first.isupper(),
        text.isupper(),
        kind is Kind.CODE,
        kind is Kind.FORMULA,
        line.face is Face.PROSE,
        line.face is Face.MONO,
        line.face is Face.MATH,
        4 * (1 - line.confidence),
        *(pattern.search(text) is not None for pattern in _PATTERNS),
    ]
