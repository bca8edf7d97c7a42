"""The command that fits pictures and pages to another size."""

import click

from courselens.cli import output
from courselens.cli.options import PATH, OneOf, json_option
from pipeline_lib.records import Scene


@click.command()
@click.argument("source", metavar="IMAGE", type=PATH)
@click.option("--size", required=True, metavar="WxH", help="Of the result, in pixels, such as 1080x1920.")
@click.option("--out", required=True, metavar="FILE", type=PATH, help="The file to write, or for several the folder.")
@click.option("--focus", metavar="X,Y", help="Where the gaze starts, each from 0 to 1.  [default: the centre]")
@click.option("--keep", multiple=True, metavar="X0,Y0,X1,Y1", help="A box that stays whole. May be repeated.")
@click.option("--scene", type=OneOf(Scene), help="Treat it as this, whatever it looks like.")
@click.option("--draw", is_flag=True, help="Also draw the patches, the gaze path and the importance, in FILE.gaze.jpg.")
@json_option
def retarget(
    source: str,
    size: str,
    out: str,
    focus: str | None,
    keep: tuple[str, ...],
    scene: str | None,
    draw: bool,
    as_json: bool,
) -> None:
    """Fit a slide or a picture to another shape. IMAGE may also be a document or a folder."""
    from courselens.jobs.retarget import retarget

    report = retarget(source, size, out, focus=focus, keep=keep, scene=scene, draw=draw)
    output.end_with_written(report, as_json)


COMMANDS = (retarget,)
