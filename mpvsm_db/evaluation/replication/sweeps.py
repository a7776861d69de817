"""Scores at each K, as curves and as a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..markdown import markdown_table
from .charts import Curve
from .recipes import Recipe
from .scores import Score

K_AXIS = "K, clusters for each word"


def curve_and_control(
    label: str, colour: int, recipes: Sequence[Recipe], scores: Mapping[Recipe, Score]
) -> list[Curve]:
    """A curve through recipes that differ in K, and one through their random controls."""

    def through(label: str, recipes: Sequence[Recipe]) -> Curve:
        points = {r.clusters: scores[r] for r in recipes if isinstance(r.clusters, int)}
        combined = next((scores[r] for r in recipes if isinstance(r.clusters, tuple)), None)
        return Curve(label, points, colour, combined=combined)

    control = through(f"{label}, random clusters", [recipe.random_control for recipe in recipes])
    return [through(label, recipes), replace(control, is_control=True)]


def curves_table(corner: str, groups: Mapping[str, Sequence[Curve]]) -> str:
    """A line for each curve of each named group."""
    lines = {
        f"{group}, {curve.label}": {
            **{f"K={k}": score for k, score in curve.points.items()},
            **({"combined": curve.combined} if curve.combined else {}),
        }
        for group, curves in groups.items()
        for curve in curves
    }
    columns = dict.fromkeys(column for line in lines.values() for column in line)
    return markdown_table(
        [corner, *columns],
        (
            [name, *(line[column].rounded if column in line else "" for column in columns)]
            for name, line in lines.items()
        ),
    )
