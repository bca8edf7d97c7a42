"""A decoder that crashes, hangs or runs out of memory in the middle of an ingest."""

import pytest

from courselens import ingest, search, verify
from courselens.settings import load_settings
from tests.application.faults import Decoding
from tests.application.making import captions, counts


def texts():
    return {hit.source: hit.text for hit in search("walrus")}


@pytest.mark.parametrize(
    ("fault", "cause", "kept"),
    [
        ("segfault", "its reader crashed: Segmentation fault", False),
        ("hang", "its reader made no progress", False),
        ("killed", "perhaps for want of memory", True),
        ("starved", "not enough memory", True),
    ],
)
def test_that_file_fails_with_the_cause_and_can_be_read_later(source, monkeypatch, temporary, fault, cause, kept):
    """Where the machine is at fault, the file's earlier version can still be found."""
    name = captions(source / f"{fault}.vtt", "old walrus").name
    captions(source / "other.vtt", "another walrus")
    ingest(source)
    captions(source / name, "new walrus")
    with monkeypatch.context() as patch:
        patch.setattr("courselens.jobs.work.Extract", Decoding)
        (failure,) = ingest(source, settings=load_settings(stall_seconds=1 if fault == "hang" else None)).failed
    assert failure.source == name and cause in failure.error and not any(temporary.iterdir())
    assert texts() == {"other.vtt": "another walrus"} | ({name: "old walrus"} if kept else {})
    assert verify().problems == ()
    report = ingest(source, retry_failed=fault == "segfault")
    assert (report.failed, sum(counts(report)[:2]), texts()[name]) == ((), 1, "new walrus")
