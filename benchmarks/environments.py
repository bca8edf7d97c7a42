"""Gives a peer whose packages clash with the project's a virtual environment of its own."""

import subprocess
import sys
from pathlib import Path

CACHE = Path(__file__).parents[1] / ".benchmark-cache"


def python_with(package: str, version: str, *others: str) -> Path:
    """Return an interpreter that has the packages. The first call installs them."""
    folder = CACHE / f"{package}-{version}"
    python, installed = folder / "bin" / "python", folder / "installed"
    if not installed.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        install = [python, "-m", "pip", "install", "--quiet", f"{package}=={version}", *others]
        subprocess.run(install, check=True, stdout=sys.stderr)
        installed.touch()
    return python
