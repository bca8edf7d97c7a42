"""Text to terms. An engine receives finished terms and splits them at spaces only, so all engines agree.

A text gives `words`, in order, for phrases, and `compounds`, which tie neighbouring words together.
"""

import re
import unicodedata

LONGEST_TERM = 60
"""Longer runs of letters are hashes or encoded data. They are cut, in texts and queries alike."""

# Han, kana, Hangul and Thai: a space does not end a word there, so each character is one and pairs are compounds.
_UNSPACED = (
    "\u0e01-\u0e4e\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are marks, which \w leaves out
_MATHS = "\u2200-\u2211\u221a-\u222e"  # quantifiers, sums, roots and integrals
_SPACED_WORD = rf"(?:[a-z0-9]++|[^\W_{_UNSPACED}]|[{_INDIC}])++"  # the first choice is only quicker
_WORD = re.compile(rf"{_SPACED_WORD}(?:(?:\+\+|#)(?![a-z]))?|[{_UNSPACED}{_MATHS}]")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_CALL = re.compile(r"(?<![a-z])[a-z]{1,20}\([^()\n]{1,16}\)")
# Accents, Hebrew and Arabic vowel points, the soft hyphen, characters of no width and bytes that were not UTF-8.
_SILENT = re.compile(
    "[\0\u00ad\u0300-\u036f\u0591-\u05bd\u064b-\u0652\u200b-\u200f\u2060\ud800-\udfff\ufe00-\ufe0f\ufeff]"
)
_PLAIN = dict(zip("øłđıæœ’‐–−⁄", ("o", "l", "d", "i", "ae", "oe", "'", "-", "-", "-", "/"), strict=True))
_FANCY = re.compile(f"[{''.join(_PLAIN)}]")
_UNUSUAL = re.compile("[^\x01-\x7f•·“”\u2190-\u2193\u25a0-\u27bf]")  # bullets, arrows and quotes fold to themselves
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ™]+")  # a power or a footnote mark, which must not become part of its word
# Folding joins these to the character before, also across a silent one.
_JOINED = f"(?:[\u1160-\u11ff\u3099\u309a\uff9e\uff9f]|{_SILENT.pattern})"
_PIECE = re.compile(rf"(?P<plain>[\x01-\x7f]+(?!{_JOINED}))|{_RAISED.pattern}|.{_JOINED}*", re.DOTALL)
_VANISHING_TIES = ("-", "'", "-\n")  # trade-off is also written tradeoff
_KEPT_TIES = ("/", ".", "_", ":", "^", "&", "@", "::")
_MAY_TIE = re.compile(rf"[-'/._:^&@]\S|-\n|[{_UNSPACED}]")


def fold(text: str) -> str:
    """Remove the differences of case, accent, ligature and width."""
    if not _UNUSUAL.search(text):  # most text, and this is several times quicker
        return text.lower()
    text = _RAISED.sub(r"^\g<0>", text)
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return _FANCY.sub(lambda found: _PLAIN[found[0]], unicodedata.normalize("NFC", _SILENT.sub("", apart)))


def is_unspaced(term: str) -> bool:
    """Tell whether a term is in a script that is indexed by characters and their pairs."""
    return _IS_UNSPACED.match(term) is not None


def words(text: str) -> list[str]:
    """Return a text's words in order. ``C++`` and ``C#`` keep their signs."""
    return words_of_folded(fold(text))


def words_of_folded(folded: str) -> list[str]:
    return [word[:LONGEST_TERM] for word in _WORD.findall(folded)]


def located_words(text: str) -> list[tuple[str, int, int]]:
    """Return a text's words, each with the span of code points that it came from."""
    if not _UNUSUAL.search(text):
        return [(word[0][:LONGEST_TERM], *word.span()) for word in _WORD.finditer(text.lower())]
    folded, starts, ends = "", list[int](), list[int]()
    for piece in _PIECE.finditer(text):
        (start, end), part = piece.span(), fold(piece[0])
        folded += part
        starts += range(start, end) if piece["plain"] else [start] * len(part)
        ends += range(start + 1, end + 1) if piece["plain"] else [end] * len(part)
    return [(word[0][:LONGEST_TERM], starts[word.start()], ends[word.end() - 1]) for word in _WORD.finditer(folded)]


def compounds(text: str) -> list[tuple[str, tuple[str, ...]]]:
    """Return the terms that span several words, each with those words: ``2023/24``, ``o(n)``, ``tradeoff``, 学习."""
    folded = fold(text)
    found: list[tuple[str, tuple[str, ...]]] = []
    matches = list(_WORD.finditer(folded)) if _MAY_TIE.search(folded) else []
    for index in range(1, len(matches)):
        left, right = matches[index - 1][0], matches[index][0]
        tie = folded[matches[index - 1].end() : matches[index].start()]
        if tie == " " and left.isascii():  # nearly always
            continue
        if is_unspaced(left) or is_unspaced(right):
            if is_unspaced(left) and is_unspaced(right) and tie in ("", " ", "\n"):  # titles are often spaced out
                found.append((left + right, (left, right)))
        elif tie in _VANISHING_TIES and not (left + right).isdigit():
            found.append((left + right, (left, right)))
        elif tie in _KEPT_TIES or tie == "-":
            found.append((left + tie + right, (left, right)))
    found += [("".join(call.split()), tuple(words(call))) for call in _CALL.findall(folded)]
    return [(term, parts) for term, parts in found if len(term) <= LONGEST_TERM]


def closed_up(folded: str) -> str:
    """Remove the ties that a compound drops."""
    return folded.replace("-\n", "").replace("-", "").replace("'", "")


def terms(text: str) -> list[str]:
    """Return all that is indexed for a text: its words, then its compounds."""
    return words(text) + [term for term, _ in compounds(text)]
