"""Limits how fast each asker may ask, by a token bucket."""

import time

from cachetools import TTLCache

BURST_SECONDS = 20
"""An asker may spend this many seconds' requests at once, as a strip of 500 key frames does."""
MOST_ASKERS = 100_000


class Rates:
    """For the event loop alone."""

    def __init__(self) -> None:
        self._busy_until: TTLCache[str, float] = TTLCache(MOST_ASKERS, BURST_SECONDS)

    def charge(self, asker: str, seconds: float) -> float:
        """Take a request that is worth some seconds of the asker's rate and return 0, or return the time to wait."""
        now = time.monotonic()
        until = max(self._busy_until.get(asker, now), now) + min(seconds, BURST_SECONDS)
        if until - now > BURST_SECONDS:
            return until - now - BURST_SECONDS
        self._busy_until[asker] = until
        return 0.0
