"""What an evaluation found."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..client import Rows
from ..errors import QueryError

if TYPE_CHECKING:
    import pandas


class Result(NamedTuple):
    """One figure with its 95% interval. None is undefined, as when all answers are alike."""

    model: str
    dataset: str
    kind: str
    measure: str
    metric: str
    value: float | None
    low: float | None
    high: float | None
    coverage: float
    items: int


class Difference(NamedTuple):
    """A model's figure less the baseline's, with an interval from the same resamples of both."""

    model: str
    baseline: str
    dataset: str
    measure: str
    metric: str
    difference: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True)
class Evaluation:
    """Every figure, each later model's differences from the first, and remarks for the reader."""

    results: Rows[Result]
    differences: Rows[Difference]
    remarks: list[str]

    def result(
        self, metric: str = "spearman", *, dataset: str | None = None, model: str | None = None
    ) -> Result:
        """The one result that fits."""
        found = [
            row
            for row in self.results
            if row.metric == metric and dataset in (None, row.dataset)
            if model in (None, row.model)
        ]
        if len(found) != 1:
            raise QueryError(
                f"{len(found)} results fit, not one.",
                "Name a metric, dataset and model as they stand in `results`.",
            )
        return found[0]

    def to_dataframe(self) -> "pandas.DataFrame":
        """The results in pandas."""
        return self.results.to_dataframe()

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw the results to a .png, .svg or .pdf file."""
        from .plotting import draw

        draw(self.results, path)

    def __repr__(self) -> str:
        return "\n\n".join([*map(repr, self._tables()), *self.remarks])

    def _repr_html_(self) -> str:
        remarks = [Rows([(remark,) for remark in self.remarks], ["remark"])] if self.remarks else []
        return "".join(table._repr_html_() for table in [*self._tables(), *remarks])

    def _tables(self) -> "list[Rows[Result] | Rows[Difference]]":
        return [self.results, self.differences] if self.differences else [self.results]
