"""The rows of the tables that the manifest names: each source's files, and the contents that the indices hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Entry:
    """One media file of a source. With neither content nor error, it has not been read yet."""

    path: str
    size: int
    token: str
    """The source's change token when the file was read."""
    modified: float = 0.0
    awaited: str | None = None
    """A newer token that a listing has seen. The old content can be found until the new one has been read."""
    content: str | None = None
    error: str | None = None
    failed_recipe: str | None = None
    """Set if the error is the file's own fault: it stands until the file or this recipe changes."""
    failed_since: str | None = None
    course: str = ""
    term: str | None = None
    withheld: str | None = None
    """Why the file is neither read nor found."""
    video: str | None = None
    """For captions, the path of their recording."""
    leaving: bool = False
    """The file seems to have been renamed. It stays until the new name has been read."""
    added_in: int = 0
    """The revision of the manifest that made it findable."""
    updated_in: int = 0
    """The latest revision in which an ingest gave it another result."""
    published: float = 0.0
    """When these bytes at this path became findable, in seconds since 1970."""
    groups: str = ""
    """As JSON, the lists of groups of which an asker needs one each. With none, only staff see it."""
    release: float = 0.0
    """Before this time, in seconds since 1970, only staff see it."""

    @property
    def waiting(self) -> bool:
        """Tell whether it is new or changed, and has yet to be read."""
        return not (self.withheld or self.leaving) and bool(self.awaited or not (self.content or self.error))

    def without_failure(self) -> "Entry":
        return replace(self, error=None, failed_recipe=None, failed_since=None)


@dataclass(frozen=True)
class CourseFile:
    """A ``course.toml`` as it was last read."""

    path: str
    token: str
    text: str = ""
    error: str | None = None
    since: str | None = None
    """When it was first seen as it is."""
    leaving: bool = False
    """It has gone, but still governs files that are leaving."""


@dataclass(frozen=True)
class Holding:
    """A content in a generation's indices, with the recipe and the size of the result that was indexed."""

    content: str
    recipe: str
    """All that decides its text."""
    pages: int
    regions: int
    cues: int
    words: int = 0
    documents: int = 0
    lenders: tuple[str, ...] = ()
    """The decks whose lines a recording was given to borrow."""
    codes: str | None = None
    vectors: str | None = None
    sound: str | None = None
    """These three are the recipes of its features, where it has them."""
    seconds: float = 0.0
    """The length of its sound, if it has been listened to and is not silent."""
    fault: str | None = None
    """What is wrong with a sound or caption track. The rest of the file is indexed."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "lenders", tuple(self.lenders))  # JSON gives a list

    @property
    def recipes(self) -> tuple[str, ...]:
        """Those of all its results."""
        return tuple(filter(None, (self.recipe, self.codes, self.vectors, self.sound)))


@dataclass(frozen=True)
class Comparison:
    """What was found when a content was compared with the others of its course, which are named by content."""

    name: str
    """The content, a space, and the course."""
    own: str
    """A hash of the recipes that it had then."""
    decks: str
    """A hash of the decks that it was compared with."""
    slides: dict[str, list[list[int]]] = field(default_factory=dict)
    twins: dict[str, list[list[int]]] = field(default_factory=dict)
    """These two have pairs of its page and the other's."""
    angles: dict[str, float] = field(default_factory=dict)
    """The seconds to add to one of its times, to get that on the other's clock."""

    @property
    def content(self) -> str:
        return self.name.partition(" ")[0]

    @property
    def course(self) -> str:
        return self.name.partition(" ")[2]

    @property
    def found(self) -> bool:
        return bool(self.slides or self.twins or self.angles)


@dataclass(frozen=True)
class Setback:
    """A content that a reindex could not redo."""

    content: str
    error: str
    lasting: bool
    since: str


@dataclass(frozen=True)
class Trace:
    """Where a content used to be, so that its stored result can still be erased by the file's name."""

    content: str
    places: dict[str, list[str]]
    """Paths, by source."""


@dataclass(frozen=True)
class Unused:
    """Something stored that the manifest did not name when a prune looked."""

    name: str
    since: float


@dataclass(frozen=True, slots=True)
class Catalogue:
    """All that the library knows of one source, by path."""

    entries: Mapping[str, Entry] = field(default_factory=dict)
    course_files: Mapping[str, CourseFile] = field(default_factory=dict)
