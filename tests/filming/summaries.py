"""The summary that a faultless tracker would give."""

import cv2

from pipeline_lib.records import Page


def grey(frame):
    return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def jpeg(picture):
    return cv2.imencode(".jpg", picture)[1].tobytes()


def ideal(truth):
    """Return a page for each segment, with its finished picture. A page that scrolls is whole."""
    return [
        Page(n + 1, jpeg(truth.picture(n)), s.start, s.end, same_as=None if s.same_as is None else s.same_as + 1)
        for n, s in enumerate(truth.segments)
    ]
