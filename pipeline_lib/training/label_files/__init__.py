"""Reads a team's own labels: COCO, YOLO, or a data set that `write_samples` wrote."""

from pipeline_lib.training.label_files.reader import read_labelled

__all__ = ["read_labelled"]
