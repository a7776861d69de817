"""A file of rated pairs as a table: its separator, its heading and the lines that hold data."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import SourceError
from .files import numbered_lines

# Each may be a rater's, and each is tried as the mean of the others.
MAX_COLUMNS = 1000

# The earlier is less likely to be part of a word or a number.
_SEPARATORS = ("\t", ";", ",", "|", ":", " ")
_LINES_TRIED = 500
_LONGEST_NUMBER = 100
# Scores are summed and squared.
_LARGEST_NUMBER = 1e100
_NUMBER = re.compile(r"[-+]?(\d++[.,]?\d*+|[.,]\d++)(e[-+]?\d++)?", re.IGNORECASE)
_COMMENT = re.compile(r'\s*"?(#+(?!\w)|//)\s*')
# What a row with no data holds: nothing, or one of Markdown's rules and fences.
_FILLER = re.compile(r"[-=:+_\s]*|```\w*")
_WORD_HEADING = re.compile(r"(\b|_)word(\b|_)|[^\W\d][ _]?[12]$", re.IGNORECASE)
_NO_VALUE = re.compile(r"|-+|\?|na|n/a|nan|null|none|-?inf(inity)?|#\S+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    text: str
    cells: Sequence[str]
    is_comment: bool = False

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def __str__(self) -> str:
        return f"{self.text.strip()!r:.80}"

    def names_words(self, columns: Sequence[int]) -> bool:
        """Whether these cells read as headings, such as "word" or "w1", rather than as words."""
        return any(_WORD_HEADING.search(self[column]) for column in columns)

    @property
    def could_be_pair(self) -> bool:
        numbers = sum(number_in(cell) is not None for cell in self.cells)
        return numbers > 0 and sum(map(bool, self.cells)) - numbers >= 2


@dataclass(frozen=True, slots=True)
class Table:
    """`texts` and `numbers` are the columns that mostly hold each. `ignored` rows are no data."""

    path: Path
    heading: Row | None
    rows: Sequence[Row]
    ignored: Sequence[Row]
    texts: Sequence[int]
    numbers: Sequence[int]

    def name(self, column: int) -> str:
        return self.heading[column] if self.heading else ""

    def describe(self, columns: Sequence[int]) -> str:
        """Columns by number, with their headings or their first values."""
        return ", ".join(
            f"{column + 1} ({self.name(column) or self.rows[0][column]!r:.30})"
            for column in columns
        )


def number_in(cell: str) -> float | None:
    """A cell's number, with a decimal point or a decimal comma."""
    if len(cell) > _LONGEST_NUMBER:
        return None
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").removesuffix("%").rstrip()
    if _NUMBER.fullmatch(text) and abs(value := float(text.replace(",", "."))) < _LARGEST_NUMBER:
        return value
    return None


def has_no_value(cell: str) -> bool:
    return bool(_NO_VALUE.fullmatch(cell))


def read_table(path: Path, encoding: str | None) -> Table:
    """Split the lines by the first separator under which many are two words and a number."""
    lines = numbered_lines(path, encoding)
    separator = _separator(lines[:_LINES_TRIED])
    rows = [_row(*line, separator) for line in lines]
    rows = [row for row in rows if not _FILLER.fullmatch("".join(row.cells))]
    if wide := next((r for r in rows if len(r.cells) > MAX_COLUMNS and not r.is_comment), None):
        raise SourceError(
            f"Line {wide.line} of {path} has over {MAX_COLUMNS:,} columns, the limit.",
            "Give rows of two words and a score, each on a line of its own.",
        )
    texts, numbers = _kinds_of_column([r for r in rows if r.could_be_pair and not r.is_comment])

    def holds_data(row: Row) -> bool:
        filled = [row[column] for column in numbers if not has_no_value(row[column])]
        return row.could_be_pair and bool(filled) and None not in map(number_in, filled)

    first = next((row for row in rows if holds_data(row) and not row.is_comment), None)
    if first is None or len(texts) < 2:
        raise SourceError(
            f"Found no judgements in {path}, which begins {lines[0][1]!r:.80}",
            "Give rows of two words and a score, or a set listed by `mpvsm evaluate --help`.",
        )
    above = [row for row in rows if row.line < first.line]
    heading = _heading(above, texts, numbers)
    # A first row that is faulty must be reported like any other, and not pass for a title.
    if heading and not heading.is_comment:
        start = heading.line + 1
    else:
        start = next(row.line for row in rows if _fills(row, texts) and not row.is_comment)
    data = [
        row
        for row in rows
        if row.line >= start and not row.is_comment and not (heading and row.cells == heading.cells)
    ]
    used = {row.line for row in [*data, heading] if row}
    return Table(path, heading, data, [row for row in rows if row.line not in used], texts, numbers)


def _separator(lines: Sequence[tuple[int, str]]) -> str:
    fits = {each: sum(_row(*line, each).could_be_pair for line in lines) for each in _SEPARATORS}
    # Not simply the best: under spaces, a title with a year in it looks like one more pair.
    return next(each for each, rows in fits.items() if 2 * rows >= max(fits.values()))


def _row(line: int, text: str, separator: str) -> Row:
    comment = _COMMENT.match(text)
    # "#" may also head a column of row numbers.
    if comment and text.startswith(f"#{separator}") and separator != " ":
        comment = None
    content = text[comment.end() :] if comment else text
    if separator == " ":
        content = " ".join(content.split())
    try:
        # A line at a time, so that a stray quote can't swallow the rows after it.
        cells = next(csv.reader([content], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        cells = [content]
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, text, cells, bool(comment))


def _kinds_of_column(rows: Sequence[Row]) -> tuple[list[int], list[int]]:
    texts, numbers = [], []
    for column in range(max((len(row.cells) for row in rows), default=0)):
        cells = [row[column] for row in rows if row[column]]
        numeric = sum(number_in(cell) is not None for cell in cells)
        if numeric and 2 * numeric >= sum(not has_no_value(cell) for cell in cells):
            numbers.append(column)
        elif 2 * len(cells) > len(rows):
            texts.append(column)
    return texts, numbers


def _heading(above: Sequence[Row], texts: Sequence[int], numbers: Sequence[int]) -> Row | None:
    """The last row above the data that names each kind of column, and if any can, its words."""
    # A comment that splits into other cells than there are columns is prose.
    width = max(*texts, *numbers) + 1
    named = [
        row
        for row in above
        if _fills(row, texts) and not all(has_no_value(row[column]) for column in numbers)
        if len(row.cells) == width or not row.is_comment
    ]
    preferred = [row for row in named if row.names_words(texts)] or named
    return preferred[-1] if preferred else None


def _fills(row: Row, texts: Sequence[int]) -> bool:
    return sum(bool(row[column]) for column in texts) >= 2
