"""Running a command in a fork of a process that has the libraries loaded, and killing it at a chosen moment."""

import itertools
import os
import pickle
import signal
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

from courselens.cli import main
from courselens.jobs import joining, work
from tests.application.making import run_here

_CHANGES = frozenset({"os.rename", "os.remove", "os.link", "os.rmdir"})
_ANSWER = Path("answer.pickle")


def forked(function, *arguments, meanwhile=None):
    """Return what a function returns in a child, or None if that is killed. `meanwhile` is given the child."""
    _ANSWER.unlink(missing_ok=True)
    sys.stdout.flush()
    if (child := os.fork()) == 0:
        try:
            answer = function(*arguments)
        except BaseException:
            answer = AssertionError(traceback.format_exc())
        _ANSWER.write_bytes(pickle.dumps(answer))
        os._exit(0)
    if meanwhile:
        meanwhile(psutil.Process(child))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGKILL:
        return None
    if isinstance(answer := pickle.loads(_ANSWER.read_bytes()), AssertionError):
        raise answer
    return answer


def command(arguments, *, workers=False):
    """Run a command line and return its exit status. Without `workers`, their tasks run in this process."""
    if not workers:
        work.run_tasks = joining.run_tasks = run_here
    sys.argv[1:] = arguments
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    try:
        main()
    except SystemExit as end:
        return end.code
    return 0


def counted(arguments, fatal=None):
    """Run a command line and count its changes to files. It is killed just before the change numbered `fatal`."""
    changes = itertools.count()

    def audit(event, details):
        change = event in _CHANGES or (event == "open" and details[2] & os.O_EXCL)
        if change and next(changes) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(audit)
    assert command(arguments) == 0
    return next(changes)


def kill_after(seconds, victims, process):
    """Kill the ``job``, its ``workers`` or ``all`` of them, and wait for those that the job's death ends."""
    time.sleep(seconds)
    family = process.children(recursive=True)
    for each in {"job": [process], "workers": family, "all": [process, *family]}[victims]:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    return family
