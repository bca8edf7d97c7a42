"""The weights of the ranking, shared by every engine.

A term scores a share of its rarity for being there at all, as in BM25+, which favours pages that have all of the
query. Those shares are far enough apart that no passage's own weight lifts a looser match over a closer one.
"""

WHOLE = 1.0
"""The word itself. BM25 on the page is added to this."""
PREFIX = 0.45
"""A word that begins with it, or is another form of it."""
TYPO = 0.15
"""A word that is a slip or two away."""
IN_FURNITURE = 0.3
"""Scales the three above for a footer, a logo or a page number."""
IN_TITLE = 0.6
"""Added for the word itself in the page's title."""
IN_ITSELF = 1.5
"""Added, in a search for one pictorial kind, for a word in such a region rather than beside it."""
SIDE_BY_SIDE = 1.0
"""Added for two neighbouring words of the query as a phrase, with the rarity of the commoner."""

TITLE_AS_CONTEXT = 0.6
"""What a word of the page's title is worth to another region, when the page's best region is chosen."""
TITLE_PASSAGE = 1.15
"""A title beats another passage that matches equally well."""
SALIENCE = 0.25
"""How much more the most salient passage scores than the least."""
SCATTERED = 0.7
"""What is left of a page's score as its best passage holds less and less of what the page matched."""

MEANING = 1.0
"""What a similarity at the embedder's floor adds to the words' score, which is about 2 for a page with all of them."""
PICTURE = 8.0
"""Times the picture index's score, which is in 0..1. A photo that was matched is better evidence than any words."""
SAID = 0.3
"""The share of a speech hit's score that goes to the page on show."""
