"""Spreadsheets."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile, ZipFile

from mpvsm_db.errors import SourceError

from ..options import LoadOptions
from ..sources import Source
from .columns import HEADER_ROWS, folded, header_position, matches
from .table import Cells, Reading, Table, as_text, in_batches

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

# A sheet is read into memory whole.
MAX_WORKBOOK_BYTES = 4 << 30


class _Sheet(NamedTuple):
    cells: "CalamineSheet"
    header_row: int
    header: list[str]


@contextmanager
def open_workbook(source: Source, reading: Reading) -> Iterator[Table]:
    """Read the sheet that is named, or the only one that has the columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    with source.as_plain_file() as path, open(path, "rb") as file:
        _check_unpacked_size(path, source.label)
        try:
            with CalamineWorkbook.from_filelike(file) as workbook:
                sheet = _choose_sheet(workbook, source.label, reading.options)
        except CalamineError as error:
            raise SourceError(
                f"{source.label} can't be read as a spreadsheet: {error}.",
                "Save it again as .xlsx, without a password.",
            ) from error

    if sheet.header_row > 1:
        reading.note(f"The header of {source.label} is at row {sheet.header_row}.")

    def read(positions: Sequence[int]) -> Iterator[Cells]:
        body = islice(_rows(sheet.cells), sheet.header_row, None)
        rows = (row for row in enumerate(body, sheet.header_row + 1) if "".join(row[1]).strip())
        last = sheet.cells.total_height + 1
        return (c._replace(done=c.numbers[-1] / last) for c in in_batches(rows, positions))

    yield Table(source.label, [name.strip() for name in sheet.header], read)


def _check_unpacked_size(path: str, label: str) -> None:
    # An .xls file is no archive, and the reader has its own words for a damaged one.
    with suppress(BadZipFile, NotImplementedError, ValueError), ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise SourceError(
                f"{label} unpacks to over {MAX_WORKBOOK_BYTES >> 30} GB, a spreadsheet's limit.",
                "Save the sheet as CSV, which is read a piece at a time.",
            )


def _rows(cells: "CalamineSheet") -> Iterator[list[str]]:
    return (list(map(as_text, row)) for row in cells.iter_rows())


def _choose_sheet(workbook: "CalamineWorkbook", label: str, options: LoadOptions) -> _Sheet:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    known = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    remedy = f"Its sheets are: {', '.join(repr(each.name) for each in known)}."
    if options.sheet is None:
        names = [each.name for each in known if each.visible == SheetVisibleEnum.Visible]
    elif not (names := [s.name for s in known if folded(s.name) == folded(options.sheet)]):
        raise SourceError(f"{label} has no sheet named {options.sheet!r}.", remedy)

    sheets = []
    for name in names:
        cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if cells.start:
            top = list(islice(_rows(cells), cells.start[0] + HEADER_ROWS))
            at = header_position(top, options)
            sheets.append(_Sheet(cells, at + 1, top[at]))
    if not sheets:
        raise SourceError(f"{label} is empty.", remedy)
    best = max(matches(sheet.header, options) for sheet in sheets)
    chosen, *others = (sheet for sheet in sheets if matches(sheet.header, options) == best)
    if others:
        raise SourceError(
            f"Which sheet of {label} holds the text?", f"Name it with --sheet NAME. {remedy}"
        )
    return chosen
