"""Reads from a deck's own markup which of its slides are hidden."""

from pipeline_lib.media.limits import check_pages
from pipeline_lib.media.office.formats import Format
from pipeline_lib.media.office.package import Package

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_STYLE, _DRAW, _PRESENTATION = _ODF % "style", _ODF % "drawing", _ODF % "presentation"


def shown_slides(package: Package, kind: Format) -> list[bool]:
    """Say for each slide of a PPTX or ODP deck, in the deck's order, whether the slide show includes it."""
    return _shown_in_pptx(package) if kind is Format.PPTX else _shown_in_odp(package)


def _shown_in_pptx(package: Package) -> list[bool]:
    main = package.main_part() or ""
    related = package.related(main)
    entries = package.xml(main).findall("{*}sldIdLst/{*}sldId")
    check_pages(len(entries))
    # The namespace of the relationship's id differs between transitional and strict files.
    links = [next((value for name, value in entry.items() if name.endswith("}id")), "") for entry in entries]
    parts = [related.get(link, ("", link))[1] for link in links]
    shown = {part: package.xml(part).get("show") not in ("0", "false") for part in set(parts)}
    return [shown[part] for part in parts]


def _shown_in_odp(package: Package) -> list[bool]:
    content = package.xml("content.xml")
    hidden = {
        properties.getparent().get(f"{_STYLE}name")
        for properties in content.iter(f"{_STYLE}drawing-page-properties")
        if properties.get(f"{_PRESENTATION}visibility") == "hidden"
    }
    return [page.get(f"{_DRAW}style-name") not in hidden for page in content.iter(f"{_DRAW}page")]
