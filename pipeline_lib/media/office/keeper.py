"""A small process that owns a scratch folder and the programs that work in it, and outlives its parent to clear up.

It prints the folder's path. Each line of its input is JSON: a command, its time limit, and files that it may leave
outside the folder. It runs the command and prints the exit status, or null if the time ran out. Its input ends when the
parent is done or dead, however it died; then it ends the program with all its children, and removes the files. It runs
as a script, on the standard library alone.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path


def main() -> None:
    """Serve the parent until its end of the pipe closes."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # a service manager stops every process at once
    folder = os.path.realpath(tempfile.mkdtemp(prefix="courselens-"))
    if sys.platform != "win32":  # whoever must know that all is over can wait for this lock
        import fcntl

        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
    process, leftovers = None, []
    try:
        _answer(folder)
        for line in sys.stdin:
            command, seconds, leftovers = json.loads(line)
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=os.environ | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), folder),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            threading.Thread(target=_watch, args=(process, seconds), daemon=True).start()
    finally:
        if process and process.poll() is None:
            _end(process)
        for leftover in leftovers:
            with suppress(OSError):
                Path(leftover).unlink()
        shutil.rmtree(folder, ignore_errors=True)


def _answer(value: str | int | None) -> None:
    with suppress(OSError):  # the parent is gone
        os.write(sys.stdout.fileno(), f"{json.dumps(value)}\n".encode())


def _watch(process: subprocess.Popen[bytes], seconds: float) -> None:
    status = None
    with suppress(subprocess.TimeoutExpired):
        status = process.wait(seconds)
    _end(process)
    _answer(status)


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):  # the group is empty already
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


if __name__ == "__main__":
    main()
