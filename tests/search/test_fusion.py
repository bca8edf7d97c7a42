"""Words, meaning, pictures and speech in one ranking, with a real embedder, on every text engine."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from index import conviction, vectors
from index.analysis import located_words, words
from index.completion import completions
from index.context import embed
from index.meaning import Meaning
from index.ranking import rank
from index.records import Document, Found, Passage, Scope
from tests.services.shelf import page

PAGES = (
    page("fit", ("Overfitting", "title"), "The model memorises the training set and does badly on unseen data"),
    page("tides", ("Tides", "title"), "The gravity of the moon raises the oceans twice a day", ("", "figure")),
    page("cell", ("Organelles", "title"), "Mitochondria release energy from glucose", "Ribosomes assemble proteins"),
    page("plot", ("", "figure"), ("Jane Smith", "furniture")),
    page("descent", ("Gradient descent", "title"), "Gradient descent follows the slope. In the worst case it diverges"),
    page("secret", ("Graduate exam answers", "title"), "The model memorises its training data, so it overfits"),
    page("marks", "Die Größe of the e\ufb03cient trade-off is O(n) in C++: 深度学习系统"),
    Document(
        "talk",
        None,
        (
            Passage(
                4,
                "speech",
                "Good morning, everyone. " + "Please find a seat and switch off your phones. " * 2,
                0.0,
                None,
                10.0,
                12.0,
            ),
            Passage(5, "speech", "This curve shows how unemployment fell after the war.", 0.0, None, 12.0, 16.0),
        ),
    ),
)
OPEN = frozenset(each.content for each in PAGES) - {"secret"}


@pytest.fixture(scope="module")
def archive(engine, new_shelf, small_embedder, tmp_path_factory):
    shelf, folder = new_shelf(engine), tmp_path_factory.mktemp("vectors")
    held = shelf.hold(*PAGES)
    text = shelf.open(shelf.update(None, {}, held), held).text
    vectors.update(folder, remove=(), add=[(each.content, embed([each], small_embedder.passages)) for each in PAGES])
    index = vectors.VectorIndex(folder)

    def find(query, kind=None, among=OPEN, top=10, **sources):
        return rank(text, query, Scope(among, kind), top, meaning=Meaning(index, small_embedder), **sources)

    return SimpleNamespace(find=find, text=text)


def keys(matches):
    return [(match.document.content, match.passage.number) for match in matches]


def test_other_words_find_the_page_and_its_region(archive):
    assert keys(archive.find("powerhouse making ATP")) == [("cell", 1)]
    assert keys(archive.find("joblessness declined in the postwar years"))[0] == ("talk", 5)


@pytest.mark.parametrize("query", ["xqzv wkjh", "sdkfjhsdkf", "xylophone", "cake", "worst tango shoes in Paris", "🙂"])
def test_nonsense_and_what_is_not_taught_get_no_hits(archive, query):
    assert archive.find(query) == []


@pytest.mark.parametrize("query", ["fashion model", "worst pizza"])
def test_one_shared_word_makes_a_hit_only_in_a_small_archive(archive, monkeypatch, query):
    everything = frozenset(each.content for each in PAGES)
    assert archive.find(query, among=everything)
    monkeypatch.setattr(conviction, "LARGE_FROM", len(PAGES) - 1)
    assert archive.find(query, among=everything) == []


@pytest.mark.parametrize("large_from", [1, 1000])
@pytest.mark.parametrize("query", ["gradient descent tutorial", "overfitting regularisation", "gradi desc"])
def test_a_word_that_no_page_has_does_not_lose_the_subject(archive, monkeypatch, query, large_from):
    monkeypatch.setattr(conviction, "LARGE_FROM", large_from)
    assert archive.find(query)[0].document.content == ("fit" if "overfit" in query else "descent")


def test_speech_scores_the_same_among_pages_and_alone(archive):
    query = "unemployment fell after wars"
    (alone,) = rank(archive.text, query, Scope(OPEN, "speech"), 10)
    assert alone.score == pytest.approx(rank(archive.text, query, Scope(OPEN), 10)[0].score, abs=0.001)


def test_only_passages_are_embedded_and_a_page_is_their_mean():
    asked = []

    def passages(texts):
        asked.extend(texts)
        return np.eye(len(texts), 4, dtype=np.float32)

    made = embed([page("a", ("Ice", "title"), "Melt", ("", "figure"), ("Jane Smith", "furniture"))], passages)
    assert asked == ["Ice", "Ice Melt"]
    whole, title, text = [0.6, 0.8, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]
    assert made.values(slice(None)) == pytest.approx(np.array([whole, title, text, whole]), abs=0.01)


def test_meaning_does_not_loosen_a_phrase(archive):
    assert keys(archive.find('"training set" overfit', among=OPEN | {"secret"})) == [("fit", 1)]
    assert archive.find('"set training" overfit') == []


@pytest.mark.parametrize("query", ["gradeint descent", "gradi", "descnet", "organeles"])
def test_slips_and_beginnings_still_find_their_words(archive, query):
    best = archive.find(query)[0]
    assert best.highlights() and best.document.content == ("cell" if query == "organeles" else "descent")


def test_a_figure_without_text_is_found_by_its_title_its_neighbours_and_what_was_said(archive):
    def shown(content, start, end):
        assert (content, start, end) == ("talk", 12.0, 16.0)
        return [("plot", 1), ("secret", 1)]

    for query in ("tides", "moon", "lunar pull on sea level"):
        assert keys(archive.find(query, "figure")) == [("tides", 2)]
    assert keys(archive.find("unemployment", "figure", shown=shown)) == [("plot", 0)]
    assert archive.find("unemployment", "figure") == archive.find("unemployment", "figure", OPEN - {"talk"}) == []


def test_a_word_that_names_a_kind_asks_for_such_a_region(archive):
    assert keys(archive.find("tides"))[0] == ("tides", 0)
    assert keys(archive.find("picture of the tides"))[0] == ("tides", 2)
    assert keys(archive.find("overfitting diagram"))[0] == ("fit", 0)


def test_what_was_said_over_a_page_lifts_it(archive):
    query = "unemployment moon"
    plain, lifted = archive.find(query), archive.find(query, shown=lambda *_: [("tides", 1)])
    before, after = ({match.document.content: match.score for match in each} for each in (plain, lifted))
    assert after["tides"] > before["tides"] and after["talk"] == before["talk"]


def test_a_picture_names_the_region_and_words_choose_among_pictures(archive):
    pictures = [Found("secret", 1, 0, 0.9), Found("cell", 1, 2, 0.62), Found("tides", 1, 2, 0.6)]
    assert keys(archive.find("", pictures=pictures)) == [("cell", 2), ("tides", 2)]
    assert keys(archive.find("moon", pictures=pictures)) == [("tides", 2), ("cell", 2)]


def test_top_counts_groups_and_all_their_matches_are_returned(archive):
    found = archive.find("model memorises", among=OPEN | {"secret"}, top=1, group=lambda document: document.page)
    assert {content for content, _ in keys(found)} >= {"fit", "secret"}


@pytest.mark.parametrize("query", ["graduate exam answers", "gradaute", '"exam answers"', "memorises training data"])
def test_nothing_outside_the_permitted_set_is_a_hit(archive, query):
    assert "secret" in dict(keys(archive.find(query, among=OPEN | {"secret"})))
    assert "secret" not in dict(keys(archive.find(query)))


def test_completions_come_from_permitted_pages_alone(archive):
    def complete(text, among=OPEN):
        return completions(archive.text, text, Scope(among), 8)

    assert complete("grad") == ["gradient", "gradient descent"]
    assert "graduate exam answers" in complete("grad", OPEN | {"secret"})
    assert (complete("Gradient d"), complete("die gro")) == (["Gradient descent"], ["die größe"])
    assert "深度学习" in complete("深度学")
    assert complete("exam") == complete("jan") == complete("?") == complete("grad", frozenset()) == []


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("grosse efficient", ["Größe", "e\ufb03cient"]),
        ("tradeoff", ["trade-off"]),
        ("the efficient", ["the e\ufb03cient"]),
        ("effic is", ["e\ufb03cient"]),
        ("c++", ["C++"]),
        ("学习", ["学习"]),
    ],
)
def test_highlights_are_spans_of_the_text_as_it_stands(archive, query, marked):
    best = archive.find(query, among=frozenset({"marks"}))[0]
    assert [best.passage.text[start:end] for start, end in best.highlights()] == marked


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.sampled_from("aB1 -+#ß\ufb03é\u0301\u00ad²学ｶﾞ\u1112\u1161\0İ"), max_size=12))
@example("\u1112\u00ad\u1161")
def test_located_words_are_the_words(text):
    located = located_words(text)
    assert [word for word, _, _ in located] == words(text)
    assert all(0 <= start < end <= len(text) for _, start, end in located)


def test_documents_are_fetched_by_any_of_their_passages(archive):
    wanted = [("cell", 1, 2), ("talk", None, 5), ("talk", None, 9), ("cell", 2, 0), ("gone", 1, 0)]
    assert archive.text.fetch(wanted) == {wanted[0]: PAGES[2], wanted[1]: PAGES[-1]}
    assert (archive.text.documents_of("talk"), archive.text.documents_of("gone")) == ([PAGES[-1]], [])
    assert archive.text.fetch([]) == {}
