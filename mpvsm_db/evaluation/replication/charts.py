"""Drawing correlations against K or against a corpus's size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..plotting import colour_of
from .scores import Score

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PANEL_INCHES = (4.6, 3.5)


@dataclass(frozen=True, slots=True)
class Curve:
    label: str
    points: Mapping[int, Score]
    colour: int
    """A curve and its control share a colour."""
    is_control: bool = False
    combined: Score | None = None
    """Drawn as a square past the last point, as in the paper."""


@dataclass(frozen=True, slots=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    tick_labels: Mapping[int, str] = field(default_factory=dict)
    """For those values of x that aren't to be shown as they are."""


def draw(panels: Sequence[Panel], path: Path) -> None:
    """Panels side by side on one scale, over one legend."""
    from matplotlib.figure import Figure

    width, height = _PANEL_INCHES
    figure = Figure(figsize=(width * len(panels), height), dpi=100, layout="constrained")
    [row] = figure.subplots(1, len(panels), sharey=True, squeeze=False)
    for axes, panel in zip(row, panels, strict=True):
        _draw_panel(axes, panel)
    row[0].set_ylabel(panels[0].y_label)
    handles, labels = row[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path)


def _draw_panel(axes: "Axes", panel: Panel) -> None:
    ticks = {x: panel.tick_labels.get(x, str(x)) for curve in panel.curves for x in curve.points}
    past_the_end = max(ticks) * 3
    for curve in panel.curves:
        colour, fill = colour_of(curve.colour), "none" if curve.is_control else "full"
        xs, scores = list(curve.points), list(curve.points.values())
        style = "o--" if curve.is_control else "o-"
        values = [score.value for score in scores]
        axes.plot(xs, values, style, color=colour, fillstyle=fill, ms=4, label=curve.label)
        if not curve.is_control:
            lows, highs = zip(*(score.interval for score in scores), strict=True)
            axes.fill_between(xs, lows, highs, color=colour, alpha=0.12, linewidth=0)
        if curve.combined:
            ticks[past_the_end] = "combined"
            axes.plot(past_the_end, curve.combined.value, "s", color=colour, fillstyle=fill)
    axes.set(title=panel.title, xlabel=panel.x_label, xscale="log")
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
