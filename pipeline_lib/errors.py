"""The ways in which reading one file can fail."""


class MediaError(Exception):
    """The file cannot be read. The message gives the cause in the user's terms; the caller adds the file's name."""


class ToolError(MediaError):
    """The file may be sound, but a program that it needs is missing or gave up, so a later attempt can succeed."""


class ModelUnavailable(Exception):
    """A model cannot be fetched or loaded. No file is at fault, and the stages that do without the model go on."""
