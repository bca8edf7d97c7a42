"""A lecture's chapters, from its titles and the shifts of its topic, each with a summary in the lecture's own words."""

from pipeline_lib.summary.chapters.outline import Chapter, chapters
from pipeline_lib.summary.chapters.stretches import Shown

__all__ = ["Chapter", "Shown", "chapters"]
