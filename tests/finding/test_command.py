"""``courselens search`` and ``courselens evaluate --queries`` as a person reads them."""

import json
from pathlib import Path

from click.testing import CliRunner

from courselens.cli.searching import evaluate, search
from courselens.jobs.learners import import_enrolments
from tests.finding.campus import build, jpeg, notes, stock


def run(command, *arguments, **options):
    return CliRunner().invoke(command, arguments, catch_exceptions=False, **options)


def test_a_hit_shows_where_else_it_is(plain):
    build(plain)
    shown = run(search, "slope", "--media", "pdf", color=True).stdout
    assert " 1. ml/deck.pdf, page 2\n" in shown and "\x1b[1mslope\x1b[0m" in shown
    assert "also page 2 of deck.pptx; shown at 1:00 in lecture.mp4; also recorded at 1:10 in camera.mp4" in shown
    shown = run(search, "slope", "--media", "video", "--since", "2024-05-01").stdout
    assert "page 2, at 1:20 (second 80)" in shown and "slide 2 of deck.pdf" in shown


def test_an_image_then_more_like_its_hit_then_for_a_learner(plain):
    build(plain)
    Path("slide.jpg").write_bytes(jpeg(5))
    (hit,) = json.loads(run(search, "--image", "slide.jpg", "--json").stdout)["hits"]
    assert hit["source"] == "brewing/exam.pdf"
    assert "ml/deck" in run(search, "--like", hit["id"]).stdout
    for course in ("ml", "brewing"):
        Path("enrolled.csv").write_text(f"learner,course\nin-{course},{course}\n")
        import_enrolments("enrolled.csv")
    stock(plain, [notes("ml/tree.pdf", "tree"), notes("brewing/tree.pdf", "tree")])
    for course in ("ml", "brewing"):
        assert run(search, "tree", "--learner", f"in-{course}").stdout.startswith(f" 1. {course}/tree.pdf")


def test_paging_and_long_or_hostile_text(plain):
    stock(plain, [notes("ml/a.pdf", "filler " * 80 + "\x1b[2J walrus\u202e " + "more " * 80, "walrus", "walrus seal")])
    first = run(search, "walrus", "--top", "2")
    assert "--offset 2" in first.stderr and " 3." not in first.stdout
    last = run(search, "walrus", "--offset", "2")
    assert last.stdout.startswith(" 3. ml/a.pdf, page 1\n    ... filler") and last.stderr == ""
    assert "\ufffd[2J walrus\ufffd more" in last.stdout
    assert run(search, "walrus", "--offset", "3").stderr == "No more hits.\n"


def test_evaluate_takes_a_sheet_with_or_without_its_flag(plain):
    stock(plain, [notes("ml/a.pdf", "walrus")])
    Path("judged.csv").write_text("query,source\nwalrus,a.pdf\nbadger,a.pdf\notter,b.pdf\n")
    result = run(evaluate, "judged.csv")
    assert "mrr@10      0.500" in result.stdout and "0.000   -  badger" in result.stdout
    assert result.stderr == "left out: there is no file b.pdf\n"
    assert json.loads(run(evaluate, "--queries", "judged.csv", "--json").stdout)["scores"]["ndcg@10"] == 0.5
    assert run(evaluate).exit_code == run(evaluate, "labels", "--queries", "judged.csv").exit_code == 2
