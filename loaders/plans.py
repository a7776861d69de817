"""A load's parts, with what a later load needs in order to read the same sources."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

from mpvsm_db.errors import SourceError
from mpvsm_db.progress import Progress, ignore_progress

from .discovery import fetched
from .options import LoadOptions
from .planning import plan_files
from .records import Part
from .tables.columnar import open_frame
from .tables.dividing import TableSource, row_batches
from .tables.mappings import open_dicts
from .tables.relation import PREFIX, open_relation, qualified
from .tables.table import Reading
from .text import text_parts
from .wikimedia.names import names_a_wiki

Path = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Plan:
    """Parts, to be iterated once. What `reading` counts is complete after that."""

    parts: Iterable[Part]
    reading: Reading
    sources: Sequence[str] | None = None
    """None if they can't be read again."""
    close: Callable[[], None] = lambda: None
    """Let go of the table that is being read, if the load stops early."""
    stamp: Sequence[object] | None = None
    """Changes if a source does. None unless they are all files."""
    relations: Sequence[str] = ()
    """The sources that are tables, whose readers alone may read their text."""

    def __iter__(self) -> Iterator[Part]:
        return iter(self.parts)

    def record(self) -> dict[str, Any]:
        """The arguments that `open_plan` needs to read the same again, as JSON has them."""
        record = {"sources": self.sources, "options": asdict(self.reading.options)}
        return record | ({"tables": self.relations} if self.relations and not self.sources else {})


def plan_parts(sources: Sequence[Path], url: str | None = None, **options: Any) -> Plan:
    """Check all the sources now, and return their parts lazily, in a stable order.

    A source is a file, a folder, "-" for standard input, or `table:NAME` in the database at
    `url`. `options` are the fields of LoadOptions. Raises SourceError; so may iterating and
    reading, for faults deep in a file.
    """
    given = [sources] if isinstance(sources, str | os.PathLike) else sources
    return _plan(given, given, LoadOptions(**options), url)


@contextmanager
def open_plan(
    sources: Sequence[Path],
    options: LoadOptions,
    url: str,
    progress: Progress = ignore_progress,
    before_fetching: Callable[[], None] = lambda: None,
) -> Iterator[Plan]:
    """`plan_parts`, with any `wiki:NAME` downloaded first. Read the parts within the block."""
    if options.columns and (wiki := next(filter(names_a_wiki, sources), None)):
        raise SourceError(f"{wiki} has no column named {options.columns[0]!r}.", "Leave it out.")
    with (
        fetched(sources, progress, before_fetching) as paths,
        closing(_plan(sources, paths, options, url)) as plan,
    ):
        yield plan


def plan_rows(rows: Any, options: LoadOptions) -> Plan:
    """The parts of a DataFrame, or of an iterable of dicts."""
    reading = Reading(options)
    table = TableSource(partial(open_frame if hasattr(rows, "columns") else open_dicts, rows))
    return _begun([table], (), reading, None)


def plan_texts(texts: Iterable[str], options: LoadOptions) -> Plan:
    """The parts of an iterable of strings."""
    if options.columns:
        raise SourceError(
            f"{options.columns[0]!r} names a column, but this isn't a DataFrame or dicts.",
            "Omit it.",
        )
    if options.lines:
        raise SourceError("lines=True is for files.", "Leave it out: each str is a document.")
    return Plan(text_parts(texts), Reading(options))


def lasting_name(source: Path, url: str | None) -> str:
    """A name for the source that holds in any folder and under any search path."""
    if not _names_a_relation(source):
        return str(source) if names_a_wiki(source) else os.path.abspath(source)
    if url is None:
        raise SourceError(f"{source} is in a database.", "Give that database's URL.")
    return qualified(str(source), url)


def file_stamp(path: str) -> tuple[str, int, int]:
    """What changes when a file is written or replaced."""
    status = os.stat(path)
    return os.path.realpath(path), status.st_size, status.st_mtime_ns


def _names_a_relation(source: Path) -> bool:
    return isinstance(source, str) and source.startswith(PREFIX) and not os.path.exists(source)


def _plan(
    sources: Sequence[Path], paths: Sequence[Path], options: LoadOptions, url: str | None
) -> Plan:
    if not sources:
        raise SourceError("No source was given.", "Give a file, a folder, or - for standard input.")
    relations = {path: lasting_name(path, url) for path in paths if _names_a_relation(path)}
    files = [os.fspath(path) for path in paths if path not in relations]
    parts, tables, read = plan_files(list(dict.fromkeys(files)), options)
    for name in dict.fromkeys(relations.values()):
        share = 0 if files else 1 / len(relations)
        tables.append(TableSource(partial(open_relation, name, str(url)), share))

    reading = Reading(options)
    rereadable = all(
        path != "-" and (os.path.isfile(path) or os.path.isdir(path)) for path in files
    )
    recorded = [relations.get(source) or lasting_name(source, url) for source in sources]
    plan = _begun(tables, parts, reading, recorded if rereadable else None)
    if rereadable and not relations:
        return replace(plan, stamp=[(source.id, *file_stamp(source.path)) for source in read])
    return replace(plan, relations=list(relations.values()))


def _begun(
    tables: Sequence[TableSource],
    others: Iterable[Part],
    reading: Reading,
    sources: Sequence[str] | None,
) -> Plan:
    """Read the first batch now, so that a wrong column is met before a load begins."""
    if not tables:
        return Plan(others, reading, sources)
    batches = row_batches(tables, reading)
    return Plan(chain(list(islice(batches, 1)), batches, others), reading, sources, batches.close)
