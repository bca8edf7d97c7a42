"""What returns on many slides is furniture, and what stays on one slide is not."""

import random
from dataclasses import replace

import numpy as np

from pipeline_lib.records import Kind, Region
from pipeline_lib.regions.repeats import Repeats

LOGO = Region(Kind.FIGURE, (0.85, 0.05, 0.95, 0.15), "", 0.6)
FOOTER = Region(Kind.TEXT, (0.1, 0.95, 0.5, 0.98), "Statistics for engineers", 0.6)


def prose(seed, kind=Kind.TEXT, y=0.4):
    chance = random.Random(seed)
    words = ("".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(4))
    return Region(kind, (0.1, y, 0.6, y + 0.06), " ".join(words), 0.8)


def title(seed):
    return prose(f"title {seed}", Kind.TITLE, 0.05)


def settled(pages, same_picture=True):
    repeats = Repeats()
    for number, regions in enumerate(pages):
        repeats.add(
            np.random.default_rng(0 if same_picture else number).integers(0, 256, (90, 160, 3), np.uint8), regions
        )
    return repeats.settle()


def test_footers_numbers_and_logos_become_furniture_and_lose_their_ties():
    pages = []
    for n in range(12):
        misread = replace(FOOTER, text=FOOTER.text.replace("i", "l", n % 2))
        number = Region(Kind.TEXT, (0.93 - 0.01 * (n > 9), 0.95, 0.95, 0.98), str(n), 0.4)
        figure = Region(Kind.FIGURE, (0.1, 0.5, 0.5, 0.93), "", 0.9, caption=3)
        pages.append((title(n), prose(n), figure, misread, number, replace(LOGO, caption=1)))
    for before, after in zip(pages, settled(pages), strict=True):
        assert after[:3] == (*before[:2], replace(before[2], caption=None))
        assert {(region.kind, region.salience, region.caption) for region in after[3:]} == {(Kind.FURNITURE, 0.1, None)}


def test_content_stays():
    low = prose("kept", y=0.88)
    continued = [(title(0), prose(n), low, LOGO) for n in range(10)]
    built = [(*(prose(row, y=0.2 + 0.06 * row) for row in range(n + 1)), low, LOGO) for n in range(10)]
    agenda = [(title(n), prose(n)) if n % 2 else (title("agenda"), prose("first"), low) for n in range(20)]
    short = [(title(n), prose(n), FOOTER) for n in range(3)]
    for pages in continued, built, agenda, short, [], [()]:
        assert settled(pages) == pages
    pictures = [(title(n), LOGO) for n in range(10)]
    assert settled(pictures, same_picture=False) == pictures
