"""Pages that no deck has: a worked example whose digits change, and notes that are longer than the screen."""

import io
import textwrap
from dataclasses import dataclass, replace

import pypdfium2
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 960, 540
TITLES = (
    "Worked example",
    "Try it with numbers",
    "A quick calculation",
    "Check the estimate",
    "Exercise",
    "Plugging in",
)
REMARKS = (
    "Substitute the measured values and simplify",
    "Every quantity below is given in standard units",
    "Compare the outcome with the bound from last week",
    "Round only after the final step",
    "Watch how the answer depends on each constant",
)
FORMULAS = (
    "y = {} x + b",
    "f(t) = {} t² / 2",
    "E = {} m c²",
    "p(x) = (x + {}) / n",
    "s = a + {} (n + k)",
    "V = {} I R",
)


@dataclass(frozen=True)
class Example:
    title: str
    remark: str
    formulas: tuple
    numbers: tuple
    font: str
    points: int
    left: int
    dark: bool

    @classmethod
    def random(cls, rng):
        formulas = tuple(map(str, rng.choice(FORMULAS, 4, replace=False)))
        numbers = tuple(map(str, rng.choice(range(100, 1000), 4, replace=False)))
        font = str(rng.choice(("Times-Italic", "Helvetica", "Times-Roman", "Courier")))
        looks = font, int(rng.integers(20, 35)), int(rng.integers(90, 380)), rng.random() < 0.25
        return cls(str(rng.choice(TITLES)), str(rng.choice(REMARKS)), formulas, numbers, *looks)

    def edited(self, row, rng):
        """Change one digit in a formula."""
        number, place = self.numbers[row], rng.integers(3)
        digit = rng.choice([digit for digit in "123456789" if digit != number[place]])
        number = f"{number[:place]}{digit}{number[place + 1 :]}"
        return replace(self, numbers=(*self.numbers[:row], number, *self.numbers[row + 1 :]))

    def pdf(self):
        canvas = Canvas(file := io.BytesIO(), (WIDTH, HEIGHT))
        canvas.setFillGray(0.12 if self.dark else 1)
        canvas.rect(0, 0, WIDTH, HEIGHT, stroke=0, fill=1)
        canvas.setFillGray(0.95 if self.dark else 0.08)
        _write(canvas, 60, 460, self.title, "Helvetica-Bold", 38)
        _write(canvas, 60, 395, self.remark, "Helvetica", 24)
        for row, (formula, number) in enumerate(zip(self.formulas, self.numbers, strict=True)):
            _write(canvas, self.left, 315 - 72 * row, formula.format(number), self.font, self.points)
        canvas.save()
        return pypdfium2.PdfDocument(file.getvalue())


def notes(sentences, width, screens):
    """Draw sentences as the paragraphs of a page that is some screens long, and return it with its text."""
    height, lines = round(screens * HEIGHT), []
    canvas = Canvas(file := io.BytesIO(), (WIDTH, height))
    _write(canvas, 130, height - 70, "Lecture notes", "Helvetica-Bold", 30)
    for sentence in sentences:
        lines += [*textwrap.wrap(sentence, 84), ""]
    lines = lines[: (height - 170) // 26]
    for row, line in enumerate(lines):
        _write(canvas, 130, height - 120 - 26 * row, line, "Times-Roman", 18)
    canvas.save()
    page = pypdfium2.PdfDocument(file.getvalue())[0]
    return page.render(scale=width / WIDTH).to_numpy()[:, :width, :3].copy(), " ".join(lines)


def _write(canvas, x, y, text, font, points):
    canvas.setFont(font, points)
    canvas.drawString(x, y, text)
