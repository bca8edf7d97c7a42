"""Which reader a file name calls for. Importing this module loads no heavy library."""

from enum import StrEnum
from posixpath import splitext


class Medium(StrEnum):
    """A family of file formats that share a reader."""

    PDF = "pdf"
    OFFICE = "office"
    IMAGE = "image"
    VIDEO = "video"
    AUDIO = "audio"
    CAPTIONS = "captions"


_SUFFIXES = {
    Medium.PDF: ".pdf",
    Medium.OFFICE: ".pptx .ppsx .ppt .pps .odp .docx .odt",
    Medium.IMAGE: ".jpg .jpeg .png .heic .heif .avif .webp .tif .tiff .bmp .gif",
    Medium.VIDEO: ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .mts .m2ts .flv .wmv .ogv .mxf .3gp",
    Medium.AUDIO: ".mp3 .m4a .m4b .aac .wav .flac .ogg .oga .opus .wma .mka .weba .aif .aiff .caf .amr",
    Medium.CAPTIONS: ".vtt .srt",
}
_MEDIA = {suffix: medium for medium, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def medium_of(name: str) -> Medium | None:
    """Return the medium that a file's ending names, in either case, or None for a type that is not read."""
    return _MEDIA.get(splitext(name)[1].lower())
