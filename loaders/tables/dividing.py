"""From tables to parts. This runs in one process for every row, so it does only what it must:
ids, digests, repeats and the order of dates. Workers clean the rest.
"""

import pickle
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import repeat
from tempfile import TemporaryFile
from typing import NamedTuple

from mpvsm_db.errors import NoRowsError, SourceError

from ..digests import SEPARATOR, digests
from ..text import MAX_DOCUMENT_BYTES
from .columns import Chosen, choose_columns, folded
from .dates import DateOrder, parse_date
from .repeats import Ledger
from .rows import RowBatch
from .table import Reading, Table

# An id or a kept value. Kept values are stored as jsonb, which holds 256 MB.
MAX_VALUE_LENGTH = 10_000_000
_NUMBER_BITS = 40


class TableSource(NamedTuple):
    open: Callable[[Reading], AbstractContextManager[Table]]
    share: float = 1.0
    rereadable: bool = True


def row_batches(
    sources: Sequence[TableSource], reading: Reading
) -> Generator[RowBatch, None, None]:
    """Yield each row of the tables once. Every header is checked before the first batch."""
    for source in sources[1:]:
        if source.rereadable:
            with source.open(Reading(reading.options, quiet=True)) as table:
                choose_columns(table, reading.options)

    seen = _SeenRows(reading)
    for number, source in enumerate(sources):
        with source.open(reading) as table:
            chosen = choose_columns(table, reading.options)
            if number == 0:
                _note_columns(table, chosen, reading)
            batches = _identified(table, chosen, source.share, reading)
            if chosen.date is not None:
                batches = _with_date_order(batches, reading)
            yield from seen.new_rows(table, batches)
    if not seen.any:
        raise NoRowsError(f"There are no rows in {table.label}.", "Check that it holds the data.")


def _note_columns(table: Table, chosen: Chosen, reading: Reading) -> None:
    """The first table gives the kept columns their names."""
    kept = [table.names[at] for at in chosen.keep]
    reading.kept_columns = {name: table.types.get(name) for name in kept}
    if not reading.options.text:
        reading.note(f"The text is the column {table.names[chosen.text[0]]!r}.")


def _identified(table: Table, chosen: Chosen, share: float, reading: Reading) -> Iterator[RowBatch]:
    date = [] if chosen.date is None else [chosen.date]
    content = [*chosen.text, *date, *chosen.keep]
    # Rows that differ only in a column that isn't loaded are still different rows.
    identity = sorted(range(len(table.names)), key=lambda at: folded(table.names[at]))
    if chosen.id is not None or table.numbered:
        identity = [] if chosen.id is None else [chosen.id]
    positions = list(dict.fromkeys([*content, *identity]))
    twins, done = Ledger(), 0.0

    for cells in table.read(positions):
        raw = column = dict(zip(positions, cells.columns, strict=True))
        if not table.types:
            column = raw | {at: list(map(str.strip, raw[at])) for at in (*chosen.keep, *identity)}
        if chosen.id is not None:
            ids = column[chosen.id] if table.types else _whole_numbers(column[chosen.id])
        elif table.numbered:
            ids = list(map(str, cells.numbers))
        else:
            ids = _content_ids([column[at] for at in identity], twins)
        # One export writes 10.0 where another writes 10.
        values = (map(str.removesuffix, column[at], repeat(".0")) for at in (*date, *chosen.keep))
        rows = zip(*(raw[at] for at in chosen.text), *values, strict=True)
        batch = RowBatch(
            table.label,
            table.unit,
            cells.numbers,
            ids,
            digests=digests(map(SEPARATOR.join, rows)),
            texts=[raw[at] for at in chosen.text],
            dates=column[date[0]] if date else (),
            kept=dict(zip(reading.kept_columns, (column[at] for at in chosen.keep), strict=True)),
            share=share * (cells.done - done),
        )
        done = cells.done
        faults = dict(sorted(_faults(batch)))
        for at, (problem, remedy) in faults.items():
            reading.reject(batch.place(at), problem, remedy)
        yield batch.without(faults)


def _faults(batch: RowBatch) -> Iterator[tuple[int, tuple[str, str]]]:
    """The positions of rows that can't be stored, each with the problem and its remedy."""
    if "" in batch.ids:
        nameless = (at for at, id in enumerate(batch.ids) if not id)
        yield from zip(nameless, repeat(("it has no id", "Give it one")))
    long_text = f"its text is over {MAX_DOCUMENT_BYTES >> 20} MB, the limit for one document"
    long_value = f"its id or a kept value is over the limit of {MAX_VALUE_LENGTH:,} characters"
    for columns, limit, fault in (
        (batch.texts, MAX_DOCUMENT_BYTES, (long_text, "Split it into several rows")),
        ([batch.ids, *batch.kept.values()], MAX_VALUE_LENGTH, (long_value, "Shorten it")),
    ):
        for column in columns:
            if max(map(len, column), default=0) > limit:
                yield from ((at, fault) for at, cell in enumerate(column) if len(cell) > limit)


def _whole_numbers(ids: Sequence[str]) -> Sequence[str]:
    """pandas writes 12 as 12.0 in a column that once had a gap."""
    if all(id.endswith(".0") and id[:-2].isdecimal() for id in ids if id):
        return [id[:-2] for id in ids]
    return ids


def _content_ids(columns: Sequence[Sequence[str]], twins: Ledger) -> list[str]:
    """Ids that stay when other rows come and go. A table's identical rows are numbered."""
    hashes = digests(SEPARATOR.join(filter(None, row)) for row in zip(*columns, strict=True))
    times, _ = twins.add(hashes)
    return [
        f"{hashed % (1 << 64):016x}{f'-{earlier + 1}' if earlier else ''}"
        for hashed, earlier in zip(hashes, times.tolist(), strict=True)
    ]


def _with_date_order(batches: Iterable[RowBatch], reading: Reading) -> Iterator[RowBatch]:
    """Batches wait on disk from the first doubtful date until a later one settles it."""
    dates = DateOrder(reading.options.date_order)
    waiting, doubt = 0, ""
    with TemporaryFile() as spool:
        for batch in batches:
            dates.observe(batch.dates)
            if dates.doubtful:
                doubt = doubt or batch.place(batch.dates.index(dates.doubtful))
                pickle.dump(batch, spool)
                waiting += 1
                continue
            spool.seek(0)
            for _ in range(waiting):
                yield _dated(pickle.load(spool), dates.order, reading)
            waiting = 0
            yield _dated(batch, dates.order, reading)
    if dates.doubtful:
        raise SourceError(
            f"The date {dates.doubtful!r:.60} at {doubt} can be read in more than one way, "
            "and no other date in its column shows which.",
            "Add --date-order dmy if the day comes first, mdy if the month does, "
            "or ymd if the year does.",
        )


def _dated(batch: RowBatch, order: str | None, reading: Reading) -> RowBatch:
    batch = replace(batch, date_order=order)
    if not reading.options.skip_bad_rows:
        return batch
    # Only this process can report a row and go on.
    bad = []
    for at in range(len(batch.dates)):
        try:
            parse_date(batch.dates[at], order)
        except ValueError:
            batch.reject_date(at, reading)
            bad.append(at)
    return batch.without(bad)


class _SeenRows:
    """Drops a row that came before, and refuses another row under the same id."""

    def __init__(self, reading: Reading) -> None:
        self.any = False
        self._reading = reading
        self._ledger = Ledger()
        self._tables: list[tuple[str, str]] = []

    def new_rows(self, table: Table, batches: Iterable[RowBatch]) -> Iterator[RowBatch]:
        offset = len(self._tables) << _NUMBER_BITS
        self._tables.append((table.unit, table.label))
        for batch in batches:
            places = [offset + number for number in batch.numbers]
            times, firsts = self._ledger.add(digests(batch.ids), batch.digests, places)
            repeated = times.nonzero()[0].tolist()
            for at in repeated:
                if firsts[0, at] == batch.digests[at]:
                    self._reading.repeated_rows += 1
                else:
                    self._refuse(batch, at, int(firsts[1, at]))
            self.any |= bool(batch.ids)
            yield batch.without(repeated)

    def _refuse(self, batch: RowBatch, at: int, first_place: int) -> None:
        table, number = divmod(first_place, 1 << _NUMBER_BITS)
        unit, label = self._tables[table]
        self._reading.reject(
            batch.place(at),
            f"{unit} {number} of {label} has the same id, {batch.ids[at]!r:.80}, and other content",
            "Remove one of the two, choose an --id whose values are unique",
        )
