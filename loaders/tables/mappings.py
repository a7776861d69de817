"""Rows that name their own columns: JSON Lines, and dicts from Python."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

from mpvsm_db.errors import SourceError

from ..sources import Source
from .columns import folded
from .table import Cells, Reading, Table, as_text, in_batches
from .text_files import open_lines

# A key may be absent from most rows, so one that is named is looked for much further.
_SAMPLE_ROWS = 100
_SEARCHED_ROWS = 20_000

Numbered = tuple[int, Mapping[Any, Any]]


@contextmanager
def open_json_lines(source: Source, reading: Reading) -> Iterator[Table]:
    """Read the first lines of a file, for their keys."""
    with open_lines(source, reading.options.encoding) as (lines, done):
        objects = _objects(lines, source.label, reading)
        yield _table(source.label, "line", objects, reading, done)


@contextmanager
def open_dicts(items: Iterable[Any], reading: Reading) -> Iterator[Table]:
    """Draw the first items of an iterable, for their keys."""

    def mappings() -> Iterator[Numbered]:
        for number, item in enumerate(items, 1):
            if isinstance(item, Mapping):
                yield number, item
            else:
                reading.reject(f"row {number} of the iterable", f"{item!r:.60} isn't a dict")

    yield replace(_table("the iterable", "row", mappings(), reading), numbered=True)


def _objects(lines: Iterable[str], label: str, reading: Reading) -> Iterator[Numbered]:
    decode = json.JSONDecoder(strict=False).decode
    for number, line in enumerate(lines, 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            value = decode(line)
            if not isinstance(value, dict):
                raise ValueError(f"{line[:60]!r} has no keys")
        except (ValueError, RecursionError) as error:
            reading.reject(
                f"line {number} of {label}",
                f"it isn't a JSON object ({str(error).replace('line 1 ', '')})",
                "Write one whole object on each line",
            )
        else:
            yield number, value


def _table(
    label: str,
    unit: str,
    rows: Iterator[Numbered],
    reading: Reading,
    done: Callable[[], float] = float,
) -> Table:
    sample = []
    keys: dict[Any, None] = {}
    unseen = set(map(folded, reading.options.columns))
    for row in rows:
        sample.append(row)
        unseen -= {folded(str(key)) for key in row[1] if key not in keys}
        keys |= dict.fromkeys(row[1])
        if len(sample) >= (_SEARCHED_ROWS if unseen else _SAMPLE_ROWS):
            break
    if not sample:
        raise SourceError(f"{label} is empty.", "Check that it was written in full.")
    names = list(keys)

    def texts(wanted: list[Any]) -> Iterator[tuple[int, list[str]]]:
        for number, row in chain(sample, rows):
            try:
                yield number, [as_text(row.get(key)) for key in wanted]
            except RecursionError:
                reading.reject(f"{unit} {number} of {label}", "a value is nested too deeply")

    def read(positions: Sequence[int]) -> Iterator[Cells]:
        return in_batches(texts([names[at] for at in positions]), range(len(positions)), done)

    return Table(label, list(map(str, names)), read, unit)
