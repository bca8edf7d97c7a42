"""Finds LibreOffice and runs it headless, with a throwaway profile that shuts out macros and links."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pipeline_lib.errors import MediaError, ToolError
from pipeline_lib.media.limits import MEBIBYTE
from pipeline_lib.media.office import keeper
from pipeline_lib.media.office.formats import Format

CONVERSION_SECONDS = 300.0
"""A deck of a hundred slides takes well under a minute."""
SECONDS_PER_MEBIBYTE = 2.0
"""Added for large files, whose pictures take time to compress."""
SPARE_BYTES = 32 * MEBIBYTE
"""With less than this and the file's size left after a conversion, LibreOffice's own files may not have fitted."""

_NOT_INSTALLED = (
    "LibreOffice is needed to read this file, and was not found. Install it with "
    "'sudo apt install libreoffice-impress libreoffice-writer libreoffice-math' on Debian or Ubuntu, "
    "'brew install --cask libreoffice' on macOS, or 'winget install TheDocumentFoundation.LibreOffice' on Windows"
)
# Paths below /org.openoffice. in LibreOffice's configuration. A version ignores the settings that it does not know.
_SETTINGS = {
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "MacroSecurityLevel": "3",
        "BlockUntrustedRefererLinks": "true",
    },
    # An embedded document shows as its saved picture, and is not opened, for it may have links of its own.
    "Office.Common/Filter/Microsoft/Import": dict.fromkeys(
        ("MathTypeToMath", "WinWordToWriter", "ExcelToCalc", "PowerPointToImpress"), "false"
    ),
    "Office.Common/Font/Substitution": {"Replacement": "true"},
    "Office.Common/Filter/PDF/Export": {
        "ExportHiddenSlides": "true",  # so that a page's number is its slide's
        "ExportNotes": "false",
        "ExportNotesPages": "false",
        "ExportFormFields": "false",
        "IsSkipEmptyPages": "false",
        "ReduceImageResolution": "false",
        "UseLosslessCompression": "true",
    },
}
# Office fonts for which Linux picks a much wider one, which breaks words and pushes text off the slide. They are set
# in a font of about their width that has a free twin.
_STAND_INS = {
    **dict.fromkeys(("Calibri Light", "Aptos", "Aptos Display", "Corbel", "Gill Sans MT"), "Calibri"),
    **dict.fromkeys(("Segoe UI", "Segoe UI Light", "Segoe UI Semibold", "Segoe UI Semilight", "Tahoma"), "Arial"),
}


def find_libreoffice() -> str:
    """Return the program's path. Raises `ToolError`, with the way to install it, if there is none."""
    mac = "Applications/LibreOffice.app/Contents/MacOS/soffice"
    windows = (os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)"))
    places = ["soffice", "libreoffice", f"/{mac}", os.path.expanduser(f"~/{mac}")]  # noqa: PTH111 (never raises)
    places += (str(Path(folder, "LibreOffice", "program", "soffice.com")) for folder in windows if folder)
    for place in places:
        if program := shutil.which(place):
            return program
    raise ToolError(_NOT_INSTALLED)


@dataclass(frozen=True, slots=True)
class LibreOffice:
    """LibreOffice at work in a scratch `folder`, under the process of `keeper`."""

    program: str
    folder: Path
    orders: IO[str]
    answers: IO[str]

    def convert(self, source: Path, kind: Format, suffix: str) -> Path:
        """Convert a file in `folder` to the format that `suffix` names, and return the result's path."""
        seconds = CONVERSION_SECONDS + SECONDS_PER_MEBIBYTE * source.stat().st_size / MEBIBYTE
        profile = (self.folder / "profile").as_uri()
        command = [
            *(self.program, f"-env:UserInstallation={profile}", "--headless", "--norestore"),
            *(f"--infilter={kind.value}", "--convert-to", suffix, "--outdir", str(self.folder), str(source)),
        ]
        print(json.dumps([command, seconds, _sockets(profile)]), file=self.orders, flush=True)
        status = _answer(self.answers)
        # Short of room it leaves out pictures, or the whole result, and still reports success.
        if shutil.disk_usage(self.folder).free < SPARE_BYTES + source.stat().st_size:
            raise ToolError("the temporary folder has too little room to convert it; TMPDIR names another")
        result = source.with_suffix(f".{suffix}")
        if status is None:
            raise ToolError(f"LibreOffice did not finish within {seconds:.0f} seconds")
        if status != 0:
            raise ToolError(f"LibreOffice failed with exit status {status}")
        if not result.exists():
            raise MediaError("LibreOffice cannot open the file: it is damaged, or Impress or Writer is not installed")
        return result


@contextmanager
def start_libreoffice() -> Iterator[LibreOffice]:
    """Prepare a private LibreOffice. Its processes and files go when the block ends, or when this process dies."""
    program = find_libreoffice()
    script = [sys.executable, "-I", "-S", keeper.__file__]
    with subprocess.Popen(
        script, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        assert process.stdin and process.stdout
        folder = Path(_answer(process.stdout))
        _write_profile(folder / "profile" / "user")
        yield LibreOffice(program, folder, process.stdin, process.stdout)


def _sockets(profile: str) -> list[str]:
    """Return where LibreOffice may put the socket of a profile, which it leaves behind when it is killed."""
    if sys.platform == "win32":
        return []
    digest = hashlib.md5(profile.encode("utf-16-le"), usedforsecurity=False).digest()
    name = f"OSL_PIPE_{os.getuid()}_SingleOfficeIPC_" + "".join(f"{byte:x}" for byte in digest)
    return [f"/tmp/{name}", f"/var/tmp/{name}"]


def _answer(answers: IO[str]) -> Any:
    if line := answers.readline():
        return json.loads(line)
    raise ToolError("LibreOffice could not be started, or was stopped")


def _write_profile(folder: Path) -> None:
    items = {path: _properties(values) for path, values in _SETTINGS.items()}
    fonts = _STAND_INS if sys.platform == "linux" else {}
    pairs = ({"ReplaceFont": font, "SubstituteFont": other, "Always": "true"} for font, other in fonts.items())
    items["Office.Common/Font/Substitution/FontPairs"] = "".join(
        f'<node oor:name="_{index}" oor:op="replace">{_properties(pair)}</node>' for index, pair in enumerate(pairs)
    )
    body = "".join(f'<item oor:path="/org.openoffice.{path}">{content}</item>' for path, content in items.items())
    folder.mkdir(parents=True)
    registry = f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{body}</oor:items>'
    (folder / "registrymodifications.xcu").write_text(registry, encoding="utf-8")


def _properties(values: dict[str, str]) -> str:
    return "".join(f'<prop oor:name="{name}"><value>{value}</value></prop>' for name, value in values.items())
