"""Text to terms, and what a typed query becomes."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index.analysis import terms, words
from index.query import MOST_TERMS, Statistics, parse


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("E\ufb03cient CLASSI\ufb01er", ["efficient", "classifier"]),
        ("Größe, cafe\u0301 Łódź İstanbul", ["grosse", "cafe", "lodz", "istanbul"]),
        ("regu\u00adlar\0isation", ["regularisation"]),
        ("C, C++ and C#", ["c", "c++", "and", "c#"]),
        ("ＧＰＵ加速", ["gpu", "加", "速"]),
        ("ｶﾞｸ", ["ガ", "ク"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("Bias² of CO₂ in Java™", ["bias", "2", "of", "co2", "in", "java", "tm"]),
        ("𝑥 ∑", ["x", "∑"]),
    ],
)
def test_words_are_folded(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("O(n log n)", "o(nlogn)"),
        ("in 2023/24", "2023/24"),
        ("trade–off", "tradeoff"),
        ("regu-\nlarisation", "regularisation"),
        ("O(n²)", "o(n^2)"),
        ("目 录", "目录"),
        ("pages 1-2", "1-2"),
        ("机器\n学习", "器学"),
    ],
)
def test_compounds_tie_neighbouring_words(text, term):
    assert term in terms(text)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text())
def test_terms_survive_an_engine_that_splits_at_spaces(text):
    assert " ".join(terms(text)).split() == terms(text)
    assert terms(unicodedata.normalize("NFD", text)) == terms(text)


def once_each(asked):
    return Statistics(10, dict.fromkeys(asked, 1))


def test_a_long_query_keeps_its_most_telling_words():
    def statistics(asked):
        return Statistics(
            100, {term: {"rare": 1, "unknown": 0, "the": 1}.get(term, 50 * term[1:].isdigit()) for term in asked}
        )

    query = parse("the unknown " + " ".join(f"w{number}" for number in range(200)) + " rare", statistics)
    kept = {term.text for term in query.terms}
    assert len(kept) == MOST_TERMS and "rare" in kept and not kept & {"the", "unknown"}


def test_only_paired_quotation_marks_make_phrases():
    query = parse('„bias variance“ "lasso path" "odd', once_each)
    assert query.phrases == (("bias", "variance"), ("lasso", "path"))
    assert [term.text for term in query.terms if term.prefix] == ["odd"]


def test_numbers_and_short_known_words_match_only_themselves():
    query = parse("20234 tree", once_each)
    assert [term.typos for term in query.terms] == [0, 0]
