"""The settings of one call of a job."""

import os
from dataclasses import replace

from courselens.errors import UsageError
from courselens.settings import Location, Settings, load_settings


def in_force(
    settings: Settings | None, library: Location | None = None, workers: int | None = None, speech: bool | None = None
) -> Settings:
    """Return the given settings, or else those of the file and the environment, with a call's own arguments."""
    if settings is None:
        return load_settings(library=library, workers=workers, speech=speech)
    if workers is not None and workers < 1:
        raise UsageError(f"the number of workers must be 1 or more, not {workers}")
    location = settings.library if library is None else os.fspath(library)
    listening = settings.speech if speech is None else speech
    return replace(settings, library=location, workers=workers or settings.workers, speech=listening)
