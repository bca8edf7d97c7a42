"""What identifies the picture search's stored forms. Importing this module loads no heavy library."""

from pathlib import Path

CODES = "3"
"""The keypoints, the descriptors, the shipped codebook, the coding and the stored form of a page's codes."""
INDEX = "2"
"""The pooling into histograms and the layout of a segment."""
SHIPPED_CODEBOOK = Path(__file__).parent / "weights" / "codebook.safetensors"
