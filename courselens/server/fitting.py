"""Retargets stored pages and hits. Their regions and scenes are stored too, so nothing is read again."""

from dataclasses import dataclass

from courselens.finding import Hit, PageView, View
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine
from pipeline_lib.raster import Pixels, decode
from pipeline_lib.records import Box, Kind, Point, Region, Scene
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.layouts import Layout, Size, filled, in_pixels, in_shares, rim_colour
from pipeline_lib.retarget.planning import fit_page, plan
from pipeline_lib.retarget.scenes import PICTURES

DIGITS = 4
EDGE, MOUNT = 2, 12
"""Pixels around a hit's region: of its page, and then of plain ground."""
MOST_ENLARGED = 1.5
"""A small region would look blurred beyond this."""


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
        pixels, box = _mounted(self._pixels(), hit.box, self.size)
        region = Region(Kind.TEXT if hit.kind == Kind.FURNITURE else Kind(hit.kind), box, hit.text, hit.salience)
        return fit_page(pixels, self.size, [region]).paint(pixels)

    def _pixels(self) -> Pixels:
        return decode(self.view.jpeg(self.file, self.page.number).read())

    def _laid_out(self) -> tuple[Pixels, Layout]:
        pixels, regions = self._pixels(), self.view.regions_on(self.file, self.page.number)
        scene = next((Scene(region.scene) for region in self.page.regions if region.scene), None)
        if scene and scene not in PICTURES:
            return pixels, fit_page(pixels, self.size, regions, self.focus, self.keep)
        made = plan(engine(BUNDLED), pixels, self.size, regions, focus=self.focus, keep=self.keep, scene=scene)
        return pixels, made.layout


def _mounted(page: Pixels, box: Box, size: Size) -> tuple[Pixels, Box]:
    """Cut a region out tightly, as a sliver of the next line would be wrapped too, and set it on its own ground."""
    crop = page[in_pixels(box, page.shape).grown(EDGE, EDGE).window()]
    height, width = crop.shape[:2]
    across, down = (
        max(round((room / MOST_ENLARGED - side) / 2), MOUNT) for room, side in zip(size, (width, height), strict=True)
    )
    mount = filled((width + 2 * across, height + 2 * down), rim_colour(crop))
    place = Rect(across, down, across + width, down + height)
    mount[place.window()] = crop
    return mount, in_shares(place, (mount.shape[1], mount.shape[0]))


def _rounded(box: Box) -> Box:
    x0, y0, x1, y1 = (round(min(max(side, 0), 1), DIGITS) for side in box)
    return x0, y0, x1, y1
