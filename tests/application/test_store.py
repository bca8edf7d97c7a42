"""What a library asks of a store, and the tables and manifest that it keeps there."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from courselens import ingest, search, status
from courselens.errors import LibraryError
from courselens.library import tables
from courselens.library.catalogue import Entry, Holding
from courselens.library.documents import documents
from courselens.library.folder import FolderStore
from courselens.library.manifest import MANIFEST
from courselens.library.parts import Tables
from courselens.library.results import Result
from index.records import KINDS
from pipeline_lib.records import WHOLE_PAGE, Face, Kind, Line, Page, Region
from tests.application.making import LIBRARY, captions, stamps, write


@pytest.fixture(scope="module")
def new_store(tmp_path_factory):
    return lambda: FolderStore(tmp_path_factory.mktemp("store") / "library")


def test_objects_are_immutable_and_can_be_listed_and_deleted(new_store):
    store = new_store()
    assert list(store.list()) == []
    for key, data in (("a/b/c", b"first"), ("a/b/c", b"second"), ("d", b"")):
        store.put(key, data)
    assert store.get("a/b/c") == b"first"
    assert (list(store.list()), list(store.list("a/"))) == (["a/b/c", "d"], ["a/b/c"])
    store.delete("d")
    store.delete("d")
    assert not store.exists("d")
    with pytest.raises(LibraryError, match="cannot read d"):
        store.get("d")
    with pytest.raises(LibraryError, match="outside"):
        store.get("../library/a/b/c")


def test_of_writers_with_one_tag_exactly_one_wins(new_store):
    store, tag = new_store(), None
    for turn in range(3):
        with ThreadPoolExecutor(8) as threads:
            racing = [threads.submit(store.swap, "key", b"%d %d" % (turn, writer), tag) for writer in range(8)]
        (winner,) = [writer for writer, future in enumerate(racing) if future.result()]
        data, tag = store.get_tagged("key")
        assert data == b"%d %d" % (turn, winner)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.sets(st.binary(max_size=12).map(lambda name: name.decode(errors="surrogateescape"))))
def test_any_file_name_survives_the_catalogue(new_store, paths):
    store, rows = new_store(), {path: Entry(path, 1, "token") for path in paths}
    assert Tables(store).read(Tables(store).write(rows, Entry), Entry) == rows


def test_one_changed_row_rewrites_one_part(new_store):
    store, rows = new_store(), {f"{number}.pdf": Entry(f"{number}.pdf", 1, "a") for number in range(5000)}
    before, rows["7.pdf"] = Tables(store).write(rows, Entry), Entry("7.pdf", 1, "b")
    after = Tables(store).write(rows, Entry, before)
    assert after == Tables(store).write(rows, Entry)
    assert len(before) > 4 and len(set(after) - set(before)) == 1


def test_pages_come_back_exactly_and_damage_is_named(new_store):
    result, box = Result(new_store(), "abcd.pdf", "pages-1"), (0.1, 0.2, 1 / 3, 1.0)
    line = Line(box, "größe", 0.7, Face.MONO)
    pages = [Page(1, b"one"), *(Page(n, b"same", n / 3, n / 2, (line,), (), (box,), (box, box)) for n in range(2, 200))]
    result.store.put(result.table("pages"), tables.pack_pages(result, pages))
    assert list(tables.load_pages(result)) == pages
    write(result.store.root / result.table("pages"), b"PAR1 no longer")
    with pytest.raises(LibraryError, match=r"damaged.*pages\.parquet"):
        tables.load_times(result)


def test_every_kind_but_a_presenter_is_indexed(new_store):
    result = Result(new_store(), "abcd.pdf", "pages-1/words-1/regions-1")
    regions = [Region(kind, WHOLE_PAGE, "words", 0.5) for kind in Kind]
    result.store.put(result.table("pages"), tables.pack_pages(result, [Page(1, b"picture")]))
    result.store.put(result.table("regions"), tables.pack_regions([(1, regions)]))
    (document,) = documents(result.store, Holding(result.content, result.recipe, 1, len(regions), 0))
    assert {passage.kind for passage in document.passages} == set(KINDS) == set(Kind) - {Kind.PRESENTER}


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        (MANIFEST, json.dumps({"format": 2, "all": "different"}), "format 2.*upgrade"),
        (MANIFEST, '{"format": 1, "rev', "damaged"),
        ("thesis/chapter.tex", "years of work", "not empty and is not a library"),
    ],
)
def test_what_is_not_our_library_is_refused_untouched(source, name, data, cause):
    captions(source / "a.vtt", "walrus")
    write(LIBRARY / name, data)
    before = sorted(LIBRARY.rglob("*")), stamps()
    with pytest.raises(LibraryError, match=cause):
        ingest(source)
    assert (sorted(LIBRARY.rglob("*")), stamps()) == before


def test_reading_makes_no_library():
    for command in (status, lambda: search("walrus")):
        with pytest.raises(LibraryError, match="no library"):
            command()
    assert not LIBRARY.exists()
