"""Copies a zipped Office file without whatever makes its pages depend on the world outside it.

That is links, and fields that show today's date. Films and sounds stay behind too, since LibreOffice would hand them to
a media player, and their poster frames are parts of their own. Equations are rewritten on the way.
"""

import posixpath
import shutil
import warnings
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile, ZipInfo

from lxml import etree
from PIL import Image

from pipeline_lib.errors import MediaError
from pipeline_lib.formats import Medium, medium_of
from pipeline_lib.media.limits import MAX_PIXELS, check_pixels
from pipeline_lib.media.office.equations import show_equations
from pipeline_lib.media.office.package import Element, Package, open_package

NOWHERE = "about:blank"
"""Takes the place of a link, so that whatever refers to the link stays valid and keeps its look."""

_HREF = "{http://www.w3.org/1999/xlink}href"
_ODF_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_DRAWING_FIELD = "{http://schemas.openxmlformats.org/drawingml/2006/main}fld"
# OpenDocument keeps a picture or the text of each beside the link, and that is shown when the link is gone.
_LINKED_DOCUMENTS = "applet", "floating-frame", "object", "object-ole", "plugin", "section-source"
_SOUNDS = ".aac", ".aif", ".aiff", ".m4a", ".mp3", ".ogg", ".wav", ".wma"
_PICTURES = "PNG", "JPEG", "GIF", "TIFF", "BMP"
_MARKUP = ".xml", ".rels", ".svg"


def write_isolated(source: Path, target: Path) -> None:
    """Write the isolated copy of a PPTX, DOCX, ODP or ODT file. It is not compressed, since it is read only once."""
    with open_package(source) as package, ZipFile(target, "w") as copy:
        for name in dict.fromkeys(package.archive.namelist()):
            entry = ZipInfo(name)
            if medium_of(name) is Medium.VIDEO or name.lower().endswith(_SOUNDS):
                copy.writestr(entry, b"")
            elif (markup := _isolated_markup(package, name)) is not None:
                copy.writestr(entry, markup)
            else:
                _check_picture(package, name)
                entry.file_size = package.archive.getinfo(name).file_size
                with package.archive.open(name) as part, copy.open(entry, "w") as out:
                    shutil.copyfileobj(part, out)


def _check_picture(package: Package, name: str) -> None:
    """LibreOffice would unpack a picture of any size. One that Pillow cannot make out is left to it."""
    with package.archive.open(name) as part, suppress(OSError, ValueError), warnings.catch_warnings(action="ignore"):
        try:
            check_pixels(*Image.open(part, formats=_PICTURES).size)
        except Image.DecompressionBombError as error:
            raise MediaError(f"a picture is over the limit of {MAX_PIXELS:,} pixels") from error


def _isolated_markup(package: Package, name: str) -> bytes | None:
    if not name.lower().endswith(_MARKUP):
        return None
    try:
        root = package.xml(name)
    except etree.XMLSyntaxError:  # the file may well do without this part, and LibreOffice will say if it cannot
        return b""
    show_equations(root)
    for element in list(root.iter(etree.Element)):
        _cut_links(element, package, posixpath.dirname(name))
        _fix_date(element)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8"))


def _cut_links(element: Element, package: Package, folder: str) -> None:
    if element.tag.endswith("}Relationship") and (
        element.get("TargetMode") == "External" or ":" in element.get("Target", "")
    ):
        element.set("Target", NOWHERE)
    for attribute in _HREF, "href":
        if (link := element.get(attribute)) and not _stays_inside(link, package, folder):
            element.set(attribute, NOWHERE)
    name = element.tag.rpartition("}")[2]
    # An altChunk pulls in a whole other document, links and all.
    unwanted = name == "altChunk" or (name in _LINKED_DOCUMENTS and element.get(_HREF) == NOWHERE)
    if unwanted and (parent := element.getparent()) is not None:
        parent.remove(element)


def _stays_inside(link: str, package: Package, folder: str) -> bool:
    """Say whether an OpenDocument or SVG link names a part, an embedded object's folder, or something inline."""
    if link.startswith(("#", "data:")):
        return True
    part = posixpath.normpath(posixpath.join(folder, link))
    if ":" in link or part.startswith(("/", "\\", "..")):
        return False
    return not package.names.isdisjoint((part, unquote(part), f"{part}/content.xml"))


def _fix_date(element: Element) -> None:
    """Make a date or time field show what it showed when the file was saved."""
    if element.tag in (f"{_ODF_TEXT}date", f"{_ODF_TEXT}time"):
        element.set(f"{_ODF_TEXT}fixed", "true")
    elif element.tag == _DRAWING_FIELD and element.get("type", "").startswith("datetime"):
        element.tag = _DRAWING_FIELD.removesuffix("fld") + "r"
        element.attrib.clear()
