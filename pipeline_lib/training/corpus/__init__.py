"""Turns the corpus of real lectures into data sets: ``python -m pipeline_lib.training.corpus CORPUS OUT_DIR``."""
