"""What a search answers with, through each engine."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from benchmarks.pictures_photos import crop_of, photo_of
from benchmarks.stocking import Stock
from courselens import search
from courselens.errors import UsageError
from courselens.finding import Filters, NotFound, Question, Searcher
from courselens.finding.retrieval import WORDS_ONLY
from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.raster import encode
from pipeline_lib.records import Kind, Page, Region
from tests.finding import campus
from tests.pictures import drawing

ML = Filters(courses=("ML",))


def ask(view, text="", **fields):
    return view.search(Question(text, **fields)).hits


def photo(slide):
    return encode(photo_of(drawing.slide(slide), np.random.default_rng(slide)))


def test_a_slide_its_twin_its_showings_and_its_speech_are_one_hit(view):
    (hit,) = ask(view, "walrus", filters=ML)
    assert (hit.source[:7], hit.page, hit.kind, hit.start) == ("ml/deck", 1, "title", None)
    assert [hit.text[start:end] for start, end in hit.highlights] == ["Walrus"]
    assert hit.said == campus.CUES[0].text
    links = [(link.relation, link.source.rpartition(".")[0], link.start) for link in hit.links]
    assert sorted(links, key=str) == [
        ("angle", "ml/camera", 10),
        ("angle", "ml/camera", 130),
        ("said", "ml/lecture", 5),
        ("shown", "ml/lecture", 0),
        ("shown", "ml/lecture", 120),
        ("twin", "ml/deck", None),
    ]
    assert replace(view.hit(hit.id), links=()) == replace(hit, score=0, highlights=(), said="", links=())


def test_a_hit_on_a_late_bullet_starts_where_that_appears(plain):
    text, box = "Walruses dive\nSeals dive and hunt\nOrcas hunt", (0.1, 0.1, 0.9, 0.5)
    listing = Region(Kind.CODE, box, text, 0.5, caption=1, start=10.0, times=((14, 20.0), (34, 30.0)))
    regions = [listing, Region(Kind.TEXT, (0.1, 0.6, 0.9, 0.7), "The animals of the Arctic", 0.1, start=5.0)]
    campus.stock(plain, [Stock(campus.entry("ml/talk.mp4"), [(Page(1, campus.jpeg(1), 5.0, 60.0), regions)])])
    starts = {"walruses": 10, "dive": 10, "seals": 20, "hunt": 20, "dive hunt": 20, "orcas hunt": 30}
    assert {words: search(words, settings=plain)[0].start for words in starts} == starts


def test_a_hit_starts_when_its_own_region_appears(view):
    hit = ask(view, "slope of the loss", filters=Filters(media="video"))[0]
    assert (hit.source, hit.page, hit.start, hit.end) == ("ml/lecture.mp4", 2, 80, 120)
    assert ("slide", "ml/deck.pdf", 2) in [(link.relation, link.source, link.page) for link in hit.links]
    assert [link.start for link in ask(view, "slope of the loss")[0].links if link.relation == "shown"] == [80]


def test_within_a_lecture_each_moment_is_a_hit(view):
    assert len(ask(view, '"hiker"')) == 1
    moments = ask(view, '"hiker"', filters=Filters(file="ml\\Lecture.mp4"))
    assert sorted((hit.source, hit.page, hit.start) for hit in moments) == [
        ("ml/lecture.mp4", 2, at) for at in (70, 105)
    ]
    assert ask(view, '"hiker"', filters=Filters(file="ml/camera.mp4")) == moments


def test_meaning_finds_what_has_none_of_the_words_and_nonsense_finds_nothing(view):
    assert ask(view, "lava and magma")[0].title == "Volcanoes"
    assert ask(view, "xqzzv wkjfh") == ask(view, "?!") == ()


def test_a_figure_without_words_is_found_by_its_page(view):
    hit = ask(view, "volcanoes", filters=Filters(kind="figure"))[0]
    assert (hit.page, hit.kind, hit.text) == (3, "figure", "")


@pytest.mark.parametrize(
    ("filters", "courses"),
    [
        (Filters(), {"ml", "brewing"}),
        (Filters(courses=("Brewing", "none")), {"brewing"}),
        (Filters(term="SPRING"), {"ml"}),
        (Filters(media="office"), {"ml"}),
        (Filters(kind="speech"), {"ml"}),
        (Filters(since=date(2025, 5, 1)), {"brewing"}),
        (Filters(until=date(2024, 5, 1)), {"ml"}),
        (Filters(since=date(2024, 5, 2), until=date(2025, 4, 30)), set()),
    ],
)
def test_filters(view, filters, courses):
    assert {hit.course for hit in ask(view, "walrus", filters=filters)} == courses


def test_a_photo_finds_its_slide_once_and_a_crop_its_region(view, settings, tmp_path):
    (hit,) = ask(view, image=photo(2))
    assert (hit.source[:7], hit.page) == ("ml/deck", 2) and "shown" in [link.relation for link in hit.links]
    crop = crop_of(drawing.slide(3), drawing.PASSAGES[2].box, np.random.default_rng(0))
    (path := tmp_path / "crop.jpg").write_bytes(encode(crop))
    assert [(hit.page, hit.kind) for hit in search(image=path, settings=settings)] == [(3, "figure")]
    assert ask(view, image=photo(9)) == ()


def test_more_like_a_hit_leaves_out_all_that_is_the_same_slide(view):
    (hit,) = ask(view, "walrus", filters=ML)
    similar = view.similar(hit.id).hits
    assert similar[0].source == "brewing/exam.pdf" and "Walrus anatomy" not in [each.title for each in similar]
    assert view.similar(hit.id, Filters(courses=("brewing",)), 1).hits == similar[:1]


def test_features_lead_back_to_their_hit(view):
    hit = ask(view, "molten rock")[0]
    features = view.features([hit.id, "0-0-0", "nonsense"])
    assert list(features) == [hit.id] and np.linalg.norm(features[hit.id].look) == pytest.approx(1, abs=0.01)
    (nearest,) = view.near(features[hit.id].vector, top=1)
    assert nearest.title == hit.title and nearest.score == pytest.approx(1, abs=0.01)


def test_the_generation_s_embedder_is_used_whatever_the_settings_name(settings, view):
    other = Searcher(replace(settings, embedder="none")).view()
    assert ask(other, "lava and magma") == ask(view, "lava and magma") != ()


def test_without_its_embedder_a_search_compares_words_and_says_so(settings, monkeypatch):
    tries = []

    def missing(*_):
        tries.append(1)
        raise ModelUnavailable("it is gone")

    monkeypatch.setattr("courselens.library.features.embedder_of", missing)
    view = Searcher(settings).view()
    for _ in range(2):
        results = view.search(Question("volcanoes"))
        assert (results.hits[0].page, results.notices, tries) == (3, (WORDS_ONLY,), [1])


def test_a_recording_has_pages_pictures_cues_and_chapters(view):
    file = view.file("ml/lecture.vtt")
    assert (file.source, file.media, file.pages, file.cues) == ("ml/lecture.mp4", "video", 3, 3)
    pages = view.pages(file.id)
    assert [(page.start, page.title) for page in pages[1:]] == [(60, "Gradient descent"), (120, "Walrus anatomy")]
    assert view.page(file.id, 2) == pages[1] and view.pages("ml/camera.mp4") == [view.page("ml/camera.mp4", 1)]
    picture = view.jpeg(file.id, 2)
    assert (picture.read(), picture.corners) == (campus.jpeg(2), campus.CORNERS)
    assert [page.number for page, _ in view.stored(file.id)] == [1, 2, 3]
    assert [regions[1].start for regions in view.regions(file.id)] == [20, 80, 140]
    assert tuple(view.cues(file.id)) == campus.CUES and view.chapters(file.id)[0].start == 0
    assert [cue.start for cue in view.cues("ml/camera.mp4")] == [cue.start + campus.CAMERA_AHEAD for cue in campus.CUES]
    assert view.original(file.id).entry.path == "ml/lecture.mp4"
    for number in (0, -1, 4, 10**12):
        for look in (view.page, view.jpeg):
            with pytest.raises(NotFound, match="has no page"):
                look(file.id, number)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": " \n"}, "give some words"),
        ({"text": "x" * 10**6}, "limit is 2,000"),
        ({"image": b""}, "cannot search with the image"),
        ({"image": b"%PDF-1.7 no picture"}, "not an image"),
        ({"image": "nowhere.jpg"}, "cannot search with nowhere.jpg"),
        ({"image": "."}, "cannot search with"),
        ({"text": "x", "offset": 10_000}, "paging ends at hit 1,000"),
        ({"text": "x", "offset": -1}, "0 or more"),
        ({"text": "x", "media": "film"}, "must be one of"),
        ({"text": "x", "file": "nowhere.pdf"}, "no file"),
        ({"text": "x", "since": date(2025, 1, 2), "until": date(2025, 1, 1)}, "is after"),
        ({"like": "abc-1-1"}, "no hit"),
        ({"like": "abc-1-1", "text": "x"}, "neither words nor an image"),
    ],
)
def test_a_wrong_question_names_its_cause(settings, fields, cause):
    with pytest.raises(UsageError, match=cause):
        search(**fields, settings=settings)


@pytest.mark.parametrize(
    "text", ['"', "a\x00b", "\udcff walrus", "C++ O(n) 2023/24", "海象", "* OR title:", "x " * 999]
)
def test_no_text_is_a_syntax_error(view, text):
    assert all(hit.id for hit in ask(view, text)) and isinstance(view.suggest(text), list)


def test_a_region_that_a_course_repeats_is_one_hit(plain):
    text = "a walrus can weigh as much as a small car"
    campus.stock(plain, [campus.notes("ml/a.pdf", text, "walrus", text), campus.notes("zoo/b.pdf", text, "seal")])
    hits = search("small car", settings=plain)
    assert sorted((hit.source, hit.page, [link.page for link in hit.links]) for hit in hits) == [
        ("ml/a.pdf", 1, [3]),
        ("zoo/b.pdf", 1, []),
    ]
    assert [hit.page for hit in search("small car", file="ml/a.pdf", settings=plain)] == [1, 3]
