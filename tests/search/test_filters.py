"""How the embedded engine spells the permitted contents, and counts words among them."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from index import embedded
from index.fields import PAGE, field_values
from index.ranking import rank
from index.records import Scope
from tests.services.shelf import page


@pytest.mark.parametrize("permitted", [1, 4, 8, 11, 12])
def test_both_spellings_permit_the_same(tmp_path, monkeypatch, permitted):
    contents = [f"file{number:02}" for number in range(12)]
    embedded.update(tmp_path, remove=(), add=[page(content, "Entropy") for content in contents])
    monkeypatch.setattr(embedded, "MOST_IN_UNION", 2)
    found = rank(embedded.EmbeddedEngine(tmp_path), "entropy", Scope(frozenset(contents[:permitted])), 20)
    assert [match.document.content for match in found] == contents[:permitted]


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.text("a\"'\\*~:^[]{}+-!/,.%$", min_size=1, max_size=6), min_size=1, max_size=8))
@example(['"a"', "\\", '\\"', "*", "a OR b"])
def test_a_term_is_counted_as_it_stands_whatever_its_signs(tmp_path_factory, arguments):
    folder, text = tmp_path_factory.mktemp("index"), " ".join(f"f({each}) c++ 深度" for each in arguments)
    embedded.update(folder, remove=(), add=[page("open", text), page("closed", text), page("other", "Entropy")])
    terms = {term for value in field_values(page("open", text))[PAGE] for term in value.split()}
    counted = embedded.EmbeddedEngine(folder).statistics(Scope({"open", "other"}), terms)
    assert (counted.size, counted.frequencies) == (2, dict.fromkeys(terms, 1))
