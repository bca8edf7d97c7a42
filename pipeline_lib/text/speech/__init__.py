"""Speech to cues, with Whisper. Importing this package loads no heavy library."""

from pipeline_lib.text.speech.model import DEFAULT_MODEL, speech_model
from pipeline_lib.text.speech.transcript import transcribe

__all__ = ["DEFAULT_MODEL", "speech_model", "transcribe"]
