"""The embedded engine spells a short list of permitted contents otherwise than a long one."""

import pytest

from index import embedded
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
