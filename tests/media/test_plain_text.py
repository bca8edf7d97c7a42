"""Bytes become the text that was saved, or are refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.media.plain_text import UNICODE, WESTERN, WINDOWS, decoded

WESTERN_LETTERS = "aeiouklmnst äöüßéèñçåøÀÉ’“”–€£½,;\n"


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.text(WESTERN_LETTERS + "机器学习дисперсия👩", max_size=40),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from([UNICODE, WESTERN, WINDOWS]),
)
def test_unicode_is_never_taken_for_anything_else(text, encoding, allowed):
    assert decoded(f"name {text}".encode(encoding), allowed) == f"name {text}"


@pytest.mark.parametrize("word", ["Größen", "élève", "Peña", "Åsa", "Øst", "£5", "½", "L’Hôpital", "É"])
def test_one_western_word_is_read_as_windows_saved_it_or_refused_where_no_guess_is_safe(word):
    text = f"learner,course\r\n007,{word}\r\n"
    assert decoded(text.encode("cp1252"), WESTERN) == text
    with pytest.raises(ValueError, match="save the file as UTF-8"):
        decoded(text.encode("cp1252"), UNICODE)


def test_an_accent_at_the_end_of_a_long_file_counts():
    text = "007,Physics\n" * 30_000 + "008,Ökonomie\n"
    assert decoded(text.encode("cp1252"), WESTERN) == decoded(text.encode(), WESTERN) == text
