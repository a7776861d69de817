"""From what a user names to the files and pipes that it stands for."""

import os
import stat
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mpvsm_db.errors import SourceError

from .sources import Source, reading

_UNSUPPORTED_SCHEMES = {
    "table:": "Export the table's text, one document a line, and give that file with --lines.",
    "wiki:": "Download its pages-articles dump from dumps.wikimedia.org and give that file.",
    "http://": "Download it and give the file.",
    "https://": "Download it and give the file.",
}


@dataclass(frozen=True, slots=True)
class Folder:
    label: str
    files: list[Source] = field(default_factory=list)
    special_files: list[str] = field(default_factory=list)
    """Broken links, sockets and the like."""


def discover(argument: str, *, alone: bool) -> Source | Folder:
    """Find what an argument names. Among several, a folder's name starts its files' ids."""
    if argument == "-":
        return Source.from_pipe("Standard input", "stdin", sys.stdin.buffer)
    label = _printable(argument)
    for scheme, remedy in _UNSUPPORTED_SCHEMES.items():
        if argument.startswith(scheme) and not os.path.exists(argument):
            raise SourceError(f"{label} can't be read: {scheme} isn't supported yet.", remedy)

    name = Path(os.path.abspath(argument)).name
    with reading(label):
        mode = os.stat(argument).st_mode
        if stat.S_ISREG(mode):
            return _file(argument, name)
        if not stat.S_ISDIR(mode):
            # A named pipe, such as the shell's <(command). It stays open until it has been read.
            return Source.from_pipe(label, _printable(name), open(argument, "rb"))

    folder = Folder(label)
    for path in _walk(Path(argument), visited=set()):
        if path.is_file():
            id = Path("" if alone else name) / path.relative_to(argument)
            folder.files.append(_file(str(path), id.as_posix()))
        else:
            folder.special_files.append(_printable(str(path)))
    return folder


def _file(path: str, id: str) -> Source:
    return Source.from_file(_printable(path), _printable(id), os.path.realpath(path))


def _printable(path: str) -> str:
    """Escape the bytes of a file's name that aren't UTF-8, which no database would store."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follow symbolic links, but enter no folder twice."""
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    with reading(_printable(str(folder))):
        for entry in sorted(folder.iterdir()):
            if entry.name.startswith("."):
                continue
            if entry.is_dir():
                yield from _walk(entry, visited)
            else:
                yield entry
