"""How a build's processes share large values: in files, and through the database where need be."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any, BinaryIO, Generic, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..db.journal import PIECE_BYTES, Journal
from .packing import pack, unpack

Value = TypeVar("Value")

OWN_FOLDER: ContextVar[Path | None] = ContextVar("own_folder", default=None)
"""Where a worker that can't see the build's folder keeps its copies."""

_fetching = threading.Lock()


@dataclass(frozen=True, slots=True)
class Shared(Generic[Value]):
    """A handle that is cheap to send to a worker. The value's arrays are mapped, not copied."""

    path: Path
    copy: tuple[Journal, str] | None
    """Where the database has it."""

    @property
    def name(self) -> str:
        return self.path.name

    def load(self) -> Value:
        """Map the value. Its memory is given back when the last reference to it goes."""
        with _fetching:
            if self.copy and not self._file().exists():
                journal, name = self.copy
                self._write(partial(_write_all, journal.read(name)))
        return cast("Value", unpack(self._file()))

    def kept(self) -> Value:
        """The value, which a worker loads once for all the tasks of a model."""
        return cast("Value", _load_once(self))

    def save(self, value: Value) -> None:
        self._write(partial(pack, value))
        if self.copy:
            journal, name = self.copy
            with self._file().open("rb") as file:
                journal.write(name, iter(partial(file.read, PIECE_BYTES), b""))

    def _file(self) -> Path:
        own = OWN_FOLDER.get()
        return own / f"{self.path.parent.name}-{self.name}" if own else self.path

    def _write(self, fill: Callable[[Any], None]) -> None:
        """Other processes may be making the same file, so it appears whole."""
        with NamedTemporaryFile(dir=self._file().parent, delete=False) as file:
            fill(file)
        os.replace(file.name, self._file())


_load_once = lru_cache(maxsize=6)(Shared.load)
forget_kept_values = _load_once.cache_clear


def _write_all(pieces: Iterable[bytes], file: BinaryIO) -> None:
    file.writelines(pieces)


@dataclass(frozen=True, slots=True)
class Workspace:
    """A private folder that lasts for one build."""

    folder: Path
    journal: Journal | None = None
    """Where results wait for a build that resumes."""
    scratch: Journal | None = None
    """How values reach workers on other machines."""

    @contextmanager
    def inner(self) -> Iterator["Workspace"]:
        """A workspace within this one, for one step."""
        # After an error, workers may still be writing. The build's own folder goes last.
        with TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as folder:
            yield replace(self, folder=Path(folder))

    def share(self, name: str, value: Value) -> Shared[Value]:
        """Write a value for other processes to map."""
        copy = (self.scratch, f"{self.folder.name}/{name}") if self.scratch else None
        shared: Shared[Value] = Shared(self.folder / name, copy)
        shared.save(value)
        return shared

    def record(self, name: str) -> Shared[Any]:
        """The handle of a value that is worth keeping through a crash, saved yet or not."""
        return Shared(self.folder / name, (self.journal, name) if self.journal else None)

    def scratch_array(self, name: str, length: int, dtype: DTypeLike) -> NDArray[Any]:
        """An array on disk, for what grows with the corpus. Only this process sees it."""
        array = np.memmap(self.folder / name, dtype, "w+", shape=length)
        # A full disk would otherwise kill the process when it first wrote to the array.
        if hasattr(os, "posix_fallocate") and length:
            with open(self.folder / name, "r+b") as file:
                os.posix_fallocate(file.fileno(), 0, array.nbytes)
        return np.asarray(array)
