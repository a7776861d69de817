"""Checking sources and dividing them into parts for workers."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import file_digest
from itertools import chain, groupby

from mpvsm_db.errors import SourceError

from .discovery import Folder, discover
from .formats import Format, Options
from .gigaword import GIGAWORD
from .options import LoadOptions
from .records import Part
from .refusals import MULTISTREAM_INDEX, Refusal, refusal_of
from .sources import Source, reading
from .tables.delimited import open_delimited
from .tables.dividing import TableSource
from .tables.files import FileReader, table_reader
from .text import PLAIN_TEXT
from .wikipedia.dump import MEDIAWIKI_DUMP
from .wikipedia.sql_dump import SQL_DUMP

# The first to recognise a source reads it. Plain text takes all but tables and what it refuses.
FORMATS = (
    MEDIAWIKI_DUMP,
    SQL_DUMP,
    GIGAWORD,
    PLAIN_TEXT,
)
_EXAMPLES_SHOWN = 5
_NO_COLUMNS = Refusal("without columns", "Leave out --text, --id, --date and --keep.")
_AMONG_TEXT = Refusal("a table among text files", "Name its column of text with --text.")

logger = logging.getLogger("mpvsm")


def plan_files(
    arguments: Sequence[str], options: LoadOptions
) -> tuple[Iterator[Part], list[TableSource], list[Source]]:
    """Check files, folders and pipes.

    Return the parts of those without columns, the rest, and all that will be read.
    """
    survey = _Survey(options)
    found = [discover(argument, alone=len(arguments) == 1) for argument in arguments]
    for entry in found:
        if isinstance(entry, Folder):
            survey.examine_folder(entry)
        else:
            survey.examine(entry, named=True)
    survey.report_refusals(found)
    survey.drop_copies()

    sources = [source for source, _ in survey.readable.values()]
    sizes_known = not any(source.is_pipe for source in sources)
    shared = Options(options.lines, sum(source.size for source in sources) if sizes_known else 0)
    tables, formats = [], {}
    for source, reader in survey.readable.values():
        if isinstance(reader, Format):
            formats[source.path] = reader
        else:
            share = shared.share(source.size)
            tables.append(TableSource(partial(reader, source), share, not source.is_pipe))
    readable = _with_unique_ids([source for source in sources if source.path in formats])
    runs = groupby(readable, key=lambda source: formats[source.path])
    return chain.from_iterable(format.plan(run, shared) for format, run in runs), tables, sources


@dataclass(slots=True)
class _Survey:
    """Each source's reader or refusal, by its real path, so that one given twice counts once."""

    options: LoadOptions
    readable: dict[str, tuple[Source, Format | FileReader]] = field(default_factory=dict)
    refused: dict[str, Refusal] = field(default_factory=dict)
    dump_folders: set[str] = field(default_factory=set)

    def examine(self, source: Source, *, named: bool) -> None:
        if source.path in self.readable or (source.path in self.refused and not named):
            return
        self.refused.pop(source.path, None)
        head = source.head()
        reader: Format | FileReader | None
        reader = next((format for format in FORMATS if format.recognizes(source, head)), None)
        if reader in (None, PLAIN_TEXT):
            reader = table_reader(source, head, self.options) or reader
        if isinstance(reader, Format) and self.options.columns:
            if reader is not PLAIN_TEXT or not named or self.options.lines:
                self.refused[source.path] = _NO_COLUMNS
                return
            reader = open_delimited
        if isinstance(reader, Format):
            reader.check(source, head, Options(self.options.lines))
            if reader is MEDIAWIKI_DUMP:
                self.dump_folders.add(os.path.dirname(source.label))
        if reader:
            self.readable[source.path] = source, reader
        elif refusal := refusal_of(source, head):
            self.refused[source.path] = refusal

    def examine_folder(self, folder: Folder) -> None:
        """A table among text files is likelier to be about them than to hold more of them."""
        paths = {source.path for source in folder.files} - self.readable.keys()
        for source in folder.files:
            self.examine(source, named=False)
        paths &= self.readable.keys()
        tables = {path for path in paths if not isinstance(self.readable[path][1], Format)}
        for path in tables if tables != paths else ():
            del self.readable[path]
            self.refused[path] = _AMONG_TEXT

    def drop_copies(self) -> None:
        """A text file that is one document has its own name for an id, and so is no copy."""
        alike = defaultdict(list)
        for source, reader in self.readable.values():
            if not source.is_pipe and (reader is not PLAIN_TEXT or self.options.lines):
                alike[source.size].append(source)
        originals: dict[bytes, Source] = {}
        for source in chain.from_iterable(group for group in alike.values() if len(group) > 1):
            with reading(source.label), open(source.path, "rb") as file:
                original = originals.setdefault(file_digest(file, "sha256").digest(), source)
            if original is not source:
                logger.warning("Left out %s, a copy of %s.", source.label, original.label)
                del self.readable[source.path]

    def refusal(self, source: Source) -> Refusal | None:
        """An index beside its dump is expected, in a folder or from a shell's `*.bz2`."""
        refusal = self.refused.get(source.path)
        beside_dump = os.path.dirname(source.label) in self.dump_folders
        return None if refusal is MULTISTREAM_INDEX and beside_dump else refusal

    def report_refusals(self, found: Iterable[Source | Folder]) -> None:
        """Raise for a source that the user named, and warn of those in their folders."""
        left_out: dict[str, str] = {}
        for entry in found:
            if isinstance(entry, Folder):
                left_out |= self._left_out_of(entry)
            elif refusal := self.refusal(entry):
                raise SourceError(f"{entry.label} is {refusal.kind}.", refusal.remedy)
        if left_out:
            logger.warning("Left out %s.", _listing(left_out))

    def _left_out_of(self, folder: Folder) -> dict[str, str]:
        left_out = {
            source.label: refusal.kind
            for source in folder.files
            if (refusal := self.refusal(source))
        } | dict.fromkeys(folder.special_files, "not a regular file")
        if not any(source.path in self.readable for source in folder.files):
            contents = f"only {_listing(left_out)}" if left_out else "no files, or only hidden ones"
            raise SourceError(
                f"The folder {folder.label} has nothing to read: it holds {contents}.",
                "Give a folder of tables, plain text files or MediaWiki XML dumps.",
            )
        return left_out


def _listing(kinds: dict[str, str]) -> str:
    examples = [f"{label} ({kind})" for label, kind in kinds.items()][:_EXAMPLES_SHOWN]
    if len(kinds) > len(examples):
        examples.append(f"and {len(kinds) - len(examples):,} more")
    files = "1 file" if len(kinds) == 1 else f"{len(kinds):,} files"
    return f"{files} that can't be loaded: {', '.join(examples)}"


def _with_unique_ids(sources: list[Source]) -> list[Source]:
    """If short ids clash, as for `a/notes.txt` and `b/notes.txt`, use the paths as given."""
    if len({source.id for source in sources}) == len(sources):
        return sources
    return [source if source.is_pipe else replace(source, id=source.label) for source in sources]
