"""``export``: a library's files in the formats of other tools, saved without overwriting anything unasked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from courselens import exports
from courselens.errors import CourselensError, UsageError
from courselens.exports.output import ZIP
from courselens.finding import File, Filters, NotFound, Searcher, View
from courselens.jobs.failures import Failure
from courselens.jobs.options import in_force
from courselens.settings import Location, Settings, local_path

ID_DIGITS = 8
"""Of a file's id, which tell apart exports of one name in a folder."""


@dataclass(frozen=True, slots=True)
class Written:
    source: str
    path: str


@dataclass(frozen=True, slots=True)
class ExportReport:
    written: tuple[Written, ...]
    failed: tuple[Failure, ...]


def export(
    files: str | Sequence[str] = (),
    *,
    format: str = "pdf",
    out: Location | None = None,
    course: str | None = None,
    link: str | None = None,
    straighten: bool = True,
    overwrite: bool = False,
    library: Location | None = None,
    settings: Settings | None = None,
) -> ExportReport:
    """Export some files, each named by its path below SOURCE or its id, or all of a course that the format suits.

    `out` is the path of one file's export, or the folder of several. `link` is the address of a moment, in which
    ``{seconds}``, ``{source}`` and ``{file}`` are filled in. One file's failure raises `CourselensError`; among several
    it is listed.
    """
    names = [files] if isinstance(files, str) else list(files)
    if bool(names) == (course is not None):
        raise UsageError("name the files to export, or else a --course")
    if link is not None and ("{seconds}" not in link or urlsplit(link).scheme not in ("http", "https", "file", "")):
        raise UsageError("--link must be an address with {seconds} in it, such as https://host/{source}#t={seconds}")
    exports.format_named(format)
    view = Searcher(in_force(settings, library)).view()
    chosen = view.files(Filters((course,))) if course is not None else [view.file(name) for name in names]
    if not chosen:
        raise NotFound(f"there is no course {course!r}: `courselens status` lists them")
    single, written, failed = len(names) == 1, [], []
    for file in {file.id: file for file in chosen}.values():
        try:
            made = exports.export(view, file.id, format, _links(view, file, link), straighten=straighten)
            made.save(path := _path(made, file, out, single), overwrite=overwrite)
            written.append(Written(file.source, str(path)))
        except CourselensError as error:
            if single:
                raise
            if names or not isinstance(error, exports.NothingToExport):
                failed.append(Failure(file.source, str(error)))
    if not written and not failed:
        raise exports.NothingToExport(f"no file of the course {course!r} has anything to export as {format}")
    return ExportReport(tuple(written), tuple(failed))


def _path(made: exports.Export, file: File, out: Location | None, single: bool) -> Path:
    name = made.name.removesuffix(".zip") if made.media_type == ZIP else made.name
    folder = local_path(out or ".")
    if not single:
        return folder / f"{file.id[:ID_DIGITS]}-{name}"
    return folder / name if out is None or (folder.is_dir() and made.media_type != ZIP) else folder


def _links(view: View, file: File, template: str | None) -> Callable[[float], str] | None:
    """Without a template, link to the recording itself if it is on this machine."""
    if template is None:
        origin = Path(view.original(file.id).origin)
        media = origin / file.source if origin.is_dir() else origin
        if not (origin.is_absolute() and media.is_file()):
            return None
        template = media.as_uri() + "#t={seconds}"
    filled = template.replace("{file}", file.id).replace("{source}", quote(file.source))
    return lambda seconds: filled.replace("{seconds}", str(int(seconds)))
