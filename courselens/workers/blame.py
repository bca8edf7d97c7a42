"""What a task's error means: a bad file, a passing want of the machine, or an outage that every task would meet."""

import errno
import os
import re
from collections.abc import Iterator

from courselens.errors import CourselensError, DamageError
from courselens.workers.link import Failed, Outage
from pipeline_lib.errors import MediaError, ToolError

_NO_MEMORY = "there is not enough memory to read it; with fewer workers each has more"
_WHERE = "Temporary files go where TMPDIR says"
_NO_ROOM = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EFBIG})
_PASSING = frozenset({errno.EIO, errno.ESTALE, errno.EMFILE, errno.ENFILE, errno.ETIMEDOUT})
# onnxruntime, OpenCV and the dynamic loader have no type of error for it.
_OUT_OF_MEMORY = re.compile("bad_alloc|Failed to allocate|Insufficient memory|failed to map segment")


def blame(error: BaseException) -> Failed | Outage:
    """A reader takes many errors for damage to its file. One that the machine caused must not be held against that."""
    if isinstance(error, CourselensError) and not isinstance(error, DamageError):
        return Outage(error)
    for cause in _causes(error):
        number = cause.errno if isinstance(cause, OSError) else None
        if isinstance(cause, MemoryError) or number == errno.ENOMEM or _OUT_OF_MEMORY.search(str(cause)):
            return Failed(_NO_MEMORY, lasting=False, blameless=True)
        if number in _NO_ROOM:
            return Failed(f"cannot write: {os.strerror(number)}. {_WHERE}", lasting=False, blameless=True)
        if number in _PASSING:
            return Failed(f"it cannot be read now: {os.strerror(number)}", lasting=False, blameless=True)
    if isinstance(error, ToolError | DamageError):
        return Failed(str(error), lasting=False, blameless=True)
    if isinstance(error, MediaError):
        return Failed(str(error), lasting=True)
    if isinstance(error, OSError):
        return Failed(error.strerror or str(error), lasting=False)
    return Failed(f"unexpected {type(error).__name__}: {error}", lasting=False)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__
