"""What every text engine must answer. Each test runs on tantivy, and on a server through both clients."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from index.embedded import EmbeddedEngine, update
from index.ranking import rank
from index.records import Scope
from tests.services.shelf import page


@pytest.fixture(scope="module")
def index_of(engine, new_shelf):
    def build(*documents):
        shelf = new_shelf(engine)
        held = shelf.hold(*documents)
        opened = shelf.open(shelf.update(None, {}, held), held).text

        def find(text, kind=None, top=10, among=held):
            return rank(opened, text, Scope(frozenset(among), kind), top)

        return find

    return build


def contents(matches):
    return [match.document.content for match in matches]


@pytest.fixture(scope="module")
def find(index_of):
    return index_of(
        page("c", "Pointers in C and more C"),
        page("c++", "Templates in C++"),
        page("linear", "A scan takes O(n) steps"),
        page("quadratic", "Sorting takes O(n^2) or O(n log n)"),
        page("year", "Winter 2023/24"),
        page("room", "Room 24, since 2023"),
        page("chinese", "深度学习系统的设计"),
        page("other chinese", "学生的习惯"),
        page("japanese", "ニューラルネットワークの基礎"),
        page("german", "Die Größe der Stichprobe, e\ufb03zient"),
        page("in order", "gradient descent converges slowly on a long and narrow valley"),
        page("out of order", "descent of the gradient"),
        page("closed up", "a tradeoff"),
    )


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("C++", "c++"),
        ("c", "c"),
        ("O(n)", "linear"),
        ("O(n log n)", "quadratic"),
        ("2023/24", "year"),
        ("学习", "chinese"),
        ("深度学习", "chinese"),
        ("猫 惯", "other chinese"),
        ("惯", "other chinese"),
        ('"学习系统"', "chinese"),
        ("ネットワーク", "japanese"),
        ("GROSSE effizient", "german"),
        ("stichprboe", "german"),
        ("templ", "c++"),
        ("scna", "linear"),
        ("gradient descent", "in order"),
        ("trade-off", "closed up"),
        ('title:(templates AND "', "c++"),
    ],
)
def test_queries_as_people_type_them(find, query, first):
    assert contents(find(query))[0] == first


def test_a_quoted_phrase_is_required(find):
    assert contents(find('"gradient descent"')) == ["in order"]
    assert find('"descent gradient"') == []


@pytest.mark.parametrize("query", ["xylophone", "???", '""'])
def test_nonsense_finds_nothing(find, query):
    assert find(query) == []


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text() | st.text(st.sampled_from('"()[]{}+-:^~*?\\/ cn学AND'), max_size=30))
@example("f(\udce9)")
def test_no_query_is_a_syntax_error(find, query):
    scores = [match.score for match in find(query)]
    assert scores == sorted(scores, reverse=True)


def test_whole_words_come_before_prefixes_before_typos_whatever_the_weights(index_of):
    find = index_of(
        page("typo", ("kennel", "title", 1.0)),
        page("prefix", ("kernelised", "title", 1.0)),
        page("whole", ("kernel " + "filler " * 300, "text", 0.0)),
    )
    assert contents(find("kernel")) == ["whole", "prefix", "typo"]


def test_titles_and_salience_lift_a_hit_and_furniture_sinks_it(index_of):
    find = index_of(
        page("footer", ("entropy", "furniture", 1.0)),
        page("faint", ("entropy", "text", 0.1)),
        page("salient", ("entropy", "text", 0.9)),
        page("title", ("entropy", "title", 0.5)),
    )
    assert contents(find("entropy")) == ["title", "salient", "faint", "footer"]


def test_words_spread_over_the_title_and_a_region_find_the_region(index_of):
    find = index_of(
        page("both", ("Regularisation", "title"), "ridge shrinks weights", "lasso selects features"),
        page("title only", ("Regularisation", "title"), "regularisation again"),
        page("body only", "lasso lasso lasso"),
    )
    best = find("regularisation lasso")[0]
    assert (best.document.content, best.passage.text) == ("both", "lasso selects features")
    assert best.passage.box == (0.1, 0.2, 0.3, 0.4)


def test_a_footer_on_every_page_is_one_hit_and_hides_no_other(index_of):
    footers = [page("deck", "body", ("Jane Smith", "furniture"), number=number) for number in range(1, 101)]
    find = index_of(*footers, page("near", "smite"))
    assert contents(find("smith")) == ["deck", "near"]


def test_scope_is_applied_before_the_best_are_chosen(index_of):
    loud = [page(f"loud {number}", ("matrix", "title"), ("y = 2", "formula")) for number in range(500)]
    find = index_of(*loud, page("quiet", ("matrix", "text"), ("matrix A = B", "formula")))
    assert contents(find("matrix", among={"quiet"}, top=1)) == ["quiet"]
    assert [match.passage.text for match in find("matrix", kind="formula", top=1)] == ["matrix A = B"]
    assert find("matrix", among=set()) == []


def test_a_phrase_runs_on_from_cue_to_cue_but_not_from_region_to_region(index_of):
    find = index_of(page("said", ("the learning", "speech"), ("rate is", "speech")), page("shown", "learning", "rate"))
    assert contents(find('"learning rate"')) == ["said"]


def test_another_form_of_a_word_comes_after_the_word_and_before_a_slip(index_of):
    texts = ("trees", "tree", "treks", "matrix", "queries", "train", "str")
    find = index_of(*(page(text, text) for text in texts))
    assert contents(find("trees")) == ["trees", "tree", "treks"]
    assert [contents(find(text)) for text in ("matrices", "query", "training")] == [["matrix"], ["queries"], ["train"]]
    assert (contents(find('"trees"')), find("string")) == (["trees"], [])


def test_function_words_add_to_a_hit_but_make_none(index_of):
    find = index_of(page("bare", "walrus at rest"), page("with", "the walrus rests"), page("other", "the end", "to be"))
    assert find("the xylophone") == find("the walrus", kind="title") == []
    assert contents(find("the walrus")) == ["with", "bare"]
    assert contents(find("to be")) == contents(find('"to be" xylophone')) == ["other"]


def test_no_prefix_or_slip_is_lost_to_a_limit_on_expansions(index_of):
    letters = "abcdefghijklmnopqrstuvwxyz"
    slips = {"mmmmm"[:at] + letter + "mmmmm"[at + 1 :] for at in range(5) for letter in letters} - {"mmmmm"}
    begun = {f"pre{a}{b}{c}" for a in letters for b in letters for c in "xy"}
    find = index_of(*(page(word, word) for word in slips | begun))
    assert set(contents(find("mmmmm", top=1000))) == slips
    assert contents(find("pre", among={"prezzy"})) == ["prezzy"]
    assert len(find("pre", top=1000)) == 1000


def test_the_longest_queries_stay_within_a_limit_on_clauses(index_of):
    many = [f"{a}{b}{c}ies" for a in "bcdfg" for b in "aeiou" for c in "bcdfghjklmn"]
    find = index_of(page("all", " ".join(many)), page("singular", " ".join(word[:-3] + "y" for word in many)))
    assert contents(find(" ".join(many), kind="text"))[0] == "all"
    assert contents(find(" ".join(f'"{word}"' for word in many), kind="text")) == ["all"]


def test_an_update_changes_no_file_in_place(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    new.mkdir()
    files = {path: path.read_bytes() for path in update(old, remove=(), add=[page("a", "apple"), page("b", "apple")])}
    for path in files:
        (new / path.name).hardlink_to(path)
    for turn in range(12):  # enough for segments to be merged
        update(new, remove=["a"], add=[page(f"more {turn}", "pear")])
    assert {path: path.read_bytes() for path in files} == files
    assert contents(rank(EmbeddedEngine(old), "apple", Scope({"a", "b"}), 5)) == ["a", "b"]
    assert contents(rank(EmbeddedEngine(new), "apple", Scope({"a", "b"}), 5)) == ["b"]


@pytest.mark.parametrize("text", ["lagrange multiplier", "lagranges", "multiplier penalty", "multipliers"])
def test_the_words_of_a_closed_file_leave_no_trace_in_the_answer(index_of, text):
    shown = page("notes", "Lagrange multiplier method"), page("sheet", "Penalty method"), page("plan", "Week plan")
    answers = [
        [(match.document.content, match.score) for match in find(text, among=["notes", "sheet", "plan"])]
        for exam in ("Lagrange lagranges multipliers", "Seven other things")
        for find in [index_of(*shown, page("exam", exam))]
    ]
    assert answers[0] and dict(answers[0]) == pytest.approx(dict(answers[1]), abs=1e-4)
