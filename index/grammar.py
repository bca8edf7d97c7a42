"""The little that a query needs to know of a language: its function words, and the endings of English."""

FUNCTION_WORDS = frozenset(
    """
    a about an and are as at be been but by can could did do does for from had has have how i if in into is it its of
    on or so than that the their them then there these they this those to was we were what when where which who why
    will with would you your
    als am auf aus bei das dem den der des die ein eine einem einen einer eines es fur im ist mit oder sind und vom
    von wie zu zum zur
    """.split()  # noqa: SIM905
)
"""English and German, folded. They add to a score, but make no hit while the query has other words."""

FILLERS = frozenset(
    """
    above actually after again all almost already also always another any anything anyway around away back basically
    because before being both came come comes coming course d didn doesn doing don done down each else even ever every
    everything exactly few first get gets getting give gives go goes going gonna good got guess having he her here him
    his isn just kind know last let like little ll look looking looks lot lots m made make makes many may maybe me mean
    means might more most much must my need never next no not nothing now off oh ok okay once one only other our out
    over own pretty probably put quite rather re really right s said same say saying says see seen she should show
    since some something sort start still stuff such sure t take talk talking tell thing things think through time
    today too try two uh um up us use using ve very want way well whatever whether while whole yeah yes yet
    aber also auch da dann dass diese dieser doch eben einfach etwas gibt haben halt hat hier ich ja jetzt kann konnen
    mal man nach nicht noch nur schon sehr sich sie uber uns wenn werden wir wird
    ahora al aqui como con cuando del el ella en entonces esta este esto hay la las lo los mas muy para pero podemos por
    porque que se si sobre su tambien tenemos todo un una vamos y ya
    alors au aussi avec ca ce cette dans de donc du elle est et il je le les mais ne nous ou pas pour qui sont sur une
    vous
    """.split()  # noqa: SIM905
)
"""The small change of speech in English, German, Spanish and French. Slides seldom have it, so it would pass for rare
and telling. It counts as function words in a sentence, but not among a few keywords, where "mean" is meant."""

KIND_WORDS = {
    **dict.fromkeys(("picture", "diagram", "figure", "illustration", "sketch", "abbildung", "schaubild"), "figure"),
    **dict.fromkeys(("formula", "formel"), "formula"),
}
"""Words that say what sort of region is sought. "Table", "image", "plot" and "code" are too often the subject."""

SHORTEST_FORM = 3
"""Fewer letters than this are seldom the word that was meant."""

# An ending, what may stand in its place, and the fewest letters before it: "string" is no form of "str".
_ENDINGS = (
    ("ices", ("ix", "ex"), 3),
    ("ix", ("ices",), 3),
    ("ex", ("ices",), 3),
    ("ies", ("y",), 2),
    ("y", ("ies",), 3),
    ("ses", ("sis",), 2),
    ("sis", ("ses",), 3),
    ("es", ("e", ""), 2),
    ("ing", ("", "e"), 4),
    ("ed", ("", "e"), 4),
)


def other_forms(word: str) -> list[str]:
    """Guess at a word's other forms, the likeliest first. The index says which of them are words."""
    guesses = [word[:-1]] if word.endswith("s") and not word.endswith(("ss", "is")) else []
    for ending, others, shortest in _ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= shortest:
            guesses += [stem + other for other in others]
    guesses.append(word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s"))
    return [form for form in dict.fromkeys(guesses) if len(form) >= SHORTEST_FORM and form not in FUNCTION_WORDS]
