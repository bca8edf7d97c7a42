"""The pool: whatever a task does to its worker, the other tasks finish and nothing is left behind."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import psutil

from courselens.progress import Progress
from courselens.settings import load_settings
from courselens.workers.agenda import LAST_TASKS, Agenda, Turn
from courselens.workers.link import Failed, Pause
from courselens.workers.pool import run_tasks
from tests.application.faults import Act, Twofold
from tests.application.watching import all_ended, wait_until


def outcomes(*names, watcher=None, **settings):
    ended = dict(run_tasks([Act(name) for name in names], replace(load_settings(), **settings), watcher))
    return [ended[index] for index in range(len(names))]


def test_a_crash_fails_one_task_and_says_whether_to_try_again():
    others = set(psutil.Process().children())  # such as the servers of other tests in this process
    crashed, first, killed, bad, no_tool, bug, last = outcomes(
        "segfault", "fine", "killed", "bad", "no tool", "bug", "fine", workers=1
    )
    assert (first, last) == ("fine", "fine")
    assert "crashed" in crashed.error and crashed.lasting
    assert "killed" in killed.error and not killed.lasting
    assert (bad, no_tool) == (Failed("bad", lasting=True), Failed("no tool", lasting=False, blameless=True))
    assert "KeyError" in bug.error and not bug.lasting
    assert set(psutil.Process().children()) <= others


def test_a_hang_is_stopped_but_slow_progress_is_not():
    seen = []
    hung, slow = outcomes("hang", "slow", workers=2, stall_seconds=2, watcher=seen.append)
    assert "no progress" in hung.error and slow == "slow"
    assert all_ended(map(int, Path("hanging").read_text().split()[:2]))
    shares = [progress.share for progress in seen]
    assert shares == sorted(shares) and shares[-1] == 1 and len(set(shares)) > 5


def test_tasks_with_one_claim_never_run_together():
    assert outcomes("alone", "alone", "alone", workers=3) == ["alone"] * 3


def test_a_hung_worker_and_its_child_and_its_files_do_not_outlive_a_killed_parent():
    script = (
        f"import sys; sys.path[:] = {sys.path!r}\n"
        "from courselens.settings import load_settings\n"
        "from courselens.workers.pool import run_tasks\n"
        "from tests.application.faults import Act\n"
        "list(run_tasks([Act('hang')], load_settings(), None))"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        assert wait_until(Path("hanging").exists)
        parent.kill()
    worker, child, scratch = Path("hanging").read_text().split(maxsplit=2)
    assert all_ended([int(worker), int(child)])
    assert wait_until(lambda: not Path(scratch).exists())


def test_the_last_tasks_are_finished_by_their_real_length_and_the_others_in_order():
    sizes = [0, 0, *range(2 * LAST_TASKS)]
    agenda, last = Agenda(sizes, 2, ()), range(2, len(sizes))
    assert [agenda.take(), agenda.take()] == [Turn(0), Turn(1)]
    for task in reversed(last):
        assert agenda.take() == Turn(task, pausing=True)
        agenda.pause(task, Pause(str(task), seconds=100 - task))
    assert list(iter(agenda.take, None)) == [Turn(task, memo=str(task)) for task in last] and not agenda


def test_a_task_that_waits_for_another_runs_up_to_its_pause_meanwhile():
    waiting, ended = {0}, []
    for index, outcome in run_tasks([Twofold("video"), Twofold("deck")], load_settings(workers=2), None, None, waiting):
        ended.append((index, outcome))
        waiting.clear()
    assert ended == [(1, "at one go"), (0, "half of video")]


def test_time_left_follows_the_share_of_work_and_not_of_files():
    assert Progress(files_done=9, files=10, share=0.25, elapsed=60).seconds_left == 180
    assert Progress(files_done=0, files=10, share=0, elapsed=60).seconds_left is None
