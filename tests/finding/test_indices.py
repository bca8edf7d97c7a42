"""The vector and picture indices follow the holdings, beside either text engine."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.stocking import with_vectors
from courselens import search
from courselens.engines.shelving import MEANING, PICTURES, TEXT, files_in
from courselens.library.snapshot import Library
from index.records import Scope
from index.vectors import Vectors
from pipeline_lib.raster import encode
from pipeline_lib.records import Kind
from tests.finding.campus import entry, showing, stock
from tests.pictures import drawing


@pytest.fixture
def live(settings):
    """The campus's indices, index and holdings. No update below is published."""
    snapshot = Library(settings).snapshot()
    return snapshot.library, snapshot.manifest.live.text, snapshot.holdings


def test_another_embedder_changes_the_vector_index_alone(live):
    library, index, held = live
    narrow = Vectors.of([(1, 1, "title")], np.ones((1, 8), np.float32))
    wanted = {content: with_vectors(library, holding, narrow, "narrow") for content, holding in held.items()}
    changed = library.indices.update(index, held, wanted)
    assert changed.name == index.name
    assert all(files_in(changed.files, folder) == files_in(index.files, folder) for folder in (TEXT, PICTURES))
    found = library.indices.open(changed, wanted).meaning.search(np.ones(8, np.float32), Scope(held), 99)
    assert {each.content for each in found} == set(held)


def test_an_index_that_would_be_empty_has_no_files(live):
    library, index, held = live
    wanted = {content: replace(holding, vectors=None) for content, holding in held.items()}
    changed = library.indices.update(index, held, wanted)
    assert files_in(changed.files, MEANING) == {} and library.indices.open(changed, wanted).meaning is None


@pytest.mark.parametrize("feature", ["vectors", "codes"])
def test_missing_vectors_or_codes_are_noticed_and_made_good(live, feature):
    library, index, held = live
    content = next(content for content in held if content.endswith(".office"))
    fewer = {**held, content: replace(held[content], **{feature: None})}
    lacking = library.indices.update(index, held, fewer)
    assert library.indices.incomplete(index, held) == library.indices.incomplete(lacking, fewer) == []
    assert library.indices.incomplete(lacking, held) == [content]
    assert library.indices.incomplete(library.indices.update(lacking, fewer, held), held) == []


def test_a_presenter_is_not_found_by_a_picture(plain):
    deck, crop = showing("ml/deck.pdf", [1]), encode(drawing.slide(1)[180:580, 770:1230].copy())
    ((page, regions),) = deck.pages
    person = [replace(each, kind=Kind.PRESENTER) if each.kind is Kind.FIGURE else each for each in regions]
    stock(plain, [deck, replace(deck, entry=entry("ml/person.pdf"), pages=[(page, person)])])
    assert [hit.source for hit in search(image=crop, settings=plain)] == ["ml/deck.pdf"]
