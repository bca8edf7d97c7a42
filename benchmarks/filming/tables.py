"""Prints scores as Markdown tables."""

F1 = ("content", "cuts")
"""Measures that are given as F1. The others are the share that is right."""


def cell(score, measure):
    right, total, false = score.right[measure], score.right[measure] + score.missed[measure], score.false[measure]
    if not total and not false:
        return "-"
    figure = score.f1(measure) if measure in F1 else right / max(total, 1)
    return f"{figure:.3f} ({right}/{total}{f', {false} false' if false else ''})"


def heading(*names):
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)
