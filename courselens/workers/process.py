"""Starting and stopping one worker.

It is a fresh interpreter that runs a module of ours. Unlike `multiprocessing`'s spawn, that never imports the caller's
script, which therefore needs no ``if __name__ == "__main__"``.
"""

import os
import signal
import subprocess
import sys
from multiprocessing.connection import Pipe

from courselens.workers.link import SIGNALLED, Failed

_FAULTS = frozenset({signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL})
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
_STANDARD_ERROR = 2
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}
"""Has glibc keep a page's arrays for the next page. Fetching them from the kernel again is a third of coding a page."""


class WorkerProcess:
    """A running worker, and the connection to it."""

    def __init__(self, threads: int) -> None:
        self.connection, theirs = Pipe()
        variables = {"PYTHONPATH": os.pathsep.join(sys.path), **dict.fromkeys(_THREAD_VARIABLES, str(threads))}
        with theirs:
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", "-m", "courselens.workers", str(theirs.fileno()), str(threads)],
                stdin=subprocess.PIPE,
                stdout=_STANDARD_ERROR,  # what a native library prints must not spoil the results
                pass_fds=[theirs.fileno()],
                env=_ALLOCATOR | dict(os.environ) | variables,
                start_new_session=True,  # Ctrl-C reaches the pool alone
            )

    def stop(self) -> None:
        """End the worker at once, with all that it has started."""
        if self._keeper.returncode is None:
            self._keeper.communicate()
        self.connection.close()

    def cause_of_death(self) -> Failed:
        """Say why a worker whose connection broke has ended."""
        self.stop()
        number = self._keeper.returncode - SIGNALLED
        if number == signal.SIGKILL or self._keeper.returncode < 0:
            return Failed("its worker was killed, perhaps for want of memory", lasting=False)
        if number in signal.valid_signals():
            return Failed(f"its reader crashed: {signal.strsignal(number)}", lasting=number in _FAULTS)
        return Failed(f"its worker ended with status {self._keeper.returncode}", lasting=False)
