"""Finding a table's header, and the columns that a user names in it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from mpvsm_db.algorithms.tokens import MAX_KEY_LENGTH
from mpvsm_db.errors import SourceError

from ..options import LoadOptions
from .table import Table

HEADER_ROWS = 50
"""How many rows from the top the header is looked for in."""

_NAMES_SHOWN = 60
_TEXT_NAME = re.compile(
    r"(?:\w+ )?(?:text|body)"
    r"|(?:content|message|review|comment|description|abstract|sentence|feedback|transcript)s?"
)


class Chosen(NamedTuple):
    """Positions in a header."""

    text: list[int]
    id: int | None
    date: int | None
    keep: list[int]


def choose_columns(table: Table, options: LoadOptions) -> Chosen:
    """Find the columns that the options name, and the defaults for those that they don't."""
    id = table.key if options.id is None else options.id
    return Chosen(
        list(dict.fromkeys(_position(table, name) for name in options.text))
        or [_obvious_text(table)],
        None if id is None else _position(table, id),
        None if options.date is None else _position(table, options.date),
        list(dict.fromkeys(_position(table, name) for name in options.keep)),
    )


def folded(name: str) -> str:
    """A name without the differences that nobody means: case, and spaces or underscores."""
    composed = unicodedata.normalize("NFKC", name[:MAX_KEY_LENGTH])
    return " ".join(re.findall(r"[^\s_\-\ufeff]+", composed.casefold()))


def matches(row: Sequence[str], options: LoadOptions) -> int:
    """How many of the columns that are looked for a row names."""
    names = {folded(cell) for cell in row if len(cell) < 200}
    found = len(names.intersection(map(folded, options.columns)))
    return found + (not options.text and any(map(_TEXT_NAME.fullmatch, names)))


def header_position(rows: Sequence[Sequence[str]], options: LoadOptions) -> int:
    """Which of a table's first rows is its header. Titles and notes above it fill fewer cells."""
    filled = [[at for at, cell in enumerate(row) if cell.strip()] for row in rows]
    most = max(map(len, filled))
    scores, widest = [], -1
    for row, cells in zip(rows, filled, strict=True):
        found, last = matches(row, options), max(cells, default=-1)
        # Under a row that is as wide, a cell such as "comment" is likelier a value than a name.
        if last <= widest and found < (min(len(options.columns), 2) if options.text else 2):
            found = 0
        widest = max(widest, last)
        scores.append((found, 2 * len(cells) > most, bool(cells)))
    return scores.index(max(scores))


def _position(table: Table, name: str) -> int:
    found = [at for at, each in enumerate(table.names) if each == name] or [
        at for at, each in enumerate(table.names) if folded(each) == folded(name)
    ]
    if not found:
        raise SourceError(f"{table.label} has no column named {name!r}.", _listing(table))
    if len(found) > 1:
        raise SourceError(
            f"{table.label} has {len(found)} columns named {name!r}.",
            f"Give the exact name of one, or rename it. {_listing(table)}",
        )
    return found[0]


def _obvious_text(table: Table) -> int:
    named = [at for at, name in enumerate(table.names) if name]
    found = [at for at in named if _TEXT_NAME.fullmatch(folded(table.names[at]))] or named
    if len(found) != 1:
        raise SourceError(
            f"Which column of {table.label} holds the text?",
            f"Name it with --text COLUMN, or text= in Python. {_listing(table)}",
        )
    return found[0]


def _listing(table: Table) -> str:
    names = [f"{name!r:.80}" for name in table.names if name]
    if len(names) > _NAMES_SHOWN:
        names[_NAMES_SHOWN:] = [f"and {len(names) - _NAMES_SHOWN:,} more"]
    return f"Its columns are: {', '.join(names) or 'none'}."
