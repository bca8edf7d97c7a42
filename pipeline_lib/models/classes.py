"""What the networks' outputs mean. Importing this module loads no heavy library."""

from pipeline_lib.records import Kind

KINDS = tuple(kind for kind in Kind if kind is not Kind.SPEECH)
"""The kinds that a page can show, in the order of the networks' channels."""
BACKGROUND = len(KINDS)
"""The class of a cell or a fragment that is in no region. It follows the kinds."""
CLASSES = BACKGROUND + 1
CELL = 8
"""Pixels of the network's view to a cell of the label map."""
FIELD_CELL = 4
"""And to a value of the entropy field."""
STRIDE = 32
"""The backbone halves its input five times, so a view's sides are multiples of this."""
SHORT_SIDE = 416
"""Of a page's view. Slide text is 10 pixels or more at this size, and the cost grows with the area."""
NODE_FEATURES, EDGE_FEATURES = 92, 36
"""How many numbers describe a fragment of a page, and a pair of neighbouring ones."""
NEIGHBOURS = 10
"""Edges from each fragment."""
OTHER = "\ufffd"
"""What the skimmer writes for any character that it has no class for."""
LETTERS = ("", OTHER, *map(chr, range(ord(" "), ord("~") + 1)), "•")
"""The skimmer's classes, beginning with CTC's blank. One dash stands for all, and so do one quote and one bullet."""
SKIM_HEIGHT, SKIM_STEP = 24, 2
"""Pixels of a line as the skimmer sees it, and columns to each of its guesses."""
