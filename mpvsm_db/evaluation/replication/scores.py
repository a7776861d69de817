"""Rank correlations with their intervals, as the tables show them."""

import math
from dataclasses import dataclass, field
from typing import Any, Self

from ..figures import Figure, Floats, interval

_RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Score:
    """A figure and its bootstrap values. NaN is undefined, as when all answers are alike."""

    value: float
    coverage: float
    resampled: Floats = field(repr=False, compare=False)

    @classmethod
    def of(cls, figure: Figure) -> Self:
        # One seed for all, so that the difference of two scores is paired.
        return cls(figure.value, figure.coverage, figure.resampled(_RESAMPLES, seed=0))

    def __sub__(self, other: "Score") -> "Score":
        return Score(self.value - other.value, self.coverage, self.resampled - other.resampled)

    @property
    def interval(self) -> tuple[float, float]:
        return interval(self.resampled)

    @property
    def rounded(self) -> str:
        return "undefined" if math.isnan(self.value) else f"{self.value:z.2f}"

    @property
    def with_interval(self) -> str:
        if math.isnan(self.value):
            return self.rounded
        low, high = self.interval
        return f"{self.rounded} ({low:z.2f}, {high:z.2f})"

    def columns(self) -> dict[str, Any]:
        """The score as the last cells of a CSV row."""
        low, high = self.interval
        cells = {"spearman": self.value, "low": low, "high": high, "coverage": self.coverage}
        return {name: None if math.isnan(cell) else round(cell, 4) for name, cell in cells.items()}
