"""Any history of changes, ingests, reindexes, rollbacks, erasures and prunes leaves what a simple model predicts."""

import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from courselens import erase, ingest, prune, reindex, rollback, status, verify
from courselens.jobs import reindex as reindexing
from courselens.settings import Settings
from pipeline_lib import versions
from tests.application.making import captions, found

PATHS = st.sampled_from([f"{course}/{name}.vtt" for course in "ab" for name in "xyz"])
WORDS = ("walrus", "badger", "pelican", "kingfisher")


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        folder, versions.CUES = Path(tempfile.mkdtemp(dir=Path.cwd())), "0"
        self.source, self.settings = (
            folder / "source",
            Settings(library=str(folder / "library"), cache=folder / "cache", embedder="none"),
        )
        self.files, self.shown, self.past = {}, {}, set()
        self.erased, self.barred = set(), []
        self.put("a/x.vtt", WORDS[0])
        self.ingest()

    @rule(path=PATHS, word=st.sampled_from(WORDS))
    def put(self, path, word):
        captions(self.source / path, word)
        self.files[path] = word

    @precondition(lambda self: self.files)
    @rule(data=st.data(), to=st.none() | PATHS)
    def move_or_delete(self, data, to):
        path = data.draw(st.sampled_from(sorted(self.files)))
        (self.source / path).unlink()
        word = self.files.pop(path)
        if to:
            self.put(to, word)

    @rule()
    def ingest(self):
        assert ingest(self.source, allow_removal=True, settings=self.settings).failed == ()
        for path, word in self.files.items():
            if self.shown.get(path) != word and any(word == bar and path[0] not in free for bar, free in self.barred):
                self.erased.add(path)
        self.shown = {path: word for path, word in self.files.items() if path not in self.erased}
        self.past |= self.shown.items()

    @rule(upgrade=st.booleans(), finished=st.booleans())
    def reindex(self, upgrade, finished):
        self.ingest()
        versions.CUES = str(int(versions.CUES) + upgrade)
        if finished:
            assert reindex(settings=self.settings).live and not status(settings=self.settings).outdated
        else:
            reindexing.work(reindexing.begin(settings=self.settings)[1][:1], settings=self.settings)

    @rule(data=st.data())
    def rollback(self, data):
        kept = [each.number for each in status(settings=self.settings).generations if each.state != "draft"]
        rollback(to=data.draw(st.sampled_from(kept)), settings=self.settings)

    @precondition(lambda self: self.shown)
    @rule(data=st.data())
    def erase(self, data):
        path = data.draw(st.sampled_from(sorted(self.shown)))
        erase(path, settings=self.settings)
        taken = {each for each, word in self.shown.items() if word == self.shown[path] and each[0] == path[0]}
        self.erased |= taken
        self.shown = {each: word for each, word in self.shown.items() if each not in taken}
        for word in {word for each, word in self.past if each in taken}:
            self.barred.append((word, {each[0] for each, other in self.shown.items() if other == word}))

    @rule(days=st.sampled_from([0, 1]))
    def prune(self, days):
        prune(keep_days=days, grace_hours=0, settings=self.settings)

    @invariant()
    def hits_are_as_predicted(self):
        for word in WORDS:
            assert found(word, settings=self.settings) == sorted(p for p, each in self.shown.items() if each == word)

    def teardown(self):
        assert verify(settings=self.settings).problems == ()


def test_any_history(monkeypatch, no_workers):
    monkeypatch.setattr(versions, "CUES", "0")
    quick = settings(derandomize=True, max_examples=6, stateful_step_count=20, deadline=None)
    run_state_machine_as_test(History, settings=quick)
