"""Starting and stopping one worker.

It is a fresh interpreter that runs a module of ours. Unlike `multiprocessing`'s spawn, that never imports the caller's
script, which therefore needs no ``if __name__ == "__main__"``.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Collection
from contextlib import ExitStack
from multiprocessing.connection import Pipe

from courselens.errors import CourselensError
from courselens.scratch import scratch_folder
from courselens.workers.link import SIGNALLED, Failed

_FAULTS = frozenset({signal.SIGSEGV, signal.SIGFPE, signal.SIGILL})
_KILLED = "its worker was killed, perhaps for want of memory; with fewer workers each has more"
_STANDARD_ERROR = 2
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}
"""Has glibc keep a page's arrays for the next page. Fetching them from the kernel again is a third of coding a page."""
_NO_SPINNING = {
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_THREAD_POOL_ACTIVE_WAIT_WORKER": "0",
    "OPENCV_THREAD_POOL_ACTIVE_WAIT_MAIN": "0",
}
"""Between the small calls that a page makes, these libraries' threads would burn a fifth more CPU time in waiting."""


class WorkerProcess:
    """A running worker, and the connection to it."""

    def __init__(self, threads: int) -> None:
        variables = {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": str(threads)}
        self.connection, theirs = Pipe()
        with theirs, ExitStack() as belongings:
            try:
                scratch = belongings.enter_context(scratch_folder())
                self._keeper = subprocess.Popen(
                    [sys.executable, "-P", "-m", "courselens.workers", str(theirs.fileno()), str(threads), scratch],
                    stdin=subprocess.PIPE,
                    stdout=_STANDARD_ERROR,  # what a native library prints must not spoil the results
                    pass_fds=[theirs.fileno()],
                    env=_ALLOCATOR | dict(os.environ) | _NO_SPINNING | variables,
                    start_new_session=True,  # Ctrl-C reaches the pool alone
                )
            except OSError as error:
                raise CourselensError(f"cannot start a worker with a temporary folder: {error}") from error
            self._belongings = belongings.pop_all()

    def dismiss(self) -> None:
        """Have the keeper end the worker, with all that it has started, and do not wait for that."""
        if self._keeper.stdin:
            self._keeper.stdin.close()

    def stop(self) -> None:
        """End the worker, and wait until nothing of it is left."""
        self.dismiss()
        self._keeper.wait()
        self.connection.close()
        self._belongings.close()

    def cause_of_death(self) -> Failed:
        """Say why a worker whose connection broke has ended."""
        self.stop()
        number = self._keeper.returncode - SIGNALLED
        if number == signal.SIGKILL or self._keeper.returncode < 0:
            return Failed(_KILLED, lasting=False, blameless=True)
        if number in signal.valid_signals():
            return Failed(f"its reader crashed: {signal.strsignal(number)}", lasting=number in _FAULTS)
        return Failed(f"its worker ended with status {self._keeper.returncode}", lasting=False)


def stop_all(workers: Collection[WorkerProcess]) -> None:
    """Stop workers side by side, since each takes a moment to give its memory back."""
    for worker in workers:
        worker.dismiss()
    for worker in workers:
        worker.stop()
