"""Looks for pages in the frames of one recording, first where the last one was and only then anywhere."""

from collections.abc import Sequence

from pipeline_lib.raster import Pixels, decode_grey
from pipeline_lib.summary.alignment.album import Album, Glimpse
from pipeline_lib.summary.alignment.poses import Pose, centred, landmarks, register
from pipeline_lib.summary.alignment.records import Leaf

FOUND = 0.8  # the likeness at which the pose is beyond doubt
GLIMPSED = 0.35  # that at which a pose is worth trying on the next frame


class Spotter:
    """Pages are named by their places in ``leaves``."""

    def __init__(self, leaves: Sequence[Leaf]) -> None:
        self._leaves, self._album = leaves, Album()
        self._pose: Pose | None = None

    def looks(self, segment: Leaf, places: Sequence[int], likely: Sequence[int]) -> dict[int, float]:
        """Return how like a segment's frame each of some pages looks. The ``likely`` ones are searched for in it."""
        looks = dict.fromkeys(places, 0.0)
        if not places:
            return looks
        frame = decode_grey(segment[0].jpeg(segment[1]))
        usual = centred(self._album.aspect(self._leaves[places[0]]), frame.shape)
        if any(self._try(frame, pose, looks) for pose in (self._pose, usual)) or not likely:
            return looks
        marks = landmarks(frame)
        for place in likely:
            if self._try(frame, register(self._album.landmarks(self._leaves[place]), marks), looks):
                break
        return looks

    def _try(self, frame: Pixels, pose: Pose | None, looks: dict[int, float]) -> bool:
        """Raise the looks to what they are at a pose, and tell whether that ends the search."""
        if pose is None:
            return False
        seen, before = Glimpse(frame, pose), max(looks.values())
        for place, look in looks.items():
            looks[place] = max(look, self._album.likeness(seen, self._leaves[place]))
        if max(looks.values()) > max(before, GLIMPSED):
            self._pose = pose
        return max(looks.values()) >= FOUND
