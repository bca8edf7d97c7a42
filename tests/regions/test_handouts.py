"""A handout sheet, from its picture to each slide's regions."""

import cv2
import numpy as np

from pipeline_lib.raster import encode
from pipeline_lib.reading import PageReader
from pipeline_lib.records import Kind, Page
from tests.regions.slides import Slide

TITLES = ["Sorting numbers", "Searching trees", "Hashing strings", "Walking graphs"]


def test_each_slide_has_its_own_title_in_its_own_place():
    sheet, places = np.full((1080, 1527, 3), 255, np.uint8), []
    for at, title in enumerate(TITLES):
        slide = Slide()
        slide.write(title, 90, 60, 50)
        slide.bullet("The first thing to know about it", 130, 240)
        slide.bullet("And another that follows from that", 130, 320)
        x, y = 60 + 727 * (at % 2), 110 + 460 * (at // 2)
        sheet[y : y + 383, x : x + 680] = cv2.resize(slide.pixels, (680, 383), interpolation=cv2.INTER_AREA)
        cv2.rectangle(sheet, (x, y), (x + 680, y + 383), (0, 0, 0), 1)
        places.append((x / 1527, y / 1080))
    (reading,) = PageReader().read([Page(1, encode(sheet))])
    assert [region.kind for region in reading.regions] == [Kind.TITLE, Kind.TEXT, Kind.TEXT] * 4
    titles = reading.regions[::3]
    assert [title.text for title in titles] == TITLES
    assert np.allclose([title.box[:2] for title in titles], np.add(places, (48 / 1527, 32 / 1080)), atol=0.006)
