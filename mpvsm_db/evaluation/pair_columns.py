"""Which columns of a table hold the words, the score and each rater's score."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from ..errors import SourceError
from .pair_table import Row, Table, number_in

_WORD = re.compile(r"(word|w|term|lemma|item|text|sentence)[ _-]?[12ab]", re.IGNORECASE)
_SCORE = re.compile(
    r"((human|gold|mean|average|avg|score|sim|similarity|relatedness|rating|simlex999)[ _()-]*)+",
    re.IGNORECASE,
)
_RATER = re.compile(r"(r|rater|annotator|judge|subject|participant)[ _-]?\d+", re.IGNORECASE)
_ROW_NUMBER = re.compile(r"#|((pair|item|row)[ _]?)?(id|no\.?)|index|unnamed: 0", re.IGNORECASE)
_PART_OF_SPEECH = re.compile(r"[nvajr]|nn|vb|jj|rb|noun|verb|adj|adv", re.IGNORECASE)
_MOST_CATEGORIES = 12
_FEWEST_ROWS_COUNTED = 4


def word_columns(table: Table, chosen: Sequence[str | int]) -> list[int]:
    """The two columns that are compared."""
    if chosen:
        if len(columns := _found(table, chosen)) != 2:
            raise SourceError("A pair has two different columns.", "Give --word-column twice.")
        return columns
    untagged = [
        column
        for column in table.texts
        if not all(_PART_OF_SPEECH.fullmatch(row[column]) for row in table.rows if row[column])
    ]
    for columns in (
        list(table.texts),
        _named(table, table.texts, _WORD),
        untagged,
        [*untagged[:2], *(column for column in untagged[2:] if not _is_category(table, column))],
    ):
        if len(columns) == 2:
            return columns
    raise SourceError(
        f"In {table.path}, the words could be in any two of columns {table.describe(table.texts)}.",
        "Give --word-column twice, each time with a column's heading or number.",
    )


def score_columns(table: Table, chosen: Sequence[str | int]) -> tuple[int | None, list[int]]:
    """The column of scores, or None where it is the raters' mean; and the raters' columns."""
    columns = [column for column in table.numbers if not _numbers_the_rows(table, column)]
    columns = columns or list(table.numbers)
    raters = _named(table, columns, _RATER)
    raters = raters if len(raters) > 1 else []
    if len(given := _found(table, chosen)) > 1:
        return None, given
    if not given and raters == columns:
        return None, raters
    # A column beyond the headings may be the decimals of a score, split off at their comma.
    named = _named(table, columns, _SCORE) if all(map(table.name, columns)) else []
    for score in given or columns:
        others = [column for column in columns if column != score]
        for group in (raters, others):
            if len(group) > 1 and all(_is_mean(row, score, group) for row in table.rows):
                return score, group
    for candidates in (given, columns, named):
        if len(candidates) == 1:
            return candidates[0], []
    raise SourceError(
        f"In {table.path}, the score could be in any of columns {table.describe(columns)}.",
        "Give --score-column with a column's heading or number. "
        "If each is one rater's, repeat it for each.",
    )


def _found(table: Table, chosen: Sequence[str | int]) -> list[int]:
    everything = range(max(len(row.cells) for row in table.rows))
    columns = []
    for choice in map(str, chosen):
        # Numbers come first, because raters' columns are often headed 1, 2, 3.
        matches = [column for column in everything if str(column + 1) == choice] or [
            column for column in everything if table.name(column).casefold() == choice.casefold()
        ]
        if len(matches) != 1:
            raise SourceError(
                f"{table.path} has {'several columns' if matches else 'no column'} {choice!r}.",
                f"Its columns are {table.describe(everything)}.",
            )
        columns += matches
    return list(dict.fromkeys(columns))


def _named(table: Table, columns: Sequence[int], pattern: re.Pattern[str]) -> list[int]:
    return [column for column in columns if pattern.fullmatch(table.name(column))]


def _is_category(table: Table, column: int) -> bool:
    return len({row[column] for row in table.rows}) <= min(_MOST_CATEGORIES, len(table.rows) / 4)


def _numbers_the_rows(table: Table, column: int) -> bool:
    name = table.name(column)
    if name:
        return bool(_ROW_NUMBER.fullmatch(name))
    if table.heading and column < table.texts[0]:
        return True  # as pandas and R write an index
    cells = [row[column] for row in table.rows]
    return (
        len(cells) >= _FEWEST_ROWS_COUNTED
        and all(cell.isdecimal() and number_in(cell) is not None for cell in cells)
        and all(int(later) == int(earlier) + 1 for earlier, later in pairwise(cells))
    )


def _is_mean(row: Row, score: int, raters: Sequence[int]) -> bool:
    """Whether the score is the raters' mean, to the decimals that it is written with."""
    stated = number_in(row[score])
    given = [value for column in raters if (value := number_in(row[column])) is not None]
    if stated is None or not given:
        return True  # a faulty row says nothing either way
    decimals = len(re.split("[.,]", f"{row[score]}.")[1])
    return abs(fmean(given) - stated) <= 0.51 * 0.1 ** min(max(decimals, 1), 2)
