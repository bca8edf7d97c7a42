"""The groups and release dates of ``course.toml``."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from courselens.library.catalogue import CourseFile
from courselens.sources.courses import parse_course
from courselens.sources.restrictions import Restriction, Terms, terms_under
from tests.application.test_courses import arranged

ASKERS = ({"ml"}, {"tutors"}, {"ml", "tutors"}, set())


def terms(text, path="c/Solutions/a.pdf", **others):
    files = {"c/course.toml": text, **{f"{folder}/course.toml".lstrip("/"): text for folder, text in others.items()}}
    entry = arranged([path], files)[path]
    assert entry.withheld is None
    return Terms(entry.groups, entry.release)


@pytest.mark.parametrize(
    ("text", "admitted"),
    [
        ("", "0000"),
        ("groups = []", "0000"),
        ("groups = 'ml'", "1010"),
        ("groups = ['ML']", "0000"),
        ("groups = [' ml ', 'tutors']", "1110"),
        ("groups = ['*']", "1111"),
        ("groups = ['ml']\n[[restrict]]\npaths = 'solutions/'\ngroups = ['tutors']", "0010"),
        ("groups = ['*']\n[restrict]\npaths = ['solutions']\ngroups = ['tutors']", "0110"),
        ("groups = ['ml']\n[[restrict]]\npaths = ['solutions/']", "0000"),
        ("groups = ['ml']\n[[restrict]]\npaths = ['exams/']", "1010"),
        ("[[restrict]]\npaths = ['solutions/']\ngroups = ['ml']", "0000"),
    ],
)
def test_who_is_admitted(text, admitted):
    assert "".join(str(int(terms(text).admit(groups, 0))) for groups in ASKERS) == admitted


def test_an_outer_file_narrows_an_inner_course_but_never_opens_it():
    outer = {"": "groups = ['ml']\n[[restrict]]\npaths = ['solutions/']\nrelease = 1970-01-02T00:00:00Z"}
    both = terms("groups = ['tutors']", **outer)
    assert [both.admit(groups, 86400) for groups in ASKERS] == [False, False, True, False]
    assert not both.admit({"ml", "tutors"}, 86399)
    assert not terms("name = 'Inner'", **outer).admit({"ml"}, 86400)


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("release = 2027-03-31", "2027-03-31T12:00"),
        ("release = '2027-03-31'\ntimezone = 'Europe/Berlin'", "2027-03-30T22:00"),
        ("release = 2027-01-31T09:00:00\ntimezone = 'America/New_York'", "2027-01-31T14:00"),
        ("release = '2027-01-31 09:00+01:00'\ntimezone = 'Asia/Tokyo'", "2027-01-31T08:00"),
    ],
)
def test_when_a_release_is(text, utc):
    assert terms(text).release == datetime.fromisoformat(utc).replace(tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("group = ['ml']", "the nearest is 'groups'"),
        ("groups = [['ml']]", "list of names"),
        ("release = '03/04/2027'", "must be written as"),
        ("release = 2027", "a day or a time"),
        ("release = 2027-03-31T09:00:00", "in no time zone"),
        ("timezone = 'Berlin'", "timezone must be"),
        ("restrict = ['solutions/']", "must be a table"),
        ("[[restrict]]\ngroups = ['ml']", "needs paths"),
        ("[[restrict]]\npaths = ['a']\nexclude = ['b']", "'exclude' under [[restrict]]"),
    ],
)
def test_a_doubtful_restriction_closes_the_course_with_its_cause(text, cause):
    assert cause in parse_course(CourseFile("course.toml", "", text)).fault
    assert arranged(["c/a.pdf"], {"c/course.toml": text})["c/a.pdf"].withheld == "closed"


GROUPS = st.sets(st.sampled_from("abc*")).map(lambda names: tuple(sorted(names)))
TERMS = st.lists(st.builds(Restriction, GROUPS, st.integers(0, 3)), min_size=1, max_size=2).map(
    lambda met: terms_under(met[0], met)
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TERMS, TERMS, st.sets(st.sampled_from("abc")), st.integers(1, 4))
def test_whoever_sees_a_file_sees_those_that_are_as_open(one, other, groups, later):
    assert one.as_open_as(one, 1)
    if one.as_open_as(other, 1) and other.admit(groups, later):
        assert one.admit(groups, later)
