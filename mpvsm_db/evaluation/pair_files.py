"""Reading rated pairs of words or texts from a table, however it was saved."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

from ..errors import SourceError
from .files import ReadingOptions, name_of
from .judgements import RatedPair, TextPairs, WordPairs
from .pair_columns import score_columns, word_columns
from .pair_table import Row, Table, has_no_value, number_in, read_table

_PART_OF_SPEECH_SUFFIX = re.compile(r"(?<=.)[-_.][nvjar]$", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_FEWEST_WORDS_IN_TEXT = 4
_LINES_LISTED = 10


def read_pairs(path: Path, options: ReadingOptions) -> WordPairs | TextPairs:
    """Every row is a pair, an error or a remark."""
    table = read_table(path, options.encoding)
    words = word_columns(table, options.word_columns)
    score, raters = score_columns(table, options.score_columns)
    _refuse_mixed_marks(table, raters if score is None else [score])

    pairs, skipped = [], []
    for row in table.rows:
        try:
            pairs.append(_pair(row, words, score, raters))
        except ValueError as fault:
            # An empty row may still have its number, as when pandas wrote it.
            is_empty = not any(row[c] for c in (*words, *raters, score) if c is not None)
            if not (is_empty or options.skip_bad_rows):
                raise SourceError(
                    f"Line {row.line} of {path} {fault}: {row}",
                    "Correct it, or give --skip-bad-rows to leave out such rows and list them.",
                ) from None
            skipped.append(f"left out line {row.line}, which {fault}: {row}")
    if not pairs:
        raise SourceError(f"No row of {path} has two words and a score.", "Check the columns.")

    # The same file with other scores is another set, and mustn't replace its stored results.
    chosen = ", ".join(map(str, options.score_columns))
    name = f"{name_of(path)} ({chosen})" if chosen else name_of(path)
    remarks = [*_remarks(table, words), *skipped]
    if median(len(pair.a.split()) for pair in pairs) >= _FEWEST_WORDS_IN_TEXT:
        return TextPairs(name, pairs, remarks)
    return WordPairs(name, _without_suffixes(pairs), remarks)


def _pair(row: Row, words: list[int], score: int | None, raters: list[int]) -> RatedPair[str]:
    def number(column: int) -> float:
        if (value := number_in(row[column])) is None:
            raise ValueError(f"has no number in column {column + 1}")
        return value

    for column in words:
        if not row[column]:
            raise ValueError(f"has no word in column {column + 1}")
    each = tuple(number(column) for column in raters if not has_no_value(row[column]))
    if score is None and not each:
        raise ValueError("has no rater's score")
    rating = fmean(each) if score is None else number(score)
    return RatedPair(row[words[0]], row[words[1]], rating, each)


def _refuse_mixed_marks(table: Table, columns: Sequence[int]) -> None:
    """Beside 7.5, the comma of 1,234 may be a decimal mark or may group thousands."""
    cells = [(row.line, row[column]) for row in table.rows for column in columns]
    numbers = [(line, cell) for line, cell in cells if number_in(cell) is not None]
    for mark, other in (",.", ".,"):
        marked = [(line, cell) for line, cell in numbers if mark in cell]
        if marked and any(other in cell for _, cell in numbers):
            line, cell = marked[0]
            if all(_THOUSANDS.fullmatch(cell) for _, cell in marked):
                raise SourceError(
                    f"In line {line} of {table.path}, {cell} could be a decimal or be in "
                    f"thousands, since other scores have {other!r} for a decimal mark.",
                    "Write every score with the same decimal mark, and no other.",
                )


def _remarks(table: Table, words: Sequence[int]) -> list[str]:
    remarks = []
    if table.ignored:
        lines = [str(row.line) for row in table.ignored]
        more = f" and {len(lines) - _LINES_LISTED:,} more" if len(lines) > _LINES_LISTED else ""
        remarks.append(
            f"took line{'s' * (len(lines) > 1)} {', '.join(lines[:_LINES_LISTED])}{more} "
            f"for a title or comment: {table.ignored[0]}"
        )
    heading = table.heading
    # With no name for a word's column in it, a heading may be a pair with a misspelt score.
    if heading and not heading.names_words(words):
        remarks.append(f"took line {heading.line} for the heading: {heading}")
    return remarks


def _without_suffixes(pairs: list[RatedPair[str]]) -> list[RatedPair[str]]:
    """Drop parts of speech, as in "pond-n", if every word has one. Alone, "vitamin-a" is a word."""
    suffix = _PART_OF_SPEECH_SUFFIX
    if not all(suffix.search(pair.a) and suffix.search(pair.b) for pair in pairs):
        return pairs
    return [replace(pair, a=suffix.sub("", pair.a), b=suffix.sub("", pair.b)) for pair in pairs]
