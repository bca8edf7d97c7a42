"""What joins the files of a course follows both of them, whichever comes first and whichever goes."""

from pathlib import Path

import pytest
from pptx import Presentation
from pptx.util import Inches

from courselens import erase, ingest, prune, reindex, rollback, search, status, verify
from courselens.jobs import ingest as steps
from courselens.sample.deck import make_deck
from pipeline_lib import stages, versions
from tests.application.lectures import held, joins, screen
from tests.application.making import LIBRARY, counts, deck, follow, snapshot, stamps, write
from tests.media.conftest import libreoffice  # noqa: F401

pytestmark = pytest.mark.usefixtures("no_workers")
DECK, VIDEO = "ml/slides.pdf", "ml/lecture.mp4"
SHOWN = [(1, 1), (2, 3)]


def add(source, *paths):
    for path in paths:
        write(source / path, make_deck() if path.endswith(".pdf") else screen())


def shown(library=None):
    return [(each.page, each.deck_page) for each in joins(library).slides(held(library)[VIDEO].content)]


@pytest.fixture
def readings(monkeypatch):
    """The number of decks that each reading of a file was offered."""
    offered, start = [], stages.PageReader.__init__

    def counting(reader, *arguments, decks=(), **options):
        offered.append(len(decks))
        start(reader, *arguments, decks=decks, **options)

    monkeypatch.setattr(stages.PageReader, "__init__", counting)
    return offered


def test_a_deck_and_its_recording_end_alike_whichever_comes_first(source, readings):
    add(source, DECK, VIDEO)
    ingest(source, library="together")
    assert readings == [0, 1] and shown("together") == SHOWN
    assert held("together")[VIDEO].lenders == (held("together")[DECK].content,)

    (source / DECK).unlink()
    ingest(source)
    assert shown() == [] and held()[VIDEO].lenders == ()
    add(source, DECK)
    assert counts(ingest(source)) == (1, 1, 0, 0)
    assert shown() == SHOWN and held() == held("together")

    before, readings[:] = stamps(), []
    assert counts(ingest(source)) == (0, 0, 2, 0) and stamps() == before
    (source / VIDEO).rename(source / "ml/renamed.mp4")
    add(source, "other/copy.mp4")
    assert ingest(source).renamed == 1 and readings == []
    assert held()["other/copy.mp4"] == held("together")[VIDEO]


def test_batches_that_run_apart_are_joined_by_the_last_step_without_the_media(source):
    add(source, DECK, VIDEO)
    run, extractions = steps.begin(source)
    for each in sorted(extractions, key=lambda each: each.path):
        steps.work([each])
    assert shown() == []
    source.rename("away")
    assert steps.finish(run).failed == () and shown() == SHOWN and held()[VIDEO].lenders


def test_an_erased_deck_leaves_no_link_and_no_borrowed_reading(source):
    add(source, DECK, VIDEO)
    ingest(source)
    erase(DECK)
    (hit,) = search('"choosing a penalty"')
    assert (hit.source, hit.links, shown()) == (VIDEO, (), [])
    assert counts(ingest(source)) == (0, 1, 0, 0) and held()[VIDEO].lenders == ()
    prune(grace_hours=0)
    assert not list(LIBRARY.glob("content/**/*~*/**/*.parquet")) and snapshot().manifest.live.joins == ()
    assert verify().problems == () and search('"choosing a penalty"')


def test_only_a_deck_of_the_course_is_joined_and_only_one_as_open_as_the_recording_lends(source):
    add(source, "other/slides.pdf", VIDEO)
    ingest(source)
    assert (shown(), held()[VIDEO].lenders) == ([], ())
    rules = 'groups = ["ml"]\n[[restrict]]\npaths = ["*.pdf"]\ngroups = ["tutors"]\n'
    write(source / "ml/course.toml", rules)
    add(source, DECK)
    assert ingest(source).failed == () and (shown(), held()[VIDEO].lenders) == (SHOWN, ())
    write(source / "ml/course.toml", 'groups = ["ml"]')
    assert counts(ingest(source)) == (0, 1, 2, 0) and held()[VIDEO].lenders


def test_joins_outlast_a_reindex_a_rollback_and_damage(source, monkeypatch):
    add(source, DECK, VIDEO)
    ingest(source)
    with monkeypatch.context() as upgrade:
        upgrade.setattr(versions, "WORDS", "next")
        assert reindex().redone == 2 and shown() == SHOWN and held()[VIDEO].lenders
        assert counts(ingest(source)) == (0, 0, 2, 0)
    rollback()
    assert shown() == SHOWN
    write(LIBRARY / snapshot().manifest.live.joins[0], "rot")
    follow(verify().advice)
    assert verify().problems == () and shown() == SHOWN


def test_a_comparison_that_fails_is_reported_and_made_up_for(source, monkeypatch):
    def refuse(*_):
        raise OSError("no room")

    add(source, DECK, VIDEO)
    with monkeypatch.context() as patch:
        patch.setattr("courselens.jobs.comparing.Compare.__call__", refuse)
        report = ingest(source)
    assert [(each.stage, each.files, each.cause) for each in report.deferred] == [("joins", 1, "ml: no room")]
    assert report.added == 2 and status().deferred == report.deferred
    assert ingest(source).deferred == () and shown() == SHOWN


def test_a_deck_in_two_formats_is_one_hit(source, libreoffice):  # noqa: F811
    habits = ("Walruses dive for clams", "Badgers dig long tunnels", "Otters sleep on kelp", "Pelicans scoop up fish")
    texts = [f"{habit} from dusk until morning" for habit in habits]
    slides = Presentation()
    for text in texts:
        slides.slides.add_slide(slides.slide_layouts[6]).shapes.add_textbox(*map(Inches, (1, 3, 8, 1))).text = text
    deck(source / "zoo/a.pdf", *texts[1:])
    ingest(source)
    slides.save(source / "zoo/a.pptx")
    ingest(source)
    (twin,) = joins().twins(held()["zoo/a.pptx"].content)
    assert (twin.content, twin.pages) == (held()["zoo/a.pdf"].content, {2: 1, 3: 2, 4: 3})
    assert len(search("badgers tunnels")) == 1
    Path(source, "zoo/a.pdf").unlink()
    ingest(source)
    assert joins().joined == frozenset()
