"""What a filmed lecture truly shows. Boxes are in 0..1 on a segment's finished picture: a slide, a page or a board."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2


@dataclass(frozen=True)
class Item:
    """A line of print, a picture, or a run of handwriting."""

    box: tuple
    start: float
    done: float
    """When its last stroke is written. Print is done as it starts."""
    by_hand: bool = False
    glimpsed: float | None = None
    """When half of it is first in view."""
    shown: bool = False
    """Whether all of it is in view for a second, returns apart. A summary need not hold the others."""
    allowed: int = 1
    """How many key frames of an ideal summary hold it, as when it outlasts a wipe of the other half of a board."""


@dataclass(frozen=True)
class Edit:
    """One digit of a number changes as a segment begins, which turns one item into another."""

    segment: int
    before: int
    after: int
    box: tuple
    old: str
    new: str


@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    wiping: float = 0.0
    """How long the erasing that begins it lasts. Any moment of that is its cut."""
    items: list = ()
    """Places in the lecture's items."""
    poses: list = ()
    """For each rest of the camera or the scrolling, the homography from the picture to the frame, both in 0..1."""
    scrolls: bool = False
    deck_page: int | None = None
    same_as: int | None = None
    words: list = ()


@dataclass(frozen=True)
class Truth:
    folder: Path
    style: str
    segments: list
    items: list
    edits: list
    tile: tuple | None
    """The webcam's box in the frame."""
    cues: list

    @property
    def seconds(self):
        return self.segments[-1].end

    def picture(self, segment):
        """Return a segment's finished picture in grey."""
        return cv2.imread(str(self.folder / f"{segment:03}.png"), cv2.IMREAD_GRAYSCALE)

    def save(self, pictures):
        self.folder.mkdir(parents=True, exist_ok=True)
        for number, picture in enumerate(pictures):
            cv2.imwrite(str(self.folder / f"{number:03}.png"), cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))
        fields = {name: value for name, value in asdict(self).items() if name != "folder"}
        (self.folder / "truth.json").write_text(json.dumps(fields), encoding="utf-8")

    @classmethod
    def load(cls, folder):
        fields = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
        for name, record in (("segments", Segment), ("items", Item), ("edits", Edit)):
            fields[name] = [record(**each) for each in fields[name]]
        return cls(folder, **fields)
