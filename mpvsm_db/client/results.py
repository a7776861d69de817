"""Lists of results that print as tables and convert to DataFrames."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import MpvsmError
from .tables import html_table, text_table

if TYPE_CHECKING:
    import pandas

Item = TypeVar("Item")

_ROWS_SHOWN = 50
_WIDEST_CELL = 50


class _Table(list[Item]):
    columns: Sequence[str]

    def _records(self) -> Iterator[Any]:
        return iter(self)

    def to_dataframe(self) -> "pandas.DataFrame":
        """The same table in pandas."""
        try:
            import pandas
        except ImportError:
            raise MpvsmError("to_dataframe needs pandas.", "Run: pip install pandas") from None
        return pandas.DataFrame(list(self._records()), columns=list(self.columns))

    def _preview(self) -> tuple[list[Any], str]:
        records = self._records()
        shown = list(islice(records, _ROWS_SHOWN))
        hidden = sum(1 for _ in records)
        return shown, f"\n... and {hidden:,} more" if hidden else ""

    def __repr__(self) -> str:
        shown, remark = self._preview()
        return text_table(self.columns, shown, _WIDEST_CELL) + remark

    def _repr_html_(self) -> str:
        shown, remark = self._preview()
        return html_table(self.columns, shown) + remark


class Rows(_Table[Item]):
    """A list of named tuples."""

    def __init__(self, rows: Iterable[Item], columns: Sequence[str]) -> None:
        super().__init__(rows)
        self.columns = columns


class Batch(_Table[Item | None]):
    """A list with the answer for each input, in order, and None for an unknown word.

    As a table, it has the inputs beside each row of their answer.
    """

    def __init__(
        self,
        answers: Iterable[Item | None],
        inputs: Mapping[str, Sequence[Any]],
        answer_columns: Sequence[str],
    ) -> None:
        super().__init__(answers)
        self._inputs = inputs
        self.columns = [*inputs, *answer_columns]

    def _records(self) -> Iterator[Any]:
        blank = [None] * (len(self.columns) - len(self._inputs))
        for *inputs, answer in zip(*self._inputs.values(), self, strict=False):
            if answer is None or isinstance(answer, Rows):
                yield from ((*inputs, *row) for row in answer or [blank])
            else:
                yield (*inputs, *answer) if isinstance(answer, tuple) else (*inputs, answer)
