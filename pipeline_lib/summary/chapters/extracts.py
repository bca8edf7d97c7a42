"""A chapter's title and summary, taken from its own words by their likeness to its centroid."""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pipeline_lib.records import Kind
from pipeline_lib.summary.chapters.stretches import Stretch
from pipeline_lib.summary.chapters.vocabulary import UNSPACED, WORD, Vector, cosine, stem, stems, weighted

SUMMARY_SENTENCES, SUMMARY_CHARACTERS = 3, 360
FULL_SENTENCE = 6
"""Stems. A sentence with fewer seldom stands by itself."""
COVERED = 0.3
"""What is left of a word's weight once the summary has it, so that the next sentence adds something."""
UNFINISHED = 0.5
"""The worth of a question, and of a line that leads into a formula or a list."""
OPENING_TITLE = 2.0
"""How much the title with which a chapter begins is preferred."""
TITLE_PHRASES, PHRASE_WORDS = 3, 3
_PROSE = (Kind.TEXT, Kind.HANDWRITING)
_BY_HAND = (Kind.HANDWRITING, Kind.FIGURE)
_BULLET = re.compile(r"^[^\w(\"'“¿¡]+")
_CLAUSE = re.compile(r"[^\w\s'’-]|\d")


def title_of(stretches: Sequence[Stretch], centroid: Vector, rarity: Vector, taken: set[str], misread: set[str]) -> str:
    """Return the slide title that best stands for a chapter, or else its key phrases. A ``taken`` one comes last."""
    titled = [stretch for stretch in stretches if stretch.title and stretch.title not in taken]
    if not titled:
        return _key_phrases(stretches, centroid, misread) or next((s.title for s in stretches if s.title), "")
    if titled[0].is_section and titled[0].title == stretches[0].title:
        return titled[0].title
    titles = dict.fromkeys(stretch.title for stretch in titled)
    fits = {title: cosine(weighted(Counter(stems(title)), rarity), centroid) for title in titles}
    return max(titles, key=lambda title: fits[title] * (OPENING_TITLE if title == stretches[0].title else 1))


def maybe_misread(stretches: Sequence[Stretch]) -> set[str]:
    """Return the words of a lecture's boards that nothing bears out: no speech, no print and no second place.

    The same ink is misread alike on each page that keeps it, so a place is told by the words on either side.
    """
    regions = [region for stretch in stretches for region in stretch.written]
    if not any(region.kind is Kind.HANDWRITING for region in regions):
        return set()
    sure = [sentence for stretch in stretches for sentence in (stretch.title, *stretch.said)]
    sure += [region.text for region in regions if region.kind not in _BY_HAND]
    places: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for row in (row for region in regions if region.kind in _BY_HAND for row in region.text.casefold().splitlines()):
        words = ["", *WORD.findall(row), ""]
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            places[word].add((before, after))
    borne_out = {word for text in sure for word in WORD.findall(text.casefold())}
    return {word for word, seen in places.items() if len(seen) < 2 and word not in borne_out}


def summary_of(stretches: Sequence[Stretch], centroid: Vector, rarity: Vector) -> str:
    """Return the few sentences that cover most of a chapter, in their order: spoken ones, or else written ones."""
    said = [sentence for stretch in stretches for sentence in stretch.said]
    spoken_enough = any(len(stems(sentence)) >= FULL_SENTENCE // 2 for sentence in said)
    sentences = list(dict.fromkeys(said if spoken_enough else [*_written(stretches), *said]))
    vectors = {sentence: weighted(Counter(stems(sentence)), rarity) for sentence in sentences}
    wanted, chosen, room = dict(centroid), set[str](), SUMMARY_CHARACTERS

    def worth(sentence: str) -> float:
        fullness = min(len(vectors[sentence]) / FULL_SENTENCE, 1)
        return cosine(vectors[sentence], wanted) * fullness * (1 if _is_whole(sentence) else UNFINISHED)

    for _ in range(SUMMARY_SENTENCES):
        best = max((sentence for sentence in sentences if sentence not in chosen), key=worth, default="")
        if not best or not worth(best) or (chosen and len(best) > room):
            break
        chosen.add(best)
        room -= len(best) + 1
        wanted |= {word: COVERED * wanted.get(word, 0) for word in vectors[best]}
    summary = " ".join(_ended(sentence) for sentence in sentences if sentence in chosen)
    return textwrap.shorten(summary, SUMMARY_CHARACTERS + SUMMARY_SENTENCES, placeholder="…")


def _written(stretches: Sequence[Stretch]) -> Iterator[str]:
    for region in (region for stretch in stretches for region in stretch.written if region.kind in _PROSE):
        for item in re.split(r"\n(?![a-zäöüé(])|(?<=[.?!])\s+(?=[A-Z])", region.text):
            yield _BULLET.sub("", " ".join(item.split()))


def _is_whole(sentence: str) -> bool:
    if sentence.endswith((*"?？:,",)):
        return False
    return sentence.endswith((*".!。！",)) or bool(stems(sentence.rpartition(" ")[2]))


def _ended(sentence: str) -> str:
    return sentence if sentence.endswith((*".?!…。？！",)) else f"{sentence.rstrip(',;:')}."


def _key_phrases(stretches: Sequence[Stretch], centroid: Vector, misread: set[str]) -> str:
    texts = [text for stretch in stretches for text in (*stretch.said, *(region.text for region in stretch.written))]
    forms: dict[tuple[str, ...], Counter[str]] = {}
    for phrase in (phrase for text in texts for clause in _CLAUSE.split(text) for phrase in _phrases(clause)):
        if misread.isdisjoint(phrase.casefold().split()):
            forms.setdefault(tuple(stems(phrase)), Counter())[phrase] += 1

    def worth(key: tuple[str, ...]) -> float:
        count = forms[key].total()
        weight = sum(centroid.get(word, 0) for word in dict.fromkeys(key))
        return weight * math.log1p(count) / (1 if count >= len(key) else 2 * len(key))

    phrases, used = list[str](), set[str]()
    for key in sorted(forms, key=worth, reverse=True):
        if key and used.isdisjoint(key) and len(phrases) < TITLE_PHRASES:
            phrases.append(forms[key].most_common(1)[0][0])
            used.update(key)
    title = ", ".join(phrases)
    return title[:1].upper() + title[1:]


def _phrases(clause: str) -> Iterator[str]:
    """Yield the short runs of words that each name a topic."""
    run: list[str] = []
    for word in WORD.findall(clause):
        if UNSPACED.match(word):
            yield from (word[at : at + size] for size in (2, 3, 4) for at in range(len(word) - size + 1))
            run = []
        else:
            run = [*run[1 - PHRASE_WORDS :], word] if stem(word) else []
            yield from (" ".join(run[at:]) for at in range(len(run)))
