"""A file of judgements as numbered lines, and what a user may say about how to read it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..errors import SourceError

Parsed = TypeVar("Parsed")

# A set is held in memory. The largest published ones have a few megabytes.
MAX_JUDGEMENT_BYTES = 256 << 20


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadingOptions:
    """A column is given by its heading, or by its number from 1."""

    encoding: str | None = None
    word_columns: Sequence[str | int] = ()
    score_columns: Sequence[str | int] = ()
    """One column of scores, or one for each rater."""
    skip_bad_rows: bool = False

    def __post_init__(self) -> None:
        for name in ("word_columns", "score_columns"):
            if isinstance(columns := getattr(self, name), str | int):
                object.__setattr__(self, name, [columns])


def name_of(path: Path) -> str:
    """What results call a file. Its folder tells one set's dev.txt from another's."""
    return f"{path.parent.name}/{path.name}"


def numbered_lines(path: Path, encoding: str | None) -> list[tuple[int, str]]:
    """The lines that aren't blank."""
    try:
        if path.stat().st_size > MAX_JUDGEMENT_BYTES:
            raise SourceError(
                f"{path} is over {MAX_JUDGEMENT_BYTES >> 20} MB, the limit for judgements.",
                "Check that it is the right file, or split it into several.",
            )
        text = path.read_text(encoding or "utf-8").removeprefix("\ufeff")
    except OSError as error:
        raise SourceError(f"Can't read {path}: {error.strerror}.", "Check its path.") from None
    except UnicodeError:
        raise SourceError(
            f"{path} isn't text in {encoding or 'UTF-8'}.",
            "Save it as CSV in UTF-8, or name its encoding, as in --encoding cp1252 or utf-16.",
        ) from None
    except LookupError:
        raise SourceError(
            f"There is no encoding named {encoding!r}.", "Try utf-8, cp1252 or utf-16."
        ) from None
    # Not splitlines(), which also breaks at characters that these texts contain.
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise SourceError(f"{path} has no judgements: it is empty.", "Check that it was saved.")
    return lines


def parse_lines(
    path: Path, encoding: str | None, parse: Callable[[str], Parsed], expected: str
) -> list[Parsed]:
    """An item from every line. `expected` describes a line, for one that doesn't fit."""
    items = []
    for number, line in numbered_lines(path, encoding):
        try:
            items.append(parse(line))
        except (ValueError, LookupError):
            raise SourceError(
                f"Can't read line {number} of {path}: {line!r:.80}", f"It should hold {expected}."
            ) from None
    return items
