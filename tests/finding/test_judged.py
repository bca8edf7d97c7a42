"""Judged queries: reading them, scoring by them, and refusing a generation that does worse."""

import math
from dataclasses import replace

import pytest

from benchmarks.stocking import store
from courselens.errors import UsageError
from courselens.jobs.checks import run_checks
from courselens.jobs.evaluate_queries import evaluate_queries
from courselens.jobs.judged import JudgedQuery, parse_queries, read_queries
from courselens.library.catalogue import Holding
from courselens.library.snapshot import Library
from tests.finding.campus import build, notes, stock

ROWS = [JudgedQuery("Größe, Form", "ml/a.pdf", 3, None, 2), JudgedQuery("Größe, Form", "b.mp4", None, 1865.5, 0)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('query,source,page,time,grade\n"Größe, Form",ml/a.pdf,3,,2\n"GRÖSSE, form.",b.mp4,,1.8655E+03,0', "utf-8-sig"),
        (
            "Urteile\r\n\r\nFrage;Datei;Folie;Zeit;Relevanz\r\nGröße, Form;ml/a.pdf;3,0;-;2,0\r\n;b.mp4;;31:05,5;nein",
            "cp1252",
        ),
        (
            "By\tRating\tFile name\tQuery\tSlide\tStart\nx\t2\tml/a.pdf\tGröße,  Form\t3\nx\tNo\tb.mp4\t\t\t0:31:05.5",
            "utf-16",
        ),
    ],
)
def test_a_file_is_read_as_people_save_it(tmp_path, text, encoding):
    (path := tmp_path / "judged.csv").write_bytes(text.encode(encoding))
    assert read_queries(path) == parse_queries(text) == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a header row"),
        ("query,source\n", "no row with an answer"),
        ("query,source,grade\nx,a.pdf,0", "no row with an answer"),
        ("query,source\n,a.pdf", "line 2: there is no query"),
        ("query,source\nx,a.pdf\ny,", "line 3: the query 'y' has no source"),
        (f"query,source\n{'x' * 3000},a.pdf", "line 2: the query has 3,000 characters"),
        ("query,source,page\nx,a.pdf,3-5", "give each page a row"),
        ("query,source,page\nx,a.pdf,1.000", "the page must be"),
        ("query,source,time\nx,a.pdf,31:75", "the time must be"),
        ('query,source,time\nx,a.mp4,"1,865"', "the time must be"),
        ("query,source,time\nx,a.mp4,31:05:00", "minutes for hours"),
        ("query,source,grade\nx,a.pdf,", "no grade"),
        ("query,source,grade\nx,a.pdf,-1", "the grade must be"),
        ("query,file,path\nx,a.pdf,b", "2 columns that could be the source"),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_queries(text)


def test_scores_follow_their_definitions(plain):
    stock(plain, [notes("ml/a.pdf", "walrus tusks", "walrus", "otter"), notes("bio/a.pdf", "seal")])
    judged = parse_queries(
        "query,source,page,grade\nwalrus tusks,ml/a.pdf,2,2\n,ml/a.pdf,3,1\n,ml/a.pdf,1,0\n"
        "seal,/made-up/bio/a.pdf,,1\nbadger,ML/A.pdf,,1\notter,a.pdf,,1\notter,gone.pdf,,1"
    )
    evaluation, ndcg = evaluate_queries(judged, settings=plain), (2 / math.log2(3)) / (2 + 1 / math.log2(3))
    assert [(each.rank, each.recall) for each in evaluation.queries] == [(2, 0.5), (1, 1), (None, 0)]
    assert evaluation.scores == pytest.approx({"ndcg@10": (ndcg + 1) / 3, "mrr@10": 0.5, "recall@10": 0.5})
    assert evaluation.left_out == ("2 files are called a.pdf", "there is no file gone.pdf")
    with pytest.raises(UsageError, match="no query has an answer in the library: there is no file gone"):
        evaluate_queries(judged[-1:], settings=plain)


def test_a_slide_is_found_as_its_twin_or_its_showing_and_counts_once(plain):
    build(plain)
    judged = parse_queries(
        "query,source,page,time\nslope,deck.pdf,2\n,deck.pptx,2\n,lecture.mp4,,1:30\n"
        "fog,ml/lecture.vtt,,1:05\nvalley,lecture.mp4,,0:10"
    )
    assert [each.ndcg for each in evaluate_queries(judged, settings=plain).queries] == [1, 1, 0]


def test_a_generation_that_does_worse_fails_its_check(plain):
    stock(plain, [notes("ml/a.pdf", "walrus", "otter"), notes("ml/b.pdf", "seal")])
    snapshot = Library(plain).snapshot()
    live, library = snapshot.manifest.live, snapshot.library
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pipeline_lib.versions.REGIONS", "another")
        _, redone = store(library, notes("ml/a.pdf", "otter", "walrus"))
    held = {**snapshot.holdings, redone.content: redone}
    draft = replace(live, holdings=library.tables.write(held, Holding), text=library.indices.update(None, {}, held))

    def check(text, tolerance=0.2):
        return run_checks(snapshot, draft, 0, parse_queries(f"query,source,page\n{text}"), tolerance)[-1]

    worse = check("walrus,a.pdf,1\nseal,b.pdf")
    assert (worse.passed, worse.detail) == (False, "nDCG 1.000, now 0.500 on 2; 'walrus' loses most")
    assert check("walrus,a.pdf,1\nseal,b.pdf", 1).passed and check("walrus,a.pdf,2").passed
    assert check("seal,b.pdf\nseal,gone.pdf").passed and not check("seal,gone.pdf").passed
