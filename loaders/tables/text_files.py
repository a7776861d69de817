"""The lines of a table that is stored as text."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from mpvsm_db.errors import SourceError

from ..sources import Source
from ..text import MAX_DOCUMENT_BYTES


@contextmanager
def open_lines(
    source: Source, encoding: str | None
) -> Iterator[tuple[Iterator[str], Callable[[], float]]]:
    """Give a source's lines with Unix line ends, and the share of it that has been read."""
    is_utf8 = codecs.lookup(encoding or "utf-8").name == "utf-8"
    with (
        source.open() as (stream, tell),
        io.TextIOWrapper(stream, "utf-8-sig" if is_utf8 else encoding) as text,
    ):

        def lines() -> Iterator[str]:
            number = 1
            try:
                for line in iter(partial(text.readline, MAX_DOCUMENT_BYTES + 1), ""):
                    if len(line) > MAX_DOCUMENT_BYTES:
                        raise SourceError(
                            f"Line {number} of {source.label} is over "
                            f"{MAX_DOCUMENT_BYTES >> 20} MB, the limit for one document.",
                            "Put each row on a line of its own, and split any that is so long.",
                        )
                    yield line
                    number += 1
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    number += error.object.count(b"\n", 0, error.start)
                raise SourceError(
                    f"{source.label} is not {encoding or 'UTF-8'}, at line {number}.",
                    "Save it as UTF-8, or name its encoding: files from Windows often need "
                    "--encoding cp1252 or --encoding utf-16.",
                ) from error

        yield lines(), lambda: tell() / source.size if source.size else 0.0
