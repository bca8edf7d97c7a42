"""Enrolment files as student systems export them, and as people then save them."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from courselens.errors import UsageError
from courselens.learners.enrolments import read_enrolments

CLEAN = {("007", "grössen, teil 1"), ("ab12", "ml")}


def read(tmp_path, text, encoding="utf-8", **options):
    path = tmp_path / "enrolments.csv"
    path.write_bytes(text.encode(encoding))
    return read_enrolments(path, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'learner,course\n007,"Größen, Teil 1"\nab12,ML\n',
        "sep=;\r\nListe, Winter\r\n;;\r\nName;Matrikel-Nr.;Veranstaltung\r\nA;007;Größen, Teil 1\r\n\r\nB;ab12;ML;;",
        'Course Name\tStudent ID\rGrößen,  Teil 1\t="007"\rCourse Name\tStudent ID\r ML \t ab12 \r',
        'course_id, user_id, role, status\n"Größen, Teil 1", 007, student, active\nML, ab12, student\n',
    ],
)
def test_every_way_of_saving_gives_the_same(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding).current == CLEAN


def test_a_drop_ends_an_enrolment_unless_another_row_keeps_it(tmp_path):
    found = read(tmp_path, "user,course,Status\na,ml,Dropped\nb,ml,deleted\nb,ml,Active\n")
    assert (found.current, found.ended) == ({("b", "ml")}, {("a", "ml")})


def test_columns_and_the_course_can_be_named(tmp_path):
    text = "Email,Login ID,Who\na@example.edu,a,x\n"
    assert read(tmp_path, text, learner_column="login id", course="ML").current == {("a", "ml")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a header row"),
        ("a,ml\nb,ml\n", "needs a header row"),
        ("learner,course\n", "no enrolments"),
        ("email,login,course\na@example.edu,a,ml\n", "email and login: choose with --learner-column"),
        ("learner,course\na,ml\n1.23457E+11,ml\n", "line 3: a spreadsheet has rounded"),
        ("learner,course\na,\n", "line 2: the course is missing"),
        ("learner,course,status\na,ml,perhaps\n", "line 2: the status 'perhaps'"),
        ('learner,course\na,"ml\nb,ml\n', "line 2: the quotes"),
        ("learner,course\na,Art, Part 1\n", "line 2 has more cells"),
        ("PK\x03\x04", "save it as CSV"),
    ],
)
def test_what_is_ambiguous_or_broken_says_why(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, text)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sets(st.tuples(*[st.text('ab0,;|"é学', min_size=1, max_size=6)] * 2), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
)
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, pairs, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("learner", "course"), *pairs])
    assert read(tmp_path_factory.mktemp("csv"), text.getvalue()).current == pairs
