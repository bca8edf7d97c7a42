"""The pages of a recording: one for each segment that shows something, with its fullest frame."""

from collections.abc import Iterator
from pathlib import Path

from pipeline_lib.media.video import Video, open_video
from pipeline_lib.media.video_frames import still
from pipeline_lib.raster import Pixels, encode
from pipeline_lib.records import Page
from pipeline_lib.summary.scanning import Scanner
from pipeline_lib.summary.segments import Segment, Segmenter, join
from pipeline_lib.summary.tiles import webcam_tiles
from pipeline_lib.text.strips import WORD_ASPECT


def read_recording(path: Path) -> Iterator[Page]:
    """Yield a page for each slide or board that a recording shows. Black and talking heads give none."""
    with open_video(path) as video:
        if video is None:
            return
        number, among_slides = 0, False
        for segment in join(_segments(video)):
            pixels = still(segment.fullest.frame, video.pixel_aspect)
            doubtful = segment.lively and (segment.new_scene or not among_slides)
            among_slides = not doubtful or _shows_words(pixels)
            if among_slides:
                number += 1
                start, end = round(segment.start, 3), round(segment.end, 3)
                yield Page(number, encode(pixels), start, end, moving=webcam_tiles(segment, pixels))


def _segments(video: Video) -> Iterator[Segment]:
    segmenter: Segmenter | None = None
    looks = Scanner(video, lambda: segmenter.motion.restless if segmenter else None).looks()
    segmenter = Segmenter(next(looks))
    yield from segmenter.feed(looks)
    yield from segmenter.finish(video.end)


def _shows_words(pixels: Pixels) -> bool:
    # Only a lively segment comes here, so most recordings find their changes without loading onnxruntime.
    from pipeline_lib.models.files import BUNDLED
    from pipeline_lib.models.runtime import engine
    from pipeline_lib.models.views import look
    from pipeline_lib.text.detection import find_strips

    (sight,) = look(engine(BUNDLED), [pixels])
    strips = find_strips(engine(BUNDLED), pixels, sight, (0, 0, pixels.shape[1], pixels.shape[0]))
    return any(strip.width > WORD_ASPECT * strip.height for strip in strips)
