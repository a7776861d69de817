"""CSV and TSV."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice

from mpvsm_db.errors import SourceError

from ..options import LoadOptions
from ..sources import Source
from ..text import MAX_DOCUMENT_BYTES
from .columns import HEADER_ROWS, header_position, matches
from .table import PART_CHARACTERS, Cells, Reading, Table, in_batches
from .text_files import open_lines

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 200
# Enough to spread the cost of a call, and few enough for lines that are whole books.
LINES_AT_ONCE = 16
# A row costs something however short it is.
_CHARACTERS_PER_LINE = 64

Record = tuple[int, list[str]]


@contextmanager
def open_delimited(source: Source, reading: Reading) -> Iterator[Table]:
    """Read a file's header, whatever its delimiter and whatever stands above it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    with open_lines(source, reading.options.encoding) as (lines, done):
        sample = list(islice(lines, _SAMPLE_LINES))
        if not "".join(sample).strip():
            raise SourceError(f"{source.label} is empty.", "Check that it was written in full.")
        likeliest = "\t" if source.name.suffix.lower() in (".tsv", ".tab") else ","
        delimiter, header, last_line = _layout(sample, likeliest, reading.options)
        if "".join(sample[: last_line - 1 - "".join(header).count("\n")]).strip():
            reading.note(f"The header of {source.label} is at line {last_line}.")
        rest = chain(sample[last_line:], lines)
        body = _Body(rest, last_line + 1, delimiter, header, source.label, reading, done)
        yield Table(source.label, [name.strip() for name in header], body.read, unit="line")


def has_header(lines: Sequence[str]) -> bool:
    """Whether text whose name says nothing starts like a table with a column of text."""
    options = LoadOptions()
    _, header, last_line = _layout(lines[:HEADER_ROWS], ",", options)
    is_terse = all(len(name.split()) <= 2 for name in header)
    return last_line == 1 and len(header) > 1 and is_terse and matches(header, options) > 0


def _layout(
    sample: Sequence[str], likeliest: str, options: LoadOptions
) -> tuple[str, list[str], int]:
    """The delimiter that best reveals a header, the header, and the line that it ends on."""
    layouts = []
    for delimiter in _DELIMITERS:
        reader = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
        numbered = [(reader.line_num, row) for row in reader if row][:HEADER_ROWS] or [(0, [])]
        rows = [row for _, row in numbered]
        at = header_position(rows, options)
        header = rows[at]
        # One line that happens to split doesn't make a header of a single column's value.
        as_wide = sum(len(row) == len(header) for row in rows[at:]) if len(header) > 1 else 0
        fit = matches(header, options), as_wide * (2 * as_wide > len(rows) - at)
        layouts.append((*fit, delimiter == likeliest, len(header), delimiter, header, numbered[at]))
    *_, delimiter, header, (last_line, _) = max(layouts)
    return delimiter, header, last_line


@dataclass(slots=True)
class _Body:
    """The lines under a header."""

    lines: Iterator[str]
    line: int
    """The number of the next."""
    delimiter: str
    header: list[str]
    label: str
    reading: Reading
    done: Callable[[], float]

    def read(self, positions: Sequence[int]) -> Iterator[Cells]:
        was_regular = True
        while block := self._block():
            if was_regular and (columns := self._regular_columns(block)):
                numbers = range(self.line, self.line + len(block))
                self.line += len(block)
                yield Cells(numbers, [columns[at] for at in positions], self.done())
            else:
                rows = list(self._rows(self._records(block)))
                was_regular = len(rows) == len(block)
                yield from in_batches(rows, positions, self.done)

    def _block(self) -> list[str]:
        block: list[str] = []
        size = 0
        while size < PART_CHARACTERS and (run := list(islice(self.lines, LINES_AT_ONCE))):
            block += run
            size += sum(map(len, run)) + _CHARACTERS_PER_LINE * len(run)
        return block

    def _parsed(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)

    def _regular_columns(self, block: list[str]) -> list[tuple[str, ...]] | None:
        """The usual case, at twice the speed: each line is a whole row of data."""
        try:
            columns = list(zip(*self._parsed(block), strict=True))
        except (csv.Error, ValueError):
            return None
        is_regular = (
            len(columns) == len(self.header)
            and len(columns[0]) == len(block)
            and all(map(str.strip, columns[0]))
            and self.header[-1] not in columns[-1]
        )
        return columns if is_regular else None

    def _records(self, block: list[str]) -> Iterator[Record]:
        """Each record that starts in a block, with the line that it starts on."""
        spanned: list[str] = []

        def remembered() -> Iterator[str]:
            for line in chain(block, self.lines):
                spanned.append(line)
                yield line

        records, end = self._parsed(remembered()), self.line + len(block)
        while self.line < end:
            try:
                yield self.line, next(records)
            except csv.Error as error:
                yield from self._misquoted(spanned, error)
            self.line += len(spanned)
            spanned.clear()

    def _misquoted(self, lines: list[str], error: csv.Error) -> Iterator[Record]:
        if self.delimiter == "\t":
            # Many programs write TSV without quoting, and then a cell may start with a quote.
            for number, line in enumerate(lines, self.line):
                yield number, line.removesuffix("\n").split("\t")
            return
        last = self.line + len(lines) - 1
        span = f"line {last}" if last == self.line else f"lines {self.line} to {last}"
        self.reading.reject(
            f"{span} of {self.label}",
            f"a quoted cell doesn't end properly ({error})",
            'Close the quote and write each " inside it as ""',
        )

    def _rows(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records that hold data, with a cell for each column."""
        width = len(self.header)
        named = max((at + 1 for at, name in enumerate(self.header) if name.strip()), default=0)
        for line, row in records:
            if not any(map(str.strip, row)) or _repeats(row, self.header):
                continue
            if len(row) == width:
                yield line, row
            elif len(row) >= named and not any(map(str.strip, row[width:])):
                yield line, row + [""] * (width - len(row))
            else:
                self.reading.reject(
                    f"line {line} of {self.label}",
                    f"the header has {width} cells and it has {len(row)}, from {row[0]!r:.60}",
                    "Put quotes around cells that hold the delimiter or a line break",
                )


def _repeats(row: list[str], header: list[str]) -> bool:
    """Exports that were joined end to end have their header again, perhaps after a BOM."""
    return (
        len(row) > 1
        and row[-1] == header[-1]
        and row[1:] == header[1:]
        and row[0].strip('\ufeff"') == header[0]
    )
