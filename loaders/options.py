"""What a user may say about how to read sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from mpvsm_db.errors import SourceError
from mpvsm_db.options import DATE_ORDERS, require_at_least

# Each becomes a column of a view, and PostgreSQL allows a view 1,600.
MAX_KEPT_COLUMNS = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class LoadOptions:
    """Columns are named in any letter case. `text` and `keep` take one name or several."""

    text: Sequence[str] = ()
    id: str | None = None
    date: str | None = None
    keep: Sequence[str] = ()
    date_order: str | None = None
    """How to read 01/02/03, where the column's other values don't settle it."""
    sheet: str | None = None
    encoding: str | None = None
    """Of CSV, TSV and JSON Lines, if it isn't UTF-8."""
    skip_bad_rows: bool = False
    lines: bool = False
    min_words: int = 0

    def __post_init__(self) -> None:
        for option in ("text", "keep"):
            given = getattr(self, option)
            names = () if given is None else [given] if isinstance(given, str | int) else given
            object.__setattr__(self, option, tuple(dict.fromkeys(map(str, names))))
        if len(self.keep) > MAX_KEPT_COLUMNS:
            raise SourceError(
                f"{len(self.keep):,} columns can't be kept: the limit is {MAX_KEPT_COLUMNS:,}.",
                "Keep those that you will group by, and join the others on the id.",
            )
        for option in ("id", "date", "sheet"):
            given = getattr(self, option)
            if not isinstance(given, str | int | None):
                raise SourceError(f"{option} can't be {given!r:.80}.", "Give one name.")
            object.__setattr__(self, option, None if given is None else str(given))
        require_at_least("min_words", self.min_words, 0)
        if self.date_order not in (None, *DATE_ORDERS):
            raise SourceError(
                f"There is no date order {self.date_order!r}.", f"Give {', '.join(DATE_ORDERS)}."
            )
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise SourceError(
                f"There is no encoding named {self.encoding!r}.", "Try utf-8, cp1252 or utf-16."
            ) from None

    @property
    def columns(self) -> list[str]:
        """Every column that is named."""
        return [name for name in (*self.text, self.id, self.date, *self.keep) if name is not None]
