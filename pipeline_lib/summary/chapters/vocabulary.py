"""The words that tell one topic from another, weighted by tf-idf among the stretches of one lecture."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

Vector = dict[str, float]

STEM_LETTERS = 7
"""Cutting a word here joins its forms in any language that inflects at the end."""
UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]+")
WORD = re.compile(rf"{UNSPACED.pattern}|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+(?:['’][a-z]+)?")
_ENGLISH = """
about above actually after again all almost already also although always and another any anything anyway are around ask
away back bad basically because been before being below best better between big bit both but call called came can cannot
certain come comes coming could couple course did different does doing done down each either else end enough even ever
every everybody everyone everything exactly example fact far few find first for from get gets getting give given gives
goes going gonna good got great guess guys had happen happens has have having hello her here him his how idea into its
just keep kind know last later least lecture less let like little look looking looks lot lots made make makes making
many may maybe mean means might more most much must need never new next not nothing now off often okay once one ones
only other others our out over own part people perhaps pretty probably put question questions quite rather really right
said same saw say saying says second see seem seen shall she should show shown since slide slides some somebody someone
something sometimes sorry sort start still stuff such sure take takes taking talk talked talking tell than thank thanks
that the their them then there these they thing things think this those though three through time today too try trying
two under until use used uses using very wanna want wanted was way ways welcome well went were what whatever when where
whether which while who whole whose why will with within without would yeah yes yet you your
"""
_GERMAN_SPANISH_FRENCH = """
aber alle also auch auf aus bei das dass dann dem den denn der des die diese diesem diesen dieser dieses doch durch eben
ein eine einem einen einer eines einfach etwas für ganz gibt haben hat heute hier ich ihr immer ist jetzt kann können
mal man mehr mit nach nicht noch nur oder schon sehr sein sich sie sind über und uns vom von vor weil wenn werden wie
wir wird zum zur ahora aquí bien cada como con cuando del donde entonces esa ese eso esta está este esto hay las los más
muy nos para pero por porque puede pues que qué ser sin sobre son también tiene todo una uno vamos alors aussi avec
ces cette comme dans donc elle est être faire fait ici les mais même nous par pas peut plus pour qui sont sur tout très
une voilà vous
"""
_EMPTY = frozenset((_ENGLISH + _GERMAN_SPANISH_FRENCH).split())


def stem(word: str) -> str:
    """Return what the forms of a word share, or nothing if it names no topic."""
    plain = re.sub("['’]s$", "", word).casefold()
    if plain in _EMPTY or not plain.isalpha() or len(plain) < (2 if word.isupper() or not word.isascii() else 3):
        return ""
    return plain.removesuffix("s")[:STEM_LETTERS]


def stems(text: str) -> list[str]:
    """Return a text's stems. Chinese and Japanese give their pairs of characters."""
    found = []
    for word in WORD.findall(text):
        found += [word[at : at + 2] for at in range(len(word) - 1)] if UNSPACED.match(word) else [stem(word)]
    return [word for word in found if word]


def rarities(texts: Sequence[Iterable[str]]) -> Vector:
    """Return each stem's inverse document frequency."""
    counts = Counter(word for text in texts for word in dict.fromkeys(text))
    return {word: math.log((len(texts) + 1) / count) for word, count in counts.items()}


def weighted(counts: Mapping[str, float], rarity: Vector) -> Vector:
    """Return the counts as a vector of length one, or as an empty one."""
    weights = {word: math.sqrt(count) * rarity[word] for word, count in counts.items() if word in rarity}
    length = math.hypot(*weights.values())
    return {word: weight / length for word, weight in weights.items()}


def cosine(one: Vector, other: Vector) -> float:
    """Return the likeness of two such vectors. It is quickest with the shorter first."""
    return sum(weight * other.get(word, 0) for word, weight in one.items())
