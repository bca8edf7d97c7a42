"""Temporary folders that a later run deletes if their process is killed. They can hold gigabytes, and course text.

A process holds a lock on its folder, which the system lifts however the process ends.
"""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = "courselens-scratch-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Lend a private folder in `parent`, or in the system's temporary folder. Abandoned ones there are deleted."""
    parent = parent or Path(tempfile.gettempdir())
    for other in parent.glob(f"{PREFIX}*"):
        with suppress(OSError), holding(other, wait=False):  # it is in use, or is another user's
            shutil.rmtree(other)
    while True:
        folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
        with holding(folder) as there:
            if not there:  # another process took it for abandoned in the moment before it was held
                continue
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
            return


@contextmanager
def holding(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Be the one process that holds a folder, and tell whether it is still there."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except FileNotFoundError:
        yield False
        return
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield folder.exists()
    finally:
        os.close(descriptor)
