"""From the paths that a user gives to a list of sources, each with an id of its own."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..errors import SourceError
from .sources import Source, reading


class Found(NamedTuple):
    source: Source
    folder: str | None
    """The folder that the user gave, or None if they named the source itself."""


def discover(arguments: Sequence[str]) -> list[Found]:
    """List the sources in order: as given, and sorted within a folder. Each comes once."""
    found: dict[str, Found] = {}
    for argument in dict.fromkeys(arguments):
        for entry in _expand(argument, alone=len(set(arguments)) == 1):
            found.setdefault(entry.source.path, entry)
    return _with_unique_ids(list(found.values()))


def _expand(argument: str, *, alone: bool) -> Iterator[Found]:
    if argument == "-":
        yield Found(Source.from_pipe("Standard input", "stdin", sys.stdin.buffer), None)
        return
    if argument.startswith(("table:", "wiki:", "http://", "https://")) and not os.path.exists(
        argument
    ):
        raise SourceError(
            f"{argument} is a kind of source that can't be read yet.",
            "Save its text or its dump to a file, and give that file.",
        )
    with reading(_printable(argument)):
        mode = os.stat(argument).st_mode
        path = Path(os.path.abspath(argument))
        if stat.S_ISDIR(mode):
            files = list(_walk(Path(argument), set()))
            if not files:
                raise SourceError(
                    f"The folder {argument} has no files, or only hidden ones.",
                    "Give a folder that holds text files or MediaWiki XML dumps.",
                )
            prefix = Path("" if alone else path.name)
            for file in files:
                yield Found(_file(str(file), prefix / file.relative_to(argument)), argument)
        elif stat.S_ISREG(mode):
            yield Found(_file(argument, Path(path.name)), None)
        else:
            yield Found(Source.from_pipe(argument, path.name, open(path, "rb")), None)  # noqa: SIM115


def _file(path: str, id: Path) -> Source:
    return Source.from_file(_printable(path), _printable(id.as_posix()), os.path.realpath(path))


def _printable(path: str) -> str:
    """Escape the bytes of a file's name that aren't UTF-8, which no database would store."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follow symbolic links, but enter no folder twice."""
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    with reading(_printable(str(folder))):
        entries = sorted(folder.iterdir())
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _walk(entry, visited)
        elif entry.is_file():
            yield entry


def _with_unique_ids(found: list[Found]) -> list[Found]:
    """Where short ids clash, use the paths as given."""
    uses = Counter(source.id for source, _ in found)
    return [
        Found(replace(source, id=source.label) if uses[source.id] > 1 else source, folder)
        for source, folder in found
    ]
