"""Draws what a retargeting went by, for people to check."""

from itertools import pairwise

import cv2
import numpy as np

from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.retarget.layouts import scaled
from pipeline_lib.retarget.planning import Plan

SIDE = 800
"""The longer one of each panel."""
PATCH, PATH, WHITE = (40, 160, 30), (40, 40, 220), (255, 255, 255)


def draw_plan(pixels: Pixels, plan: Plan) -> Pixels:
    """Return three panels side by side: the patches, the gaze path, and the importance from blue to red."""
    view = scaled(pixels, SIDE / max(pixels.shape[:2]))
    patches, path = view.copy(), view.copy()
    for box in plan.gaze.patches.tolist():
        x0, y0, x1, y1 = pixel_box(box, view.shape)
        cv2.rectangle(patches, (x0, y0), (x1, y1), PATCH, 1)
    boxes = [pixel_box(box, view.shape) for box in plan.gaze.path.tolist()]
    stops = [((x0 + x1) // 2, (y0 + y1) // 2) for x0, y0, x1, y1 in boxes]
    for x0, y0, x1, y1 in boxes:
        cv2.rectangle(path, (x0, y0), (x1, y1), PATH, 2)
    for start, end in pairwise(stops):
        cv2.line(path, start, end, PATH, 2, cv2.LINE_AA)
    for number, (x, y) in enumerate(stops, 1):
        cv2.circle(path, (x, y), 14, PATH, cv2.FILLED, cv2.LINE_AA)
        cv2.putText(path, str(number), (x - 6, y + 6), cv2.FONT_HERSHEY_SIMPLEX, 0.6, WHITE, 2, cv2.LINE_AA)
    heat = cv2.resize((plan.importance.cells.clip(0, 1) * 255).astype(np.uint8), view.shape[1::-1])
    return np.hstack([patches, path, cv2.addWeighted(view, 0.5, cv2.applyColorMap(heat, cv2.COLORMAP_TURBO), 0.5, 0)])
