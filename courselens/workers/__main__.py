"""A worker and its keeper. The pool starts the keeper, which forks the worker and waits for its own input to close.

That happens when the pool closes it, and also when the pool's process dies in any way. The keeper then kills the worker
with all that it has started, and removes its temporary folder. A thread in the worker could not be relied on for this,
since a reader that hangs may hold the interpreter's lock.
"""

import gc
import os
import shutil
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

from courselens.scratch import holding
from courselens.workers.blame import blame
from courselens.workers.link import SIGNALLED, Advanced, Link, Postponed

YOUNG_OBJECTS = 50_000
"""Between two collections of garbage. At Python's 700, loading the libraries spends a tenth of its time on them."""
FIRST_TO_GO = "800"
"""Of 1,000. When Linux runs out of memory it ends a worker, which costs one file, and not the job or a server."""


def _work(connection: Connection, threads: int) -> NoReturn:
    gc.set_threshold(YOUNG_OBJECTS)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text(FIRST_TO_GO)
    with suppress(EOFError, ConnectionError):
        while True:
            try:
                task, pausing, memo = connection.recv()
                connection.send(Advanced())
                outcome = task(Link(connection, threads, pausing, memo))
            except Postponed:
                continue
            except Exception as error:
                outcome = blame(error)
            connection.send(outcome)
    os._exit(0)


def _keep(descriptor: int, threads: int, scratch: Path) -> NoReturn:
    if (worker := os.fork()) == 0:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
        os.set_inheritable(descriptor, False)
        del os.environ["PYTHONPATH"]  # it has done its work here, and would mislead the Python inside LibreOffice
        os.environ["TMPDIR"] = str(scratch)
        _work(Connection(descriptor), threads)
    with suppress(OSError):  # both sides set the group, so it is there whichever runs first
        os.setpgid(worker, worker)
    os.close(descriptor)
    # A service manager signals every process at once. The pool's death then ends this one, after it has tidied up.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.stdin.buffer.read()
    with suppress(ProcessLookupError, PermissionError):  # how Linux and macOS say that it has ended already
        os.killpg(worker, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    for folder in scratch.glob("*/"):  # LibreOffice has a keeper of its own, which holds its folder until it has done
        with suppress(OSError), holding(folder):
            pass
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(status if status >= 0 else SIGNALLED - status)


if __name__ == "__main__":
    _keep(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
