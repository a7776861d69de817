"""Figure 4: whether variance between prototypes predicts variance between raters (section 4.4)."""

from ...progress import Progress, portion
from ..figures import Answers, rater_variance
from ..markdown import markdown_table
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

    def score(answers: Answers) -> dict[str, Score]:
        figures = rater_variance(answers, pairs.items)
        return {_SUBSETS[metric]: Score.of(figure) for metric, figure in figures.items()}

    sweeps = sweeps_over(*run.settings.combined)
    recipes = [r for sweep in sweeps.values() for one in sweep for r in (one, one.random_control)]
    found = run.ask_each(
        recipes,
        pairs,
        lambda model: score(model.similarity_variance(a, b)),
        portion(progress, 0, 0.9),
    )
    # One prototype has no variance. Its cosine shows how much similarity alone predicts.
    singles = [sweep[0].single_control for sweep in sweeps.values()]
    found |= run.ask_each(
        singles, pairs, lambda model: score(model.avg_sim(a, b)), portion(progress, 0.9, 1)
    )
    scores = {
        subset: {recipe: found[recipe][subset] for recipe in found} for subset in found[recipes[0]]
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
            "One prototype has no variance. As a control, here is its cosine in that place:",
            markdown_table(
                ["Features", *scores],
                (
                    [r.features, *(each.with_interval for each in found[r].values())]
                    for r in singles
                ),
            ),
        ],
        [
            {**recipe.columns(), "pairs": subset, **each.columns()}
            for subset, of_subset in scores.items()
            for recipe, each in of_subset.items()
        ],
        [Panel(subset, K_AXIS, "ρ with raters' variance", c) for subset, c in curves.items()],
    )
