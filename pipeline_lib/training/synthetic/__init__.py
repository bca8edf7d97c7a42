"""Generates slides, boards and video frames whose regions and lines are known exactly."""

from pipeline_lib.training.synthetic.assets import Assets, load_assets
from pipeline_lib.training.synthetic.fonts import FONT_PACKAGES
from pipeline_lib.training.synthetic.pages import generate, generate_samples

__all__ = ["FONT_PACKAGES", "Assets", "generate", "generate_samples", "load_assets"]
