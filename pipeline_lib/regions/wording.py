"""What a line's characters say about it: whether it is prose, a formula or code, and how large its type is."""

import re
import unicodedata

from pipeline_lib.records import Face, Kind, Line

_BULLET = re.compile(
    r"""[•◦▪▫■□●○◆◇◈❖►▶▸▹‣⁃➢➤➔✓✔☐★·∙§Ø\ue000-\uf8ff] | [-*→⇒o]\s+\w\w | [–—]\s*[^\W\d]{2} | -[A-Z][a-z]
    | \(?(\d{1,2}|[a-h]|[ivx]{1,4})[.)]\s+\S | \d{1,2}、 | \d\s+[A-Z][a-z]""",
    re.VERBOSE,
)
_LETTERS = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏ\u0400-\u04ff\u0590-\u0dff]{3,}|[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]{2}")
_VARIABLES = re.compile(r"[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]+|([A-Z][ijkmnt]){2,}")
_OPERATOR_NAMES = frozenset(
    {"sin", "cos", "tan", "exp", "log", "max", "min", "arg", "argmax", "argmin", "lim", "det", "var", "cov", "sup"}
)
_RELATION = re.compile(r"[=≈≠≤≥≡∝∼∈⊂⊆⇒⇔∑∏∫∂√∀∃∧∨]")
_WORDED_SUM = re.compile(r"\w+ ?= ?\w+( ?[+−×·/] ?\w+)+")  # such as Total = Fixed + Variable
_CODE = re.compile(
    r"""^(>>>|\#\ (?!of\ )\w|\.\.\.(\ |$)|\$\ |\#include|//|In\ ?\[\d)
    | ^def\ \w+\( | ^class\ \w+.*:$ | ^import\ [\w.]+(,\ [\w.]+)*(\ as\ \w+)?$ | ^from\ [\w.]+\ import\b
    | ^(if|elif|while|for|with)\ .*[=<>(\[].*:$ | ^for\ [\w, ]+\ in\ \S+\ ?:$ | ^(else|try|except|finally)\ ?:$
    | ^return\b.{0,30}$ | ^(break|continue)$ | ^print\ ?\( | \w\(.*\)\ ?[;{]$
    | ^(if|elif|while)\ \w+\ ?[<>=]=?\ ?\w+$ | =.*;$ | ^[{}]\)?;?$
    | ^[a-z_][\w.]*\.[a-z_]\w+\( | ^[a-z_]\w+(\[.*\])?\ ?[-+]?=\ ?([a-z_][\w.]{3,}[(\[]|['"]|\[\ ?\]|\{\ ?\})
    | ^(SELECT|INSERT\ INTO|CREATE\ TABLE)\ | ^</?[a-z]+[ >]""",
    re.VERBOSE,
)
_CODE_SIGN = re.compile(r"""[=#{}\[\]<>_;$]|\w\(|\w\.[a-z]|:$|^['"].*['"],?$""")
_LINE_NUMBER = re.compile(r"^\d{1,3}\s+")
_APPLIED = re.compile(r"\b(\w+[(\[]|[^\W_]*_\w*)")
_EQUATION_NUMBER = re.compile(r"\(\d{1,2}(\.\d{1,2})*[a-z]?\)")
_DESCENDING = frozenset("gjpqyQ()[]{}|/@,;")
_LOW = frozenset("acegmnopqrsuvwxyz.,:;-=+ ")

LONGEST_STATEMENT = 200
"""Characters searched for the marks of code. The search backtracks, so its cost grows faster than the line."""
MATH_WORDS = 0.4
"""Less than this share of a formula is words."""
CODE_WORDS, CODE_WORDED = 4, 0.6
"""A line of code has at most this many words, or they are less than this share of it."""
X_HEIGHT, ASCENT, DESCENT, WIDE_HEIGHT = 0.52, 0.73, 0.21, 0.93
"""The heights of ink in common typefaces, in ems. Wide characters are the Chinese, Japanese and Korean ones."""
ADVANCE, NARROWEST = 0.6, 0.375
"""How far a monospaced character moves the pen, and the least that an average one does. A wide one counts twice."""


def count_words(text: str) -> int:
    """Words of natural language: not symbols, numbers or the names of mathematical functions."""
    return len(_words(text))


def _words(text: str) -> list[str]:
    """Letters without a vowel, or capitals with indices, are a product of variables."""
    found = _LETTERS.findall(text)
    return [
        word
        for word in found
        if word.lower() not in _OPERATOR_NAMES and (word.isupper() or not _VARIABLES.fullmatch(word))
    ]


def starts_item(text: str) -> bool:
    """Whether the line opens with a bullet or a list's number."""
    return _BULLET.match(text) is not None


def is_marker(text: str) -> bool:
    """Whether the text is a bullet or a list's number, and no more."""
    return len(text) <= 3 and not text.isdigit() and starts_item(f"{text} item")


def has_relation(text: str) -> bool:
    """Whether the text has a sign that only a formula would."""
    return _RELATION.search(text) is not None


def is_equation_number(text: str) -> bool:
    """Whether the text is a tag such as ``(3.2)``."""
    return _EQUATION_NUMBER.fullmatch(text) is not None


def may_be_code(line: Line) -> bool:
    """Whether the line would pass for code if it stood next to some."""
    if line.face in (Face.MONO, Face.MATH):
        return line.face is Face.MONO
    text = _LINE_NUMBER.sub("", line.text.strip())
    if text.startswith("#") or (text.isascii() and " " not in text):
        return True
    return bool(_CODE_SIGN.search(text)) and (count_words(text) <= CODE_WORDS or worded_share(text) < CODE_WORDED)


def worded_share(text: str) -> float:
    """The share of the characters that are in words. The name of an applied function or a variable is no word."""
    return sum(map(len, _words(_APPLIED.sub(" ", text)))) / max(len("".join(text.split())), 1)


def is_symbols(text: str) -> bool:
    """Whether the text has too few words to be a sentence."""
    return worded_share(text) < MATH_WORDS and count_words(_APPLIED.sub(" ", text)) <= 2


def kind_of_line(line: Line) -> Kind:
    """`Kind.CODE`, `Kind.FORMULA` or `Kind.TEXT`, from the typeface where it is known and else from the characters."""
    text = line.text.strip()
    if line.face is Face.MATH:
        return Kind.FORMULA if is_symbols(text) else Kind.TEXT
    # Some decks set their prose in a monospaced face, and most set their links in one.
    statement = _LINE_NUMBER.sub("", text[:LONGEST_STATEMENT])
    if _CODE.search(statement) or (
        line.face is Face.MONO and _CODE_SIGN.search(text.rstrip(":")) and "://" not in text
    ):
        return Kind.CODE
    symbolic = is_symbols(text) or _WORDED_SUM.fullmatch(text)
    return Kind.FORMULA if has_relation(text) and symbolic else Kind.TEXT


def descent(text: str) -> float:
    """How far a line's ink reaches below its baseline, in ems."""
    return 0.0 if _DESCENDING.isdisjoint(text) else DESCENT


def type_size(text: str, width: float, height: float) -> float:
    """The em of a line whose ink has this extent.

    The height gives it, allowing for the letters that rise and descend. Where a fraction, a slant or a turn by a
    right angle has made the box taller than its type, the length sets a limit.
    """
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    tall = WIDE_HEIGHT if wide else (X_HEIGHT if _LOW.issuperset(text) else ASCENT) + descent(text)
    if not any(map(str.isalnum, text)):  # dots and dashes are low, but take the usual room
        return max(height, min(width / len(text) / ADVANCE, 8 * height))
    if len(text) < 4:
        return height / tall
    if height > 2 * width:
        width, height = height, width
    return min(height / tall, width / (NARROWEST * (len(text) + wide)))
