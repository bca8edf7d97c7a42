"""The lectures that are measured. The layout model was trained on none of their decks or boards."""

from dataclasses import dataclass, replace

ORDINARY = ("plain", "build", "fade", "short", "plain", "fade", "build", "plain", "short", "plain")
EVENTFUL = ("plain", "build", "fade", "short", "back", "edits", "pen", "build", "scroll", "fade", "back", "pen")
PROJECTED = ("plain", "build", "fade", "short", "back", "edits", "build", "plain", "fade", "back")
TAUGHT = (*ORDINARY, "back", "pen", "build", "edits", "plain", "build", "fade", "pen", "back", "plain")
UNSHOWN = ("houston-comp-physics/Lecture13-ClassicalMechanicsProblems.pdf", "smu-ai/16_decision_making.pdf")
"""Decks of the corpus that stand in every lecture's course, though none shows them."""


@dataclass(frozen=True)
class Lecture:
    style: str
    source: str
    """A folder of the corpus: of spoken-queries for slides, of whiteboards for a board."""
    seconds: float
    seed: int
    acts: tuple = ()
    """For slides, the round of acts of `talk.Talk`. For a board, the places of its key frames."""
    slide_seconds: float = 8
    height: int = 720
    rate: int = 15
    encoding: str = "default"
    rests: tuple | None = None
    """The shortest and longest time between a hall camera's moves, if it has an operator."""
    noise: float = 2.5
    """A camera's, in levels of grey."""
    pen: str = "lecture_01"
    """The whiteboard whose handwriting is put on slides."""
    webcam: bool = True
    spoken: bool = False

    @property
    def timed(self):
        """Whether it is an ordinary stream at an ordinary pace, on which speed can be measured fairly."""
        return (self.height, self.rate, self.acts) == (1080, 30, ORDINARY)


_SPEED = Lecture("screen", "physics", 360, 21, ORDINARY, 36, 1080, 30)
_DEV_SPEED = replace(_SPEED, source="numerics", seconds=150, seed=7)
SETS = {
    "dev": {
        "dev-screen": Lecture("screen", "short_range", 150, 1, EVENTFUL, height=1080),
        "dev-dark": Lecture("screen", "cryptocurrency", 100, 2, EVENTFUL, encoding="meeting"),
        "dev-hall": Lecture("hall", "short_range", 110, 3, PROJECTED, rate=10),
        "dev-pans": Lecture("hall", "numerics", 110, 4, PROJECTED, 10, rate=10, rests=(4, 12)),
        "dev-board": Lecture("board", "lecture_01", 180, 5, (0, 1, 2, 3), rate=10),
        "dev-board-2": Lecture("board", "nm_lecture_01", 150, 6, (1, 2, 3, 6), rate=10),
        "dev-speed": _DEV_SPEED,
    },
    "held": {
        "screen": Lecture("screen", "climate_science_policy", 200, 11, EVENTFUL, height=1080, pen="lecture_06"),
        "meeting": Lecture(
            "screen", "cities_and_decarbonization", 200, 12, EVENTFUL, encoding="meeting", pen="lecture_06"
        ),
        "hall": Lecture("hall", "team_dynamics_game_design", 180, 13, PROJECTED, rate=10),
        "pans": Lecture("hall", "computer_vision_2_2", 180, 14, PROJECTED, 10, rate=10, rests=(5, 18)),
        "board": Lecture("board", "lecture_06", 240, 15, (0, 1, 2, 3, 7), rate=6),
        "board-2": Lecture("board", "nm_lecture_03", 240, 16, (0, 1, 2, 3, 8), rate=6),
        "speed": _SPEED,
    },
    "streams": {
        **{f"speed-{name}": replace(_DEV_SPEED, encoding=name) for name in ("medium", "meeting", "cbr", "vp9")},
        "speed-bare": replace(_DEV_SPEED, encoding="medium", webcam=False),
        "speed-hall": replace(_DEV_SPEED, style="hall", seconds=80),
    },
    "hour": {
        "hour-screen": Lecture(
            "screen", "reinforcement_learning", 3600, 31, TAUGHT, 80, 1080, 5, "recorder", webcam=False, spoken=True
        ),
        "hour-hall": Lecture(
            "hall", "numerics", 3600, 32, PROJECTED, 90, rate=2, encoding="lapse", noise=1, rests=(40, 200)
        ),
        "hour-board": Lecture("board", "lecture_18", 3600, 33, tuple(range(13)), rate=2, encoding="lapse", noise=1),
    },
}
LECTURES = {name: lecture for lectures in SETS.values() for name, lecture in lectures.items()}
