"""Nothing that a view answers names a file that its audience may not see."""

import pytest

from courselens.finding import Filters, NotFound, Question
from tests.finding.campus import Student, jpeg

CLOSED = ("brewing", "zymurgy", "yeast", "rules.pdf", "autumn")


def everything(view):
    """Return the text of every answer that a view gives."""
    queries = ("walrus", "zymurgy", "yeast ferments", "handbook", "hiker", "examples")
    hits = [hit for text in queries for hit in view.search(Question(text)).hits]
    hits += [hit for slide in (1, 4, 5) for hit in view.search(Question(image=jpeg(slide))).hits]
    answers = [hits, view.courses(), view.files(), view.salient(top=50), *map(view.suggest, ("zy", "ye", "wal", "hik"))]
    for hit, features in view.features([hit.id for hit in hits]).items():
        answers += [view.hit(hit), view.similar(hit, top=50), view.near(features.vector, top=50)]
    for file in view.files():
        answers += [look(file.id) for look in (view.file, view.original, view.pages, view.cues, view.chapters)]
    return repr(answers).lower()


def test_another_course_shows_nowhere(searcher):
    whole, own = everything(searcher.view()), everything(searcher.view(Student("ml")))
    assert all(word in whole for word in CLOSED) and "guide.pdf" in own
    assert [word for word in CLOSED if word in own] == []


@pytest.mark.parametrize(
    ("barred", "traces"),
    [
        ("ml/lecture.mp4", ("lecture.", "hiker")),
        ("ml/lecture.vtt", ("lecture.vtt", "hiker")),
        ("ml/deck.pdf", ("deck.pdf",)),
        ("ml/camera.mp4", ("camera", "'angle'")),
    ],
)
def test_no_link_or_caption_gives_a_closed_file_away(searcher, barred, traces):
    seen = everything(searcher.view(Student("ml", (barred,))))
    assert "deck.pptx" in seen and [trace for trace in traces if trace in seen] == []


def test_a_shared_file_shows_under_the_permitted_course_alone(searcher):
    def named(audience):
        hit = searcher.view(audience).search(Question("handbook")).hits[0]
        return hit.source, hit.course, hit.copies

    assert named(Student("ml")) == ("ml/guide.pdf", "ml", ())
    assert named(Student("brewing")) == ("brewing/rules.pdf", "brewing", ())
    assert named(None) == ("brewing/rules.pdf", "brewing", ("ml/guide.pdf",))
    assert [(course.name, course.files) for course in searcher.view().courses()] == [("brewing", 2), ("ml", 5)]


def test_a_closed_file_is_as_one_that_never_was(searcher):
    hit, view = searcher.view().search(Question("zymurgy")).hits[0], searcher.view(Student("ml"))
    looks = [view.file, view.original, view.pages, view.stored, view.regions, view.cues, view.chapters]
    looks += [lambda file: view.page(file, 1), lambda file: view.jpeg(file, 1)]
    looks += [lambda file: view.search(Question("walrus", filters=Filters(file=file)))]
    for look in looks:
        for name in (hit.file, hit.source, "brewing/rules.pdf"):
            with pytest.raises(NotFound, match="there is no file"):
                look(name)
    for look in (view.hit, view.similar):
        with pytest.raises(NotFound, match="there is no hit"):
            look(hit.id)
    assert view.features([hit.id]) == {}


def test_an_audience_is_asked_about_the_files_once(searcher):
    asked = []

    class Counted(Student):
        def may_see(self, entry):
            asked.append(entry.path)
            return super().may_see(entry)

    key, count = searcher.view(Counted("ml")).key, len(asked)
    assert searcher.view(Counted("ml")).search(Question("walrus")).hits
    assert (searcher.view(Counted("ml")).key, len(asked)) == (key, count) and searcher.view().key != key


def test_an_audience_that_sees_nothing_gets_empty_answers(searcher):
    assert set(everything(searcher.view(Student("none")))) <= set("[], ")
