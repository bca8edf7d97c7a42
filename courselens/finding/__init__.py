"""Finding things in a library, for the command line and for a server that runs for months."""

from courselens.finding.places import Audience
from courselens.finding.questions import Filters, Question, Rerank
from courselens.finding.records import (
    Course,
    Features,
    File,
    Hit,
    Link,
    NotFound,
    Original,
    PageView,
    Picture,
    Relation,
    Results,
)
from courselens.finding.searcher import Searcher, view_of
from courselens.finding.view import View

__all__ = [
    "Audience",
    "Course",
    "Features",
    "File",
    "Filters",
    "Hit",
    "Link",
    "NotFound",
    "Original",
    "PageView",
    "Picture",
    "Question",
    "Relation",
    "Rerank",
    "Results",
    "Searcher",
    "View",
    "view_of",
]
