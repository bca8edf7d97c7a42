"""``course.toml``, and the join of captions to their recordings."""

import pytest

from courselens import ingest, search, status
from courselens.library.catalogue import Catalogue, CourseFile, Entry
from courselens.sources.courses import arrange
from tests.application.making import LIBRARY, captions, counts, found, stamps, write


def arranged(paths, course_files=()):
    files = {path: CourseFile(path, "", text) for path, text in dict(course_files).items()}
    return arrange(Catalogue({path: Entry(path, 1, "") for path in paths}, files), "/srv/media").entries


def test_the_nearest_course_file_names_a_course_or_else_the_first_folder():
    entries = arranged(
        ["top.pdf", "maths/week/a.pdf", "2024/ml/week/a.pdf", "2024/ai/a.pdf"],
        {"2024/course.toml": "term = 2024", "2024/ml/course.toml": 'name = "ML"', "2024/ai/course.toml": ""},
    )
    places = [(entry.course, entry.term) for entry in entries.values()]
    assert places == [("media", None), ("maths", None), ("ML", "2024"), ("ai", "2024")]


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("exams", "exams/2024/a.pdf"),
        ("exams/", "week/Exams/a.pdf"),
        ("./exams/*", "exams/2024/a.pdf"),
        ("exams/**", "exams/2024/a.pdf"),
        ("*solutions*", "week/Sheet-Solutions.PDF"),
        ("lösung.pdf", "lo\u0308sung.pdf"),
        ("#1.pdf", "#1.pdf"),
        ("[draft] notes.pdf", "[draft] notes.pdf"),
        ("sheet[12].pdf", "sheet2.pdf"),
        ("exams/", "exams/own course/a.pdf"),
    ],
)
def test_patterns_exclude_what_their_writer_meant(pattern, path):
    files = {"c/course.toml": f"exclude = ['{pattern}']", "c/exams/own course/course.toml": "name = 'Inner'"}
    entries = arranged([f"c/{path}", "c/slides.pdf", f"other/{path}"], files)
    assert [entry.withheld for entry in entries.values()] == ["excluded", None, None]


def test_exclusions_and_names_take_effect_without_extraction_or_indexing(source):
    captions(source / "ml/talk.vtt", "walrus")
    captions(source / "ml/exams/answers.vtt", "walrus answers")
    ingest(source, workers=1)
    before = stamps(LIBRARY / "content"), stamps(LIBRARY / "index")
    write(source / "ml/exams/never read.pdf", b"")
    file = write(source / "ml/course.toml", '\ufeffname = "Größe"\r\nterm = "2023/24"\r\nexclude = ["exams/"]\r\n')
    report = ingest(source)
    assert (counts(report), report.withheld, report.failed) == ((0, 0, 1, 0), 2, ())
    assert [(hit.source, hit.course, hit.term) for hit in search("walrus")] == [("ml/talk.vtt", "Größe", "2023/24")]
    file.unlink()
    (source / "ml/exams/never read.pdf").unlink()
    ingest(source)
    assert len(found("walrus", course="ml")) == 2
    assert (stamps(LIBRARY / "content"), stamps(LIBRARY / "index")) == before


def test_a_course_file_that_cannot_be_trusted_closes_its_course_until_mended(source):
    captions(source / "ml/talk.vtt", "walrus")
    captions(source / "open/talk.vtt", "walrus")
    ingest(source, workers=1)
    for data, cause in [
        ('name = "ML', "string"),
        ('lecturer = "Ada"', "'lecturer'"),
        ("exclude = [1]", "list of patterns"),
        ("exclude = ['exams\\a.pdf']", "between folders"),
        ("name = true", "text in quotes"),
        ('exclude = "exams/, *.key"', "list of patterns"),
        ("name = “ML”", "straight quotes"),
        ('exlude = ["exams/"]', "the nearest is 'exclude'"),
        ('exclude = ["Prüfung/"]'.encode("cp1252"), "UTF-8"),
    ]:
        write(source / "ml/course.toml", data)
        (failure,) = ingest(source).failed
        assert failure.source == "ml/course.toml" and cause in failure.error
        assert (found("walrus"), status().failed) == (["open/talk.vtt"], (failure,))
    (source / "ml/course.toml").unlink()
    (source / "ml/course.toml").symlink_to("nowhere")
    assert (len(ingest(source).failed), found("walrus")) == (1, ["open/talk.vtt"])
    (source / "ml/course.toml").unlink()
    assert (ingest(source).failed, found("walrus")) == ((), ["ml/talk.vtt", "open/talk.vtt"])


def test_a_course_file_above_the_source_still_holds(source):
    write(source / "course.toml", 'name = "ML"\nexclude = "week/answers.*"')
    captions(source / "week/talk.vtt", "walrus")
    answers = captions(source / "week/answers.vtt", "walrus answers")
    ingest(source / "week")
    assert ingest(answers).withheld == 1
    assert [(hit.source, hit.course) for hit in search("walrus")] == [("talk.vtt", "ML")]


@pytest.mark.parametrize(
    ("name", "video"),
    [
        ("c/talk.vtt", "c/talk.mp4"),
        ("c/Talk.en.VTT", "c/talk.mp4"),
        ("c/talk.de-DE.srt", "c/talk.mp4"),
        ("c/talk.zh-Hans.forced.srt", "c/talk.mp4"),
        ("c/talk_en.srt", "c/talk.mp4"),
        ("c/talk.mp4.vtt", "c/talk.mp4"),
        ("c/captions/talk.transcript.vtt", "c/talk.mp4"),
        ("c/talk.two.en.vtt", "c/talk.two.mkv"),
        ("c/talk.2.vtt", None),
        ("c/talk-part2.vtt", None),
        ("another course/talk.vtt", None),
        ("c/week1/lecture.vtt", "c/week1/lecture.mp4"),
        ("c/week1/subs/lecture.vtt", "c/week1/lecture.mp4"),
        ("c/week3/lecture.vtt", None),
    ],
)
def test_captions_find_their_recording_by_name(name, video):
    videos = ["c/talk.mp4", "c/talk.two.mkv", "c/week1/lecture.mp4", "c/week2/lecture.mp4"]
    assert arranged([name, *videos])[name].video == video


def test_a_recording_with_captions_beside_it_takes_none_from_another_folder():
    entries = arranged(["c/week1/lecture.mp4", "c/week1/lecture.vtt", "c/week2/lecture.vtt"])
    assert [entry.video for entry in entries.values()] == [None, "c/week1/lecture.mp4", None]


def test_captions_of_an_excluded_recording_are_withheld_with_it():
    entries = arranged(["c/guest.mp4", "c/guest.en.vtt"], {"c/course.toml": 'exclude = ["guest.mp4"]'})
    assert entries["c/guest.en.vtt"].withheld == "excluded"
