"""The path patterns of a ``course.toml``, which are git's, and how names are compared."""

import unicodedata
from collections.abc import Callable, Iterable


def comparable(text: str) -> str:
    """Remove the differences of case and of Unicode form, which file systems do not agree on."""
    return unicodedata.normalize("NFC", text).casefold()


def matcher(key: str, value: object) -> Callable[[str], bool] | None:
    """Return the test for a `comparable` path, or None if there are no patterns. Raises `ValueError`."""
    patterns = [value] if isinstance(value, str) and "," not in value else value  # "a/, b/" would match nothing
    if not isinstance(patterns, list) or not all(isinstance(pattern, str) for pattern in patterns):
        raise ValueError(f'{key} must be a list of patterns, such as ["exams/", "*-solutions.pdf"]')
    if not patterns:
        return None
    from pathspec import GitIgnoreSpec  # slow to import, and many courses exclude nothing

    return GitIgnoreSpec.from_lines(line for pattern in patterns for line in _gitignore_lines(pattern)).match_file


def _gitignore_lines(pattern: str) -> Iterable[str]:
    """Spell a pattern so that no likely way of writing it excludes nothing in silence."""
    if "\\" in pattern or not pattern.isprintable() or ".." in pattern.split("/"):
        raise ValueError(f"the pattern {pattern!r} must be a path below the course, with / between folders")
    line = comparable(pattern.strip())
    line = line[1:] if line.startswith("./") else line
    line = f"\\{line}" if line.startswith("#") else line
    # Brackets are a set of characters to git, and to most people part of a name: "[draft] notes.pdf".
    return dict.fromkeys((line, line.replace("[", "\\[")))
