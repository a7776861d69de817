"""Results as a picture: a panel for each kind of set, and a dot and interval for each result."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import QueryError
from .results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SUFFIXES = (".png", ".svg", ".pdf")
# Okabe and Ito's colours, which stay distinct under colour blindness.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vPX*"
# They would treble the rows, and nearly repeat Spearman's.
_NOT_DRAWN = ("pearson", "harmonic_mean")
_LONGEST_NAME = 50
_MOST_INCHES = 200


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuse a path that can't take a plot, so that a caller can find out before scoring."""
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise QueryError(f"Can't draw to {path}.", f"End its name with {' or '.join(_SUFFIXES)}.")
    if not Path(path).parent.is_dir():
        raise QueryError(f"There is no folder {Path(path).parent}.", "Make it, or choose another.")


def draw(results: Sequence[Result], path: str | os.PathLike[str]) -> None:
    check_destination(path)
    import matplotlib
    from matplotlib.figure import Figure

    models = list(dict.fromkeys(row.model for row in results))
    panels: dict[str, list[Result]] = {}
    for row in results:
        if row.metric not in _NOT_DRAWN:
            title = "rater variance" if row.measure == "similarity_variance" else row.kind
            panels.setdefault(title, []).append(row)
    heights = [len(rows) / len(models) * (0.16 + 0.11 * len(models)) for rows in panels.values()]

    # A dollar sign in a name is not mathematics.
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}):
        inches = min(sum(heights) + 0.4 * len(panels) + 1, _MOST_INCHES)
        figure = Figure(figsize=(9, inches), layout="constrained")
        grid = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)
        for [axes], (title, rows) in zip(grid, panels.items(), strict=True):
            _draw_panel(axes, title, rows, models)
        axes.set_xlabel("Score, with its 95% bootstrap interval. Coverage is on the right.")
        dots = [axes.plot([], [], _marker(i), color=colour_of(i))[0] for i in range(len(models))]
        figure.legend(dots, models, loc="outside upper center", ncols=4, frameon=False)
        figure.savefig(path, dpi=150)


def _draw_panel(axes: "Axes", title: str, results: Sequence[Result], models: list[str]) -> None:
    labels = list(dict.fromkeys((row.dataset, row.metric) for row in results))
    at_edge = axes.get_yaxis_transform()
    for row in results:
        model = models.index(row.model)
        y = labels.index((row.dataset, row.metric)) + 0.8 * ((model + 0.5) / len(models) - 0.5)
        colour = colour_of(model)
        if row.low is not None and row.high is not None:
            axes.plot([row.low, row.high], [y, y], color=colour, linewidth=1.5)
        if row.value is not None:
            axes.plot(row.value, y, _marker(model), color=colour, markersize=4.5)
        margin = f"{row.coverage:.0%}" + (", undefined" if row.value is None else "")
        axes.text(1.01, y, margin, transform=at_edge, color=colour, va="center", fontsize=7)
    for place in range(0, len(labels), 2):
        axes.axhspan(place - 0.5, place + 0.5, color="0.96", zorder=0)
    measures = ", ".join(dict.fromkeys(row.measure for row in results))
    axes.set_title(f"{title.capitalize()}, by {measures}", loc="left", fontweight="bold", size=9)
    axes.set_yticks(range(len(labels)), [_label(name, metric) for name, metric in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.axvline(0, color="0.5", linewidth=0.8, zorder=1)
    axes.grid(axis="x", color="0.85", linewidth=0.6)
    axes.tick_params(length=0)
    for spine in axes.spines.values():
        spine.set_visible(False)


def _label(dataset: str, metric: str) -> str:
    shown = dataset if len(dataset) <= _LONGEST_NAME else f"…{dataset[-_LONGEST_NAME:]}"
    return f"{shown}: {metric}"


def colour_of(model: int) -> str:
    return _COLOURS[model % len(_COLOURS)]


def _marker(model: int) -> str:
    return _MARKERS[model % len(_MARKERS)]
