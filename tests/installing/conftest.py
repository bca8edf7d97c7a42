"""Each test works in a folder of its own, with none of the machine's settings."""

from tests.application.conftest import workplace

__all__ = ["workplace"]
