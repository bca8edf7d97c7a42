"""Choosing the source for a location."""

import os

from courselens.services.access import S3_SCHEME
from courselens.settings import Location, Settings
from courselens.sources.folder import open_folder
from courselens.sources.source import Source


def open_source(location: Location, settings: Settings) -> Source:
    """Return the source at a location, which must exist. A source's name is a location that opens it again."""
    if not (text := os.fspath(location)).startswith(S3_SCHEME):
        return open_folder(location)
    from courselens.sources.s3 import open_s3  # boto3 is an extra, and slow to import

    return open_s3(text, settings.source_s3)
