"""What every engine must do with an index over its life, and that all of them rank alike."""

import random
from dataclasses import replace

import pytest

from courselens.engines import is_current
from courselens.library.catalogue import Holding
from index.records import Document, Passage
from tests.services.shelf import page


@pytest.fixture
def shelf(engine, new_shelf):
    return new_shelf(engine)


def test_an_update_adds_replaces_and_removes_and_leaves_the_earlier_state_searchable(shelf, engine):
    held = shelf.hold(page("kept", "walrus kept"), page("redone", "walrus old"), page("gone", "walrus gone"))
    first = shelf.update(None, {}, held)
    wanted = {"kept": held["kept"]} | shelf.hold(
        page("redone", "walrus new"), page("added", "walrus added"), recipe="2"
    )
    second = shelf.update(first, held, wanted)
    assert (second.engine, is_current(second)) == (engine, True)
    assert shelf.found(second, wanted, "walrus") == ["walrus added", "walrus kept", "walrus new"]
    assert shelf.found(first, held, "walrus") == ["walrus gone", "walrus kept", "walrus old"]
    assert shelf.found(shelf.update(second, wanted, held), held, "walrus") == shelf.found(first, held, "walrus")


def test_an_update_that_is_repeated_doubles_nothing(shelf):
    empty = shelf.update(None, {}, {})
    speech = [Document("a", None, (Passage(number, "speech", "walrus", 0.0, None, 1.5, 2.0),)) for number in (1, 9)]
    held = shelf.hold(page("a", "walrus"), page("a", "walrus", number=2), *speech, page("b", "walrus"))
    missing = {"c": Holding("c", "1", 1, 1, 0)}
    assert (shelf.count(empty, held), shelf.found(empty, held, "walrus")) == ({"a": 0, "b": 0}, [])
    shelf.update(empty, {}, held)
    index = shelf.update(empty, {}, held)
    assert shelf.count(index, held | missing) == {"a": 4, "b": 1, "c": 0}
    assert {match.document for match in shelf.search(index, held, "walrus", "speech", 9)} == set(speech)


def test_a_match_starts_when_its_words_came(shelf):
    late = Document("a", 1, (Passage(1, "text", "walrus\nseal", 0.5, (0.0, 0.0, 1.0, 1.0), 1.5, 9.0, ((7, 4.5),)),))
    held = shelf.hold(late)
    index = shelf.update(None, {}, held)
    found = [shelf.search(index, held, word, None, 1)[0] for word in ("walrus", "seal")]
    assert [(match.document, match.start) for match in found] == [(late, 1.5), (late, 4.5)]


def test_an_index_of_another_version_is_built_anew(shelf):
    held = shelf.hold(page("a", "walrus"))
    old = replace(shelf.update(None, {}, {}), version="0")
    assert not is_current(old)
    assert shelf.found(shelf.update(old, held, held), held, "walrus") == ["walrus"]


def test_more_files_may_be_permitted_than_one_clause_can_name(shelf):
    held = shelf.hold(*(page(f"file {number}", "walrus") for number in range(60)))
    index = shelf.update(None, {}, held)
    crowd = held | {f"other {number}": Holding(f"other {number}", "1", 1, 1, 0) for number in range(70_000)}
    assert len(shelf.found(index, crowd, "walrus")) == sum(shelf.count(index, crowd).values()) == 60


def test_a_purge_leaves_no_byte_in_tantivy_s_files_or_in_the_cache(new_shelf):
    def holds_it(files):
        return any(b"zqxjkvw" in data for data in files)

    def cached():
        return [path.read_bytes() for path in shelf.settings.cache.rglob("*") if path.is_file()]

    shelf = new_shelf("tantivy")
    kept = shelf.hold(page("kept", "walrus"))
    held = kept | shelf.hold(page("secret", "zqxjkvw"))
    removed = shelf.update(shelf.update(None, {}, held), held, kept)
    assert holds_it(map(shelf.store.get, removed.files.values())) and holds_it(cached())
    purged = shelf.purge(removed, {"secret"})
    shelf.clear_cache()
    assert shelf.found(purged, held, "walrus zqxjkvw") == ["walrus"]
    assert not holds_it(map(shelf.store.get, purged.files.values())) and not holds_it(cached())
    assert shelf.purge(purged, {"secret"}) == purged


@pytest.mark.parametrize("client", ["opensearch", "elasticsearch"])
def test_a_server_scores_as_tantivy_does(new_shelf, client):
    chance = random.Random(7)
    vocabulary = "the of tree trees treat kernel kennel kernelised bias variance trade-off C++ O(n) 学习 matrix".split()  # noqa: SIM905

    def text(most):
        return " ".join(chance.choices(vocabulary, k=chance.randint(1, most)))

    kinds = ("title", "text", "formula", "furniture")
    pages = [page(f"{n}", *((text(3 + n), kind, chance.random()) for kind in kinds)) for n in range(40)]
    queries = [(chance.choice((text(4), f'"{text(2)}" varaince')), chance.choice((None, *kinds))) for _ in range(30)]
    scores = []
    for shelf in (new_shelf("tantivy"), new_shelf(client)):
        held = shelf.hold(*pages)
        index = shelf.update(None, {}, held)
        found = [(query, match) for query in queries for match in shelf.search(index, held, *query, 40)]
        scores.append({(query, match.document, match.passage): match.score for query, match in found})
    assert len(scores[0]) > 300
    assert scores[1] == pytest.approx(scores[0], abs=0.001)
