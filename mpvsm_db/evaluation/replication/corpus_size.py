"""Agreement on word pairs against the size of the corpus, which the paper holds fixed."""

from dataclasses import replace

from ...progress import Progress
from ..markdown import markdown_table
from .charts import Curve, Panel
from .findings import Finding
from .recipes import FEATURE_NAMES, Recipe, with_controls
from .run import Run


def corpus_size(run: Run, progress: Progress) -> Finding:
    name, counts = run.sets.pairs.name, run.settings.headline_clusters[:2]
    shares = [0.5**times for times in range(run.settings.halvings, -1, -1)]
    kinds = with_controls([Recipe(method, k) for method in FEATURE_NAMES for k in counts])
    series = {kind: [replace(kind, corpus_share=share) for share in shares] for kind in kinds}
    scores = run.agreement([r for recipes in series.values() for r in recipes], "avg_sim", progress)
    [whole] = [row.occurrences for row in run.db.corpora() if row.corpus == run.corpus]
    sizes = [round(share * whole) for share in shares]
    labels = {size: _abbreviated(size) for size in sizes}

    def curve(kind: Recipe) -> Curve:
        points = dict(zip(sizes, (scores[recipe] for recipe in series[kind]), strict=True))
        colour = (1, *counts).index(kind.clusters)
        return Curve(kind.label, points, colour, is_control=kind.random_clusters)

    lines = [
        [f"{kind.features}, {kind.label}", *(scores[recipe].rounded for recipe in recipes)]
        for kind, recipes in series.items()
    ]
    coverage = ["Pairs covered", *(f"{scores[r].coverage:.0%}" for r in series[kinds[0]])]
    return Finding(
        f"Spearman's ρ on {name} against the corpus's size, by AvgSim",
        [
            markdown_table(["Words, about", *map(_abbreviated, sizes)], [*lines, coverage]),
            "Each column trains on twice as many of the corpus's documents as the one before.",
        ],
        [
            {**recipe.columns(), "corpus_share": recipe.corpus_share, **score.columns()}
            for recipe, score in scores.items()
        ],
        [
            Panel(
                features,
                "Words in the corpus",
                f"ρ on {name}",
                [curve(kind) for kind in kinds if kind.method == method],
                labels,
            )
            for method, features in FEATURE_NAMES.items()
        ],
    )


def _abbreviated(number: int) -> str:
    unit, suffix = next(
        (unit, suffix)
        for unit, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k"), (1, ""))
        if number >= unit or unit == 1
    )
    return f"{number / unit:.3g}{suffix}"
