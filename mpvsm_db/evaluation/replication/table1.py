"""Table 1: prototype, exemplar and multi-prototype models on word pairs (section 4.2)."""

from collections.abc import Mapping, Sequence

from ...progress import Progress
from ..markdown import markdown_table
from . import published
from .findings import Finding
from .recipes import FEATURE_NAMES, Recipe, sweeps_over, with_controls
from .run import Run
from .scores import Score


def table1(run: Run, progress: Progress) -> Finding:
    settings, pairs = run.settings, run.sets.pairs
    rows = list(sweeps_over(1, "all", *settings.headline_clusters, settings.combined).values())
    recipes = [recipe for row in rows for recipe in row]
    scores = run.agreement(with_controls(recipes), "avg_sim", progress)
    own = {recipe: scores[recipe] for recipe in recipes}
    random = {r: scores[r.random_control] for r in recipes if r.is_clustered}
    over_single = {r: own[r] - scores[r.single_control] for r in recipes if r.clusters != 1}
    over_random = {recipe: own[recipe] - control for recipe, control in random.items()}
    return Finding(
        f"Table 1: Spearman's ρ on {pairs.name}, by AvgSim",
        [
            _table(rows, {"": own, ", random clusters": random}),
            f"The models know both words of {scores[recipes[0]].coverage:.1%} of the "
            f"{len(pairs.items):,} pairs. The others are scored at the median. In brackets is a "
            "95% bootstrap interval over pairs.",
            "The gain over each control, with both scored on the same resamples:",
            _table(rows, {", over one prototype": over_single, ", over random": over_random}),
            f"Published by {published.PAPER}, on WordSim-353:",
            _published_table(),
        ],
        [
            {**recipe.columns(), "quantity": quantity, **score.columns()}
            for quantity, found in (
                ("score", scores),
                ("gain over one prototype", over_single),
                ("gain over random clusters", over_random),
            )
            for recipe, score in found.items()
        ],
    )


def _table(rows: Sequence[Sequence[Recipe]], cells: Mapping[str, Mapping[Recipe, Score]]) -> str:
    """For each row of recipes, a line for each kind of cell, whose key ends the line's name."""
    return markdown_table(
        ["Features", *(recipe.size for recipe in rows[0])],
        (
            [row[0].features + kind, *(scores[r].with_interval if r in scores else "" for r in row)]
            for row in rows
            for kind, scores in cells.items()
        ),
    )


def _published_table() -> str:
    return markdown_table(
        ["Corpus and features", *published.TABLE_1_COLUMNS],
        (
            [f"{corpus} {FEATURE_NAMES[method]}", *(f"{value:.2f}" for value in values)]
            for (corpus, method), values in published.TABLE_1.items()
        ),
    )
