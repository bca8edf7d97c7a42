"""A searcher outlives the changes of its library, and pages through hits without gaps."""

import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.stocking import SOURCE
from courselens import erase, prune
from courselens.errors import LibraryError
from courselens.finding import Question, Searcher
from courselens.finding.edition import Edition
from courselens.library.publish import publish
from courselens.library.snapshot import Library
from tests.finding.campus import Student, build, jpeg, notes, stock


@pytest.fixture(autouse=True)
def no_rest(monkeypatch):
    monkeypatch.setattr("courselens.finding.searcher.REST", 0)


def sources(view, text="walrus"):
    return sorted(hit.source for hit in view.search(Question(text, top=100)).hits)


def move(settings, path, course):
    def edit(change):
        change.set_entries(SOURCE, [replace(change.catalogues[SOURCE].entries[path], course=course)])

    publish(Library(settings), edit)


def test_new_files_and_new_access_show_without_a_restart(plain):
    searcher = Searcher(plain)
    with pytest.raises(LibraryError, match="no library"):
        searcher.view()
    Library(plain).ensure()
    assert sources(searcher.view()) == searcher.view().files() == searcher.view().salient() == []
    stock(plain, [notes("ml/a.pdf", "walrus")])
    assert sources(searcher.view(Student("ml"))) == ["ml/a.pdf"]
    before = searcher.edition()
    assert searcher.edition() is before
    move(plain, "ml/a.pdf", "other")
    assert sources(searcher.view(Student("ml"))) == [] and searcher.edition().indices is before.indices
    shutil.rmtree(plain.library)
    stock(plain, [notes("ml/b.pdf", "walrus")])
    assert sources(searcher.view()) == ["ml/b.pdf"]


def test_access_closes_at_once_while_new_indices_are_still_being_fetched(plain, monkeypatch):
    stock(plain, [notes("ml/a.pdf", "walrus"), notes("ml/b.pdf", "walrus")])
    searcher, begun, finish = Searcher(plain), threading.Event(), threading.Event()
    assert len(sources(searcher.view())) == 2
    monkeypatch.setattr(Edition, "prepare", lambda _: (begun.set(), finish.wait(60)))
    stock(plain, [notes("ml/c.pdf", "walrus")])
    with ThreadPoolExecutor(1) as threads:
        slow = threads.submit(lambda: sources(searcher.view(Student("ml"))))
        assert begun.wait(60)
        move(plain, "ml/a.pdf", "other")
        meanwhile = sources(searcher.view(Student("ml")))
        finish.set()
    assert (meanwhile, slow.result()) == (["ml/b.pdf"], ["ml/b.pdf", "ml/c.pdf"])


def test_an_erasure_takes_the_file_from_every_index_and_from_under_a_view(plain, small_models):
    plain = replace(plain, model_cache=Path(small_models["COURSELENS_MODEL_CACHE"]))
    build(plain, small_models["COURSELENS_EMBEDDER"])
    searcher = Searcher(plain)
    old = searcher.view()
    content = old.original("brewing/exam.pdf").entry.content
    erase("brewing/exam.pdf", settings=plain)
    assert [hit.title for hit in old.search(Question(image=jpeg(4))).hits][:1] == ["Shared handbook"]
    assert "brewing/exam.pdf" not in [hit.source for hit in old.search(Question(image=jpeg(5))).hits]
    assert "brewing/exam.pdf" not in sources(searcher.view(), "beer brewing with yeast")
    indices = searcher.edition().opened()
    assert not any(each.has_traces(content) for each in (indices.text, indices.meaning, indices.pictures))


def test_threads_search_without_an_error_while_files_come_and_old_indices_go(plain):
    stock(plain, [notes("ml/0.pdf", "walrus")])
    searcher, done = Searcher(plain), threading.Event()

    def keep_searching():
        counts = [len(sources(searcher.view()))]
        while not done.wait(0.005):
            counts.append(len(sources(searcher.view())))
        return counts

    with ThreadPoolExecutor(3) as threads:
        running = [threads.submit(keep_searching) for _ in range(3)]
        try:
            for number in range(1, 5):
                stock(plain, [notes(f"ml/{number}.pdf", "walrus")])
                prune(settings=replace(plain, keep_days=0), grace_hours=0)
        finally:
            done.set()
    assert all(each.result() == sorted(each.result()) for each in running) and len(sources(searcher.view())) == 5


@pytest.mark.parametrize("rerank", [None, lambda hits: hits[::-1]])
def test_pages_of_any_size_make_up_one_list(plain, rerank):
    chance = random.Random(3)
    texts = [" ".join(chance.choices(["walrus", "seal", "ice", "fish"], k=6)) + " walrus" for _ in range(150)]
    stock(plain, [notes(f"ml/{at}.pdf", *texts[at : at + 30]) for at in range(0, 150, 30)])
    view = Searcher(plain).view()
    whole = view.search(Question("walrus ice", top=1000, rerank=rerank))
    assert (len({hit.id for hit in whole.hits}), whole.more) == (150, False)
    assert rerank or sorted(whole.hits, key=lambda hit: -hit.score) == list(whole.hits)
    paged, more = [], True
    while more:
        page = view.search(Question("walrus ice", top=chance.randint(1, 40), offset=len(paged), rerank=rerank))
        paged, more = [*paged, *page.hits], page.more
    assert tuple(paged) == whole.hits
