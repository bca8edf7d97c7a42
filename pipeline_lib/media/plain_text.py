"""The one place where a file's bytes become text. chardet picks among the encodings that the caller can risk."""

from collections.abc import Sequence

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
"""These are never taken for each other."""
WESTERN = (*UNICODE, "cp1252")
"""For tables and lists, whose few accented letters are too little to tell one code page from another."""
WINDOWS = (*WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5")
"""For running text, which shows its language."""


def decoded(data: bytes, encodings: Sequence[str]) -> str:
    """Return the text, without a byte-order mark. Raises `ValueError` if it is in none of the encodings."""
    import chardet  # takes a tenth of a second, which only those who read such a file should pay

    found = chardet.detect(data, include_encodings=encodings, no_match_encoding=None, max_bytes=len(data) + 1)
    try:
        return data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start + 1:,} cannot be read as text: save the file as UTF-8") from error
