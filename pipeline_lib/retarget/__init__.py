"""Fits a picture to another shape: by its gaze path and a grid warp, or for courseware by reflowing its regions."""
