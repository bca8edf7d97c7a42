"""Retargets stored pages and hits. Their regions and scenes are stored too, so nothing is read again."""

from dataclasses import dataclass, replace

from courselens.finding import Hit, PageView, View
from courselens.server.pictures import cropped
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine
from pipeline_lib.raster import Pixels, decode
from pipeline_lib.records import WHOLE_PAGE, Box, Kind, Point, Region, Scene
from pipeline_lib.retarget.layouts import Layout, Size, in_shares
from pipeline_lib.retarget.planning import PICTURES, plan

DIGITS = 4


@dataclass(frozen=True, slots=True)
class Piece:
    """A part of the page, and its place in the fitted picture. Both are boxes in 0..1."""

    source: Box
    target: Box


@dataclass(frozen=True, slots=True)
class Pieces:
    """Where each part of a page went. What is in no piece was cropped, or was empty ground."""

    pieces: list[Piece]


@dataclass(frozen=True, slots=True)
class Fitting:
    """One page, as it was asked for."""

    view: View
    file: str
    page: PageView
    size: Size
    focus: Point | None = None
    keep: tuple[Box, ...] = ()

    @property
    def key(self) -> tuple[object, ...]:
        """All that the result depends on. A reindex may give the same picture other regions."""
        regions = tuple((region.kind, region.box, region.scene) for region in self.page.regions)
        return self.view.jpeg(self.file, self.page.number).sha256, regions, self.size, self.focus, self.keep

    def picture(self) -> Pixels:
        pixels, layout = self._laid_out()
        return layout.paint(pixels)

    def pieces(self) -> Pieces:
        pixels, layout = self._laid_out()
        size = pixels.shape[1], pixels.shape[0]
        shares = ((in_shares(each.source, size), in_shares(each.target, self.size)) for each in layout.pieces)
        return Pieces([Piece(_rounded(source), _rounded(target)) for source, target in shares])

    def thumbnail(self, hit: Hit) -> Pixels:
        """Fit a hit's own region. A picture, or the key frame of something said, is fitted whole."""
        if hit.box is None or (hit.scene in PICTURES and hit.kind == Kind.FIGURE):
            return self.picture()
        pixels = cropped(self._pixels(), hit.box)
        region = Region(Kind(hit.kind), WHOLE_PAGE, hit.text, hit.salience)
        region = replace(region, kind=Kind.TEXT) if region.kind is Kind.FURNITURE else region
        return plan(engine(BUNDLED), pixels, self.size, [region], scene=Scene.SLIDE).layout.paint(pixels)

    def _pixels(self) -> Pixels:
        return decode(self.view.jpeg(self.file, self.page.number).read())

    def _laid_out(self) -> tuple[Pixels, Layout]:
        pixels, regions = self._pixels(), self.view.regions_on(self.file, self.page.number)
        scene = next((Scene(region.scene) for region in self.page.regions if region.scene), None)
        made = plan(engine(BUNDLED), pixels, self.size, regions, focus=self.focus, keep=self.keep, scene=scene)
        return pixels, made.layout


def _rounded(box: Box) -> Box:
    x0, y0, x1, y1 = (round(min(max(side, 0), 1), DIGITS) for side in box)
    return x0, y0, x1, y1
