"""The vector index against a plain product of matrices."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index.records import Scope
from index.vectors import VectorIndex, Vectors, purge, searching, update
from index.vectors.stored import WHOLE

WIDTH = 32


def unit(values):
    return (values / np.linalg.norm(values, axis=-1, keepdims=True)).astype(np.float32)


def points(seed, count, width=WIDTH):
    """Near a few subjects, as texts are."""
    subjects, random = np.random.default_rng(0).normal(size=(12, width)), np.random.default_rng(seed)
    return unit(subjects[random.integers(12, size=count)] + random.normal(size=(count, width)))


def stored(values):
    """A page for each vector. Every fourth is a formula's."""
    return Vectors.of([(at + 1, 1, "text" if at % 4 else "formula") for at in range(len(values))], values)


def truth(held, vector, contents, top, step=1):
    scored = [(-s, c, at + 1) for c in contents for at, s in enumerate(held[c] @ vector) if at % step == 0]
    return [(content, page) for _, content, page in sorted(scored)[:top]]


def linked(folder, copy):
    copy.mkdir()
    for path in folder.iterdir():
        (copy / path.name).hardlink_to(path)
    return copy


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder, held = tmp_path_factory.mktemp("large"), {f"file {n}": points(n, 200) for n in range(1, 41)}
    files = update(folder, remove=(), add=((content, stored(values)) for content, values in held.items()))
    assert any(path.suffix == ".faiss" for path in files)
    return folder, held


@pytest.mark.parametrize(("files", "kind"), [(40, None), (40, "formula"), (15, None), (4, None), (1, "formula")])
def test_approximate_search_finds_the_nearest_permitted(large, monkeypatch, files, kind):
    monkeypatch.setattr(searching, "EXACT_ROWS", 500)
    folder, held = large
    index, contents, shared = VectorIndex(folder), frozenset(list(held)[-files:]), 0
    for vector in points(99, 20):
        found = index.search(vector, Scope(contents, kind), 10)
        assert len(found) == 10 and {each.content for each in found} <= contents
        assert not kind or all(each.page % 4 == 1 for each in found)
        assert [each.score for each in found] == pytest.approx(
            [held[f.content][f.page - 1] @ vector for f in found], abs=0.01
        )
        shared += len({(f.content, f.page) for f in found} & set(truth(held, vector, contents, 10, 4 if kind else 1)))
    assert shared >= 0.95 * 200


def test_a_purge_leaves_no_byte_and_the_old_index_as_it_was(large, tmp_path):
    folder, held = large
    before = {path: path.read_bytes() for path in folder.iterdir()}
    new, trace = linked(folder, tmp_path / "new"), stored(held["file 7"]).levels[3].tobytes()
    assert any(trace in path.read_bytes() for path in update(new, remove=["file 7"], add=()))
    hidden = VectorIndex(new)
    assert hidden.has_traces("file 7") and "file 7" not in hidden.counts() and hidden.vector("file 7", 1, 1) is None
    assert hidden.search(held["file 7"][3], Scope(held), 1)[0].content != "file 7"
    files = purge(new)
    assert files == sorted(new.iterdir()) and not VectorIndex(new).has_traces("file 7")
    assert not any(trace in (data := path.read_bytes()) or b"file 7" in data for path in files)
    assert VectorIndex(new).counts() == {content: 200 for content in held if content != "file 7"}
    assert {path: path.read_bytes() for path in before} == before


def test_a_small_update_leaves_a_large_segment_alone(large, tmp_path):
    new = linked(large[0], tmp_path / "new")
    for night in range(32):
        files = update(new, remove=(), add=[(f"night {night}", stored(points(night, 5)))])
    assert {path.name for path in large[0].iterdir()} <= {path.name for path in files}
    assert len({path.name.partition(".")[0] for path in files}) <= 8


names = st.sampled_from("abcde")


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.sets(names), st.dictionaries(names, st.integers(0, 30)), st.booleans()), max_size=6))
def test_any_history_gives_what_was_last_added(history):
    held = {}
    with tempfile.TemporaryDirectory() as scratch:
        for seed, (gone, sizes, purged) in enumerate(history):
            added = {content: points([seed, ord(content)], size) for content, size in sizes.items()}
            update(Path(scratch), remove=gone, add=[(content, stored(values)) for content, values in added.items()])
            held = {content: values for content, values in held.items() if content not in gone} | added
            if purged:
                purge(Path(scratch))
        index = VectorIndex(Path(scratch))
        assert index.counts() == {content: len(values) for content, values in held.items() if len(values)}
        for content, values in held.items():
            for at in range(0, len(values), 7):
                assert index.search(values[at], Scope(set("abcde")), 1)[0].key == (content, at + 1, 1)


def test_a_passage_without_a_vector_has_that_of_its_page_or_stretch(tmp_path):
    values = points(1, 4)
    rows = [(2, 1, WHOLE), (2, 1, "title"), (None, 9, "speech"), (None, 1, "speech")]
    update(tmp_path, remove=(), add=[("a", Vectors.from_bytes(Vectors.of(rows, values).to_bytes()))])
    index = VectorIndex(tmp_path)
    for key, row in {(2, 5): 0, (2, 1): 1, (None, 12): 2, (None, 9): 2, (None, 8): 3}.items():
        assert index.vector("a", *key) == pytest.approx(values[row], abs=0.01)
    assert index.vector("a", 1, 1) is index.vector("b", 2, 1) is None
    assert [found.key for found in index.search(values[0], Scope({"a"}), 9)].count(("a", 2, 1)) == 1


def test_what_does_not_fit_is_refused(large, tmp_path):
    with pytest.raises(ValueError, match="16 dimensions cannot join an index of 32"):
        update(linked(large[0], tmp_path / "a"), remove=(), add=[("new", stored(points(1, 3, 16)))])
    with pytest.raises(ValueError, match="16 dimensions cannot search"):
        VectorIndex(large[0]).search(points(1, 1, 16)[0], Scope({"file 1"}), 1)
    with pytest.raises(ValueError, match="not stored vectors"):
        Vectors.from_bytes(b"nothing of the kind")
    damaged = next(linked(large[0], tmp_path / "b").glob("*.faiss"))
    damaged.unlink()
    damaged.write_bytes(b"cut short")
    with pytest.raises(ValueError, match="not a FAISS index"):
        VectorIndex(tmp_path / "b")
