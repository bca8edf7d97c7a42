"""Tasks that go wrong in a worker. They have a module of their own so that the worker can import them."""

import ctypes
import os
import resource
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from courselens.jobs.extract import Extract
from courselens.services.outage import ServiceError
from courselens.sources.source import SourceFile
from pipeline_lib.errors import MediaError, ToolError


@dataclass(frozen=True)
class Act:
    name: str
    file = SourceFile("act.pdf", 0, "")

    def __call__(self, link):
        if self.name == "segfault":
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            ctypes.string_at(0)
        if self.name == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.name == "hang":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
            Path("hanging.draft").write_text(f"{os.getpid()} {child.pid} {os.environ['TMPDIR']}")
            Path("hanging.draft").rename("hanging")
            ctypes.PyDLL(None).sleep(100)  # keeps the interpreter's lock
        if self.name == "slow":
            for step in range(12):
                time.sleep(0.25)
                link.advance(step / 12)
        if self.name == "alone":
            link.claim("the same")
            Path("held").touch(exist_ok=False)
            time.sleep(0.3)
            Path("held").unlink()
        if error := {"bad": MediaError, "no tool": ToolError, "bug": KeyError}.get(self.name):
            raise error(self.name)
        return self.name


class Toolless(Extract):
    """A task on a machine that lacks a program."""

    def source(self):
        raise ToolError("install the program")


class CutOff(Extract):
    """A task whose source goes down when it comes to a certain file."""

    def source(self):
        if self.file.path.startswith("late"):
            raise ServiceError("the bucket's server does not answer")
        return super().source()


class Overwritten(Extract):
    """A task whose file is replaced between its hashing and its reading."""

    def source(self):
        from pipeline_lib.media import captions

        read_cues = captions.read_cues

        def replace_and_read(path):
            path.write_bytes(path.read_bytes().replace(b"walrus", b"badger"))
            return read_cues(path)

        captions.read_cues = replace_and_read
        return super().source()


class Decoding(Extract):
    """A task whose decoder goes wrong on a file that is named after the fault."""

    def __call__(self, link):
        fault = Path(self.file.path).stem
        if fault == "starved":  # a reader takes this for damage to its file
            limits = resource.getrlimit(resource.RLIMIT_DATA)
            resource.setrlimit(resource.RLIMIT_DATA, (1, limits[1]))
            try:
                bytearray(1 << 30)
            except MemoryError as error:
                resource.setrlimit(resource.RLIMIT_DATA, limits)
                raise MediaError("the file is damaged") from error
        Act(fault)(link)
        return super().__call__(link)


@dataclass(frozen=True)
class Twofold:
    """A task that pauses halfway."""

    name: str
    file = SourceFile("twofold.pdf", 0, "")

    def __call__(self, link):
        link.pause(f"half of {self.name}", 1.0)
        return link.memo or "at one go"
