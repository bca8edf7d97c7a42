"""The weights of the ranking, shared by every engine.

A term scores a share of its rarity for being there at all, as in BM25+, which favours pages that have all of the
query. Those shares are far enough apart that no passage's own weight lifts a looser match over a closer one.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Weights:
    """Those that depend on the sort of query. The first six are multiples of a term's rarity."""

    whole: float
    """The word itself. BM25 on the page is added to this."""
    form: float
    """Another form of it, such as its plural."""
    prefix: float
    """A word that begins with it."""
    typo: float
    """A word that is a slip or two away."""
    in_title: float
    """Added for the word, or its other form, in the page's title."""
    side_by_side: float
    """Added for two neighbouring words of the query as a phrase, with the rarity of the commoner."""
    title_passage: float
    """A factor for a hit on a title."""
    partial: float
    """What is left of the score for words as a page has fewer and fewer of them."""
    meaning: float
    """What a similarity at the embedder's floor adds."""
    file: float
    """The share of the mean score of a file's best pages that each of its pages gains."""


KEYWORDS = Weights(
    whole=1.2,
    form=1.2,
    prefix=0.45,
    typo=0.15,
    in_title=0.6,
    side_by_side=1.0,
    title_passage=1.15,
    partial=0.5,
    meaning=4.0,
    file=0.0,
)
"""A few words name a subject. A page that has it as its title is about it, and hits from many files are welcome."""
SENTENCE = Weights(
    whole=3.0,
    form=2.5,
    prefix=1.2,
    typo=0.5,
    in_title=0.0,
    side_by_side=2.0,
    title_passage=1.0,
    partial=1.0,
    meaning=4.5,
    file=1.0,
)
"""A sentence says one thing of a subject. That is found in the body of a page, in a lecture that has more like it."""

IN_FURNITURE = 0.3
"""Scales the worth of a word in a footer, a logo or a page number."""
IN_ITSELF = 1.5
"""Scales what is added, in a search for one pictorial kind, for a word in such a region rather than beside it."""
KIND_WORD, SOUGHT_KIND = 0.3, 2.0
"""Scales a word such as "diagram" beside others. The second is added for a page with a region of that kind."""
TITLE_AS_CONTEXT = 0.6
"""What a word of the page's title is worth to another region, when the page's best region is chosen."""
SALIENCE = 0.25
"""How much more the words of the most salient passage score than those of the least."""
SALIENT_MEANING = 0.3
"""How much of a similarity, in floors, the least salient passage loses."""
SCATTERED = 0.7
"""What is left of a page's score as its best passage holds less and less of what the page matched."""
AS_A_WHOLE = 0.2
"""The share of a page's similarity that is that of all its text. The rest is that of its best passage."""
BEST_OF_FILE = 4
"""The pages by which a file is judged."""
CORRECTED, BEGUN, BUT_FOR_A_SLIP = 0.75, 0.5, 0.4
"""What a word counts towards a page's share of the query if it was corrected, and if the page only has a longer one
or one spelt much alike. The last word may be half typed, so a longer one counts in full there."""
CHANCE = 0.35
"""In floors. The nearest of n unrelated vectors is seldom more similar than this times the root of 2 ln n."""
NEAR_ENOUGH = 0.6
"""In floors. A find of the vector index that is less similar is not worth reading."""
PICTURE = 40.0
"""Times the picture index's score, which is in 0..1. A photo that was matched is better evidence than any words."""
SAID = 0.3
"""The share of a speech hit's score that goes to the page on show."""
