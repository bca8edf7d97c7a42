"""The scene filter, on every text engine."""

from dataclasses import replace

from index.ranking import rank
from index.records import Found, Scope
from tests.services.shelf import page


def test_a_scene_narrows_the_search_before_it_is_ranked(engine, new_shelf):
    slides = [replace(page(f"slide {number}", "walrus walrus"), scene="slide") for number in range(60)]
    board = replace(page("board", "the walrus is one of many animals that live on the ice"), scene="board")
    shelf = new_shelf(engine)
    held = shelf.hold(*slides, board, page("unknown", "walrus"))
    opened = shelf.open(shelf.update(None, {}, held), held).text

    def find(text, scene, **options):
        found = rank(opened, text, Scope(frozenset(held), scene=scene), 1, **options)
        return [(match.document.content, match.document.scene) for match in found]

    assert find("walrus", "board") == [("board", "board")]
    assert find("walrus", "photograph") == []
    seen = [Found(*board.key, 0.9)]
    assert (find("", "board", pictures=seen), find("", "slide", pictures=seen)) == ([("board", "board")], [])
