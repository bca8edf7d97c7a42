"""What is made of Whisper's readings, with a scripted model in its place: second tries, spellings, cues, languages."""

import numpy as np
import pytest

from pipeline_lib.media.audio import RATE
from pipeline_lib.records import Cue
from pipeline_lib.text.speech import voice, whisper
from pipeline_lib.text.speech.cues import MOST_CHARACTERS, cues_from
from pipeline_lib.text.speech.decoding import hear
from pipeline_lib.text.speech.glossary import Glossary
from pipeline_lib.text.speech.spelling import respelled
from pipeline_lib.text.speech.whisper import Draft, Word
from tests.speech.sounds import silence, tone

SAID = "Each word of this short sentence takes about the same time and none of them is ever said twice in here."
SLIDE = (
    "Cholesky, Gramian, kurtosis, Householder, eigenvalue, heteroskedasticity. The Poisson model, www.uni-xyz.de/foobar"
)


def spread(text, seconds, confidence=1.0):
    step = seconds / len(text.split())
    return tuple(Word(f" {word}", n * step, (n + 1) * step, confidence) for n, word in enumerate(text.split()))


class Scripted:
    """Reads by the given rule, and knows each window's language in advance."""

    batch = 4

    def __init__(self, tokens, rule, languages=({"en": 1.0},) * 9):
        self.tokens, self._rule, self._languages = tokens, rule, iter(languages)

    def encode(self, samples):
        return next(self._languages)

    def languages(self, encoding):
        return encoding

    def write(self, encodings, seconds, language, prompts, beam):
        return [self._rule(length, bool(prompt), language) for length, prompt in zip(seconds, prompts, strict=True)]


@pytest.fixture
def tokens(model):
    return whisper.load(model(), 1).tokens


@pytest.fixture
def windows(monkeypatch):
    """The windows of a sound in which every tone counts as a voice."""
    monkeypatch.setattr(voice, "get_vad_model", lambda: lambda sound: sound.reshape(-1, voice.FRAME).any(axis=1))
    return lambda *parts: voice.windows([np.concatenate(parts).astype(np.float32)])


def test_windows_end_in_pauses_and_lose_no_voice(windows):
    found = list(windows(*[tone(6), silence(0.3)] * 11))
    assert [window.times[0] for window in found] == pytest.approx([0, 25.05, 50.25], abs=0.1)
    assert sum(window.voiced.sum() for window in found) * voice.FRAME / RATE == pytest.approx(66, abs=0.5)


@pytest.mark.parametrize(
    "failure",
    [
        Draft(spread("again and " * 40, 12), -0.1, 0),
        Draft(spread("Each word of this.", 2), -0.1, 0),
        Draft(spread(SAID.upper(), 12), -1.5, 0),
        Draft((), -0.1, 0),
    ],
    ids=["loops", "stops early", "unlikely", "empty"],
)
def test_a_failed_reading_is_redone_without_hints(tokens, windows, failure):
    scripted = Scripted(tokens, lambda seconds, hinted, _: failure if hinted else Draft(spread(SAID, seconds), -0.1, 0))
    assert "".join(word.text for word in hear(scripted, windows(tone(12)), [Cue(0, 9, SLIDE)])).strip() == SAID


def test_a_reading_that_recites_its_hints_is_not_believed(tokens, windows):
    hints = [Cue(0, 9, SLIDE)]
    recital = Draft(spread(", ".join(Glossary(hints, tokens).terms(0, 9, "en")), 4), -0.1, 0)
    scripted = Scripted(tokens, lambda _, hinted, __: recital if hinted else Draft(spread("Thank you.", 4), -0.8, 0.9))
    assert list(hear(scripted, windows(tone(4)), hints)) == []


def test_a_window_that_is_never_read_to_its_end_is_read_in_parts(tokens, windows):
    scripted = Scripted(tokens, lambda seconds, *_: Draft(spread(SAID, min(seconds, 12)), -0.1, 0))
    cues = list(cues_from(hear(scripted, windows(tone(9), silence(20), tone(11)), [])))
    assert " ".join(cue.text for cue in cues) == f"{SAID} {SAID}"
    assert (cues[0].start, cues[-1].end) == pytest.approx((0, 40), abs=0.2)
    assert all(cue.end < 9.2 or cue.start > 28.9 for cue in cues)


def test_the_language_changes_only_where_a_window_is_sure_of_it(tokens, windows):
    odds = [{"en": english, "de": 1 - english} for english in (0.6, 0.1, 0, 0.6, 0.3, 0.95, 0.4)]
    scripted = Scripted(tokens, lambda seconds, _, language: Draft(spread(f"{language} {SAID}", seconds), 0, 0), odds)
    heard = hear(scripted, windows(*[tone(26), silence(1)] * 7), [])
    assert [word.text for word in heard if word.text in (" de", " en")] == [" de"] * 5 + [" en"] * 2


def test_the_rare_terms_of_the_slide_on_show_come_first(tokens):
    glossary = Glossary([Cue(0, 60, SLIDE), Cue(900, 960, "The ribosome 核糖体")], tokens)
    terms = [term.lower() for term in glossary.terms(910, 940, "en")]
    assert terms[0] == "ribosome"
    assert "cholesky" in terms
    assert not {"the", "model", "foobar", "核糖体"} & set(terms)
    assert "核糖体" in glossary.terms(910, 940, "zh")


@pytest.mark.parametrize(
    ("heard", "confidence", "written"),
    [
        ("by Kolesky, then", 0.3, "by Cholesky, then"),
        ("is hetero scedasticity.", 0.3, "is heteroskedasticity."),
        ("by Kolesky, then", 0.99, "by Kolesky, then"),
        ("two eigenvalues of a household", 0.3, "two eigenvalues of a household"),
        ("a person", 0.3, "a person"),
    ],
)
def test_only_a_doubtful_word_that_sounds_like_a_term_is_respelled(tokens, heard, confidence, written):
    glossary = Glossary([Cue(0, 60, SLIDE)], tokens)
    words = respelled(spread(heard, 2, confidence), glossary.terms(0, 9, "en"), glossary)
    assert "".join(word.text for word in words).strip() == written


def test_a_long_sentence_is_parted_at_its_comma():
    text = "We take the matrix from the last lecture, and we factor it into two triangles as we did before. Why?"
    cues = list(cues_from(spread(text, 6)))
    assert [cue.text[-4:] for cue in cues] == ["ure,", "ore.", "Why?"]
    assert all(len(cue.text) <= MOST_CHARACTERS for cue in cues)
