"""Invents and typesets mathematics. It uses the same glyphs as prose, so it is fast and can be handwritten."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.fonts import Family
from pipeline_lib.training.synthetic.glyphs import EM, Run, flatten, gap, overlay, row, rule, typeset

_LETTERS = "xxxyyzabcdfghkmnpqrstuvwABCDEFHKLMNPQRSTVWXXYαβγδεθλμπρστφω"
_FUNCTIONS = "log exp sin cos max min Var Cov det ln Pr tr"
_AXIS = -0.27 * EM
_SCRIPT = 0.7


@dataclass(frozen=True, slots=True)
class Mathematician:
    """Makes random expressions in one family."""

    rng: Random
    family: Family

    def symbol(self) -> Run:
        """Return a letter, perhaps with an accent and scripts."""
        rng = self.rng
        base = typeset(rng.choice(_LETTERS), self.family.bold if rng.random() < 0.1 else self.family.italic)
        if rng.random() < 0.07:
            base = overlay(base, rule(base.width * 0.8, base.top - 6).moved(3, 0))
        scripts = [self._script().moved(1, y * EM) for y, share in ((0.2, 0.38), (-0.4, 0.17)) if rng.random() < share]
        return row([base, overlay(*scripts)]) if scripts else base

    def inline(self) -> Run:
        """Return mathematics that fits in a line of prose."""
        chance = self.rng.random()
        return self.symbol() if chance < 0.33 else self._term(0) if chance < 0.66 else self.equation(0, 1)

    def relation(self) -> Run:
        return row([gap(0.28), self._upright(self.rng.choice("==========≤≥≈<>∈→∼≠")), gap(0.28)])

    def equation(self, depth: int, terms: int) -> Run:
        return row([self.left_side(depth), self.relation(), self.expression(depth, terms)])

    def left_side(self, depth: int) -> Run:
        chance = self.rng.random()
        return self.symbol() if chance < 0.33 else self._call() if chance < 0.66 else self._term(min(depth, 1))

    def expression(self, depth: int, terms: int) -> Run:
        """Return a sum of terms, in which ``depth`` is how far tall constructs may nest."""
        parts = [self._term(depth)]
        for _ in range(terms - 1):
            parts += [gap(0.22), self._upright(self.rng.choice("++++−−−·×")), gap(0.22), self._term(depth)]
        return row(parts)

    def matrix(self, rows: int) -> Run:
        rng = self.rng
        numeric = rng.random() < 0.5

        def entry() -> Run:
            return self._upright(str(rng.randint(-3, 9))) if numeric else self.symbol()

        columns = [_stack([entry() for _ in range(rows)], 0.5) for _ in range(rng.randint(1, 4))]
        body = row(part for column in columns for part in (gap(0.4), column, gap(0.4)))
        return self._fenced(body, rng.choice(["[]", "()", "||"]))

    def cases(self) -> Run:
        rows = [
            row([self.expression(0, self.rng.randint(1, 2)), gap(0.9), self._upright("if "), self.equation(0, 1)])
            for _ in range(self.rng.randint(2, 3))
        ]
        return self._fenced(_stack(rows, 0), "{")

    def _term(self, depth: int) -> Run:
        rng, chance = self.rng, self.rng.random()
        if depth and chance < 0.28:
            return self._fraction(depth - 1)
        if depth and chance < 0.44:
            return row([self._big_operator(), gap(0.15), self._term(depth - 1)])
        if depth and chance < 0.56:
            fenced = self._fenced(self.expression(depth - 1, 2), rng.choice(["()", "()", "[]", "||", "{}"]))
            return row([fenced, self._script().moved(0, fenced.top + 12)]) if rng.random() < 0.4 else fenced
        if depth and chance < 0.61:
            body = self.expression(depth - 1, rng.randint(1, 2))
            sign = self._stretched("√", body.top - 6, body.bottom + 2)
            return row([sign, overlay(body, rule(body.width, body.top - 6))])
        if depth and chance < 0.64:
            return self.underbraced(self.expression(0, 2))
        if chance > 0.94:
            return typeset(words.term(rng), rng.choice([self.family.regular, self.family.italic]))
        if chance > 0.77:
            return self._call()
        factor = [self._upright(rng.choice(["2", "1", "3", "0.5", "4", "10"]))] if rng.random() < 0.25 else []
        return row([*factor, *(self.symbol() for _ in range(rng.randint(0 if factor else 1, 2)))])

    def _call(self) -> Run:
        rng = self.rng
        name = self._upright(rng.choice(_FUNCTIONS.split())) if rng.random() < 0.35 else self.symbol()
        second = [self._upright(rng.choice([", ", " | ", " + "])), self.symbol()] if rng.random() < 0.4 else []
        opening, closing = rng.choice([("(", ")")] * 4 + [("[", "]")])
        return row([name, self._upright(opening), self.symbol(), *second, self._upright(closing)])

    def _fraction(self, depth: int) -> Run:
        over, under = (self.expression(depth * self.rng.randint(0, 1), self.rng.choice([1, 1, 2])) for _ in range(2))
        width = max(over.width, under.width) + 8
        over = over.moved((width - over.width) / 2, _AXIS - 6 - over.bottom)
        return overlay(over, rule(width, _AXIS), under.moved((width - under.width) / 2, _AXIS + 8 - under.top))

    def underbraced(self, body: Run) -> Run:
        """Return the body with a brace and a note under it."""
        mask = np.rot90(flatten(typeset("{", self.family.regular, 2).marks)[0])
        brace = np.asarray(cv2.resize(mask, (round(body.width), EM // 3)), np.uint8)
        note, top = typeset(words.phrase(self.rng, "en", 1, 2), self.family.regular, _SCRIPT), body.bottom + 4
        note = note.moved(max(body.width - note.width, 0) / 2, top + len(brace) + 4 - note.top)
        return overlay(body, Run(((brace, 0, top),), body.width), note)

    def _big_operator(self) -> Run:
        sign = self.rng.choice("∑∑∑∏∫∫")
        body = typeset(sign, self.family.regular, 1.9 if sign == "∫" else 1.4)
        body = body.moved(0, _AXIS - (body.top + body.bottom) / 2)
        lower = typeset(self.rng.choice(["i=1", "k=0", "j", "t=1", "0", "x∈S"]), self.family.italic, _SCRIPT)
        upper = self._script() if self.rng.random() < 0.7 else gap(0, "")
        if sign == "∫":
            return row([body, overlay(lower.moved(-8, body.bottom), upper.moved(2, body.top + 14))])
        lower = lower.moved((body.width - lower.width) / 2, body.bottom + 4 - lower.top)
        return overlay(body, lower, upper.moved((body.width - upper.width) / 2, body.top - 4 - upper.bottom))

    def _fenced(self, body: Run, fences: str) -> Run:
        top, bottom = min(body.top - 3, -0.75 * EM), max(body.bottom + 3, 0.22 * EM)
        opening, *closing = (self._stretched(fence, top, bottom) for fence in fences)
        return row([opening, body, *closing])

    def _stretched(self, character: str, top: float, bottom: float) -> Run:
        mask = flatten(typeset(character, self.family.regular, 2).marks)[0]
        width = max(round(mask.shape[1] * min(0.4 + (bottom - top) / EM / 10, 0.7)), 2)
        tall = np.asarray(cv2.resize(mask, (width, round(bottom - top))), np.uint8)
        return Run(((tall, 3, top),), width + 5, character)

    def _script(self) -> Run:
        text = self.rng.choice(["i", "i", "j", "n", "t", "k", "0", "1", "2", "2", "ij", "n+1", "T", "−1"])
        return typeset(text, self.family.italic if text[0].isalpha() else self.family.regular, _SCRIPT)

    def _upright(self, text: str) -> Run:
        return typeset(text, self.family.regular)


def _stack(rows: list[Run], align: float) -> Run:
    width, middle = max(run.width for run in rows), (len(rows) - 1) / 2
    return overlay(*(run.moved((width - run.width) * align, (i - middle) * 1.3 * EM) for i, run in enumerate(rows)))
