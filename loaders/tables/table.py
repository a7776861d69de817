"""What the reader of a source with columns provides."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any, NamedTuple

from mpvsm_db.errors import SourceError

from ..options import LoadOptions

PART_ROWS = 20_000
PART_CHARACTERS = 4 << 20
_BAD_ROWS_SHOWN = 100

logger = logging.getLogger("mpvsm")


class Cells(NamedTuple):
    """Some rows, by column. A missing value is the empty string."""

    numbers: Sequence[int]
    """Where each row is in its source."""
    columns: Sequence[Sequence[str]]
    done: float = 0.0
    """The share of the source that has been read, or 0 if that is unknown."""


@dataclass(frozen=True, slots=True)
class Table:
    """An open source, whose header has been read."""

    label: str
    names: Sequence[str]
    read: Callable[[Sequence[int]], Iterator[Cells]]
    """Yield the columns at these positions, once."""
    unit: str = "row"
    """What its numbers count."""
    types: Mapping[str, str] = field(default_factory=dict)
    """The PostgreSQL types of its columns, if it declares them."""
    key: str | None = None
    """The column that identifies its rows, if it declares one."""
    numbered: bool = False
    """Whether a row without an id is known by its number, and not by its content."""


@dataclass(slots=True)
class Reading:
    """A load's options, and what it finds out about its tables."""

    options: LoadOptions = field(default_factory=LoadOptions)
    quiet: bool = False
    kept_columns: dict[str, str | None] = field(default_factory=dict)
    """Each one's type, if its source declares it."""
    bad_rows: int = 0
    repeated_rows: int = 0

    def note(self, message: str) -> None:
        """Tell the user of a choice that was made for them."""
        if not self.quiet:
            logger.warning("%s", message)

    def reject(self, place: str, problem: str, remedy: str = "Mend it") -> None:
        """Stop at a row that can't be read, or report it if such rows are to be skipped."""
        if not self.options.skip_bad_rows:
            raise SourceError(
                f"Can't read {place}: {problem}.",
                f"{remedy}, or leave out such rows with --skip-bad-rows.",
            )
        self.bad_rows += 1
        if self.bad_rows <= _BAD_ROWS_SHOWN:
            self.note(f"Skipped {place}: {problem}.")
        elif self.bad_rows == _BAD_ROWS_SHOWN + 1:
            self.note(f"More rows are skipped, from {place} on. They are only counted.")


def in_batches(
    rows: Iterable[tuple[int, Sequence[str]]],
    positions: Sequence[int],
    done: Callable[[], float] = float,
) -> Iterator[Cells]:
    """Gather numbered rows into batches of a bounded size."""
    rows = iter(rows)
    while True:
        numbers, batch, size = [], [], 0
        for number, row in rows:
            numbers.append(number)
            batch.append(row)
            size += len("".join(row))
            if size >= PART_CHARACTERS or len(batch) == PART_ROWS:
                break
        if not batch:
            return
        yield Cells(numbers, [[row[at] for row in batch] for at in positions], done())


def as_text(value: Any) -> str:
    """Write a typed value as a CSV file has it, so that every format gives the same result."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(value)
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        return as_text(value.tolist())
    if value is None or type(value).__name__ == "NAType" or value != value:  # NaN and NaT
        return ""
    if isinstance(value, float):
        # Spreadsheets have only floats, and pandas turns to them for a column with gaps.
        return str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, datetime) and not value.tzinfo and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | tuple):
        return ", ".join(map(as_text, value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    return str(value)
