"""Figure 4: whether variance between prototypes predicts variance between raters (section 4.4)."""

from ...client import Model
from ...progress import Progress
from ..figures import rater_variance
from ..scoring import columns
from .charts import Panel
from .findings import Finding
from .recipes import sweeps_over
from .run import Run
from .scores import Score
from .sweeps import K_AXIS, curve_and_control, curves_table

_SUBSETS = {"variance_spearman": "all pairs", "variance_spearman_outer": "outer quartiles"}


def figure4(run: Run, progress: Progress) -> Finding:
    pairs = run.sets.pairs
    a, b, _ = columns(pairs.items)

    def score(model: Model) -> dict[str, Score]:
        figures = rater_variance(model.similarity_variance(a, b), pairs.items)
        return {_SUBSETS[metric]: Score.of(figure) for metric, figure in figures.items()}

    # One prototype has no variance, so random clusters are the only control.
    sweeps = sweeps_over(*run.settings.combined)
    recipes = [r for sweep in sweeps.values() for one in sweep for r in (one, one.random_control)]
    found = run.ask_each(recipes, pairs, score, progress)
    scores = {
        subset: {recipe: found[recipe][subset] for recipe in recipes}
        for subset in found[recipes[0]]
    }
    curves = {
        subset: [
            curve
            for colour, (features, sweep) in enumerate(sweeps.items())
            for curve in curve_and_control(features, colour, sweep, of_subset)
        ]
        for subset, of_subset in scores.items()
    }
    return Finding(
        "Figure 4: Spearman's ρ between the variance of the K × K similarities and the raters'",
        [
            curves_table("Pairs and features", curves),
            "The outer quartiles leave out the middle half of the pairs, by mean rating.",
        ],
        [
            {**recipe.columns(), "pairs": subset, **each.columns()}
            for subset, of_subset in scores.items()
            for recipe, each in of_subset.items()
        ],
        [Panel(subset, K_AXIS, "ρ with raters' variance", c) for subset, c in curves.items()],
    )
