"""Runs in PySceneDetect's environment. Prints, as JSON, the adaptive detector's cuts for each least change given.

python scene_cuts.py VIDEO 15 0.5
"""

import json
import sys

import cv2
from scenedetect import AdaptiveDetector, SceneManager, open_video


class Noting(AdaptiveDetector):
    """Keeps its own cuts, so that several detectors can share one decoding."""

    def __init__(self, least):
        super().__init__(min_content_val=least)
        self.noted = []

    def process_frame(self, timecode, frame_img):
        cuts = super().process_frame(timecode, frame_img)
        self.noted += [cut.seconds for cut in cuts]
        return cuts


if __name__ == "__main__":
    cv2.setNumThreads(1)
    manager, detectors = SceneManager(), [Noting(float(least)) for least in sys.argv[2:]]
    for detector in detectors:
        manager.add_detector(detector)
    manager.detect_scenes(open_video(sys.argv[1]))
    print(json.dumps([detector.noted for detector in detectors]))
