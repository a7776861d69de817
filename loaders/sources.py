"""A file or a pipe, opened and decompressed."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from tempfile import NamedTemporaryFile
from typing import IO, Any

from mpvsm_db.errors import SourceError

HEAD_BYTES = 32 << 10

_SIGNATURE_BYTES = 10
_SIGNATURES = {
    "gz": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
}
_OPENERS: dict[str | None, Callable[[IO[bytes]], Any]] = {
    "gz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
    None: lambda file: file,
}


class OverLimit(SourceError):
    """Raised where the source's name isn't known. Its cause completes "The file has ..."."""


@contextmanager
def reading(label: str) -> Iterator[None]:
    """Turn whatever goes wrong in reading a source into a SourceError that names it."""
    try:
        yield
    except OverLimit as error:
        raise SourceError(f"{label} has {error.cause}.", error.remedy) from error
    except EOFError as error:
        raise SourceError(
            f"{label} is cut short: it stops before its end.",
            "Download or copy it again, and compare its size or checksum with the original's.",
        ) from error
    except FileNotFoundError as error:
        raise SourceError(f"{label} does not exist.", "Check the path.") from error
    except (OSError, zlib.error, lzma.LZMAError, UnicodeDecodeError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise SourceError(
                f"{label} can't be read: {error.strerror}.", "Check the path and its permissions."
            ) from error
        raise SourceError(f"{label} is damaged: {error}.", "Download or copy it again.") from error


class _Pipe(io.RawIOBase):
    """A stream that can't seek, whose first bytes can be looked at before it is read."""

    def __init__(self, stream: IO[bytes], head_bytes: int) -> None:
        self.head = stream.read(head_bytes)
        self._unread_head = io.BytesIO(self.head)
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread_head.read(len(buffer)) or self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@dataclass(frozen=True, slots=True)
class Source:
    """One input. A file can be sent to a worker; a pipe is read once, by the planner."""

    label: str
    """What messages call it: the path as the user wrote it."""
    id: str
    """What its documents' ids are made from."""
    path: str
    size: int
    """Its bytes as stored, or 0 for a pipe."""
    compression: str | None
    pipe: _Pipe | None = None

    @classmethod
    def from_file(cls, label: str, id: str, path: str) -> "Source":
        with reading(label), open(path, "rb") as file:
            compression = _compression(file.read(_SIGNATURE_BYTES))
            return cls(label, id, path, file.seek(0, io.SEEK_END), compression)

    @classmethod
    def from_pipe(cls, label: str, id: str, stream: IO[bytes]) -> "Source":
        with reading(label):
            stored = _Pipe(stream, _SIGNATURE_BYTES)
            compression = _compression(stored.head)
            content = _OPENERS[compression](io.BufferedReader(stored))
            return cls(label, id, label, 0, compression, _Pipe(content, HEAD_BYTES))

    @property
    def is_pipe(self) -> bool:
        return self.pipe is not None

    @property
    def name(self) -> PurePath:
        """Its file name without any suffix for compression: `notes.txt` for `notes.txt.gz`."""
        name = PurePath(PurePath(self.id).name)
        return name.with_suffix("") if name.suffix[1:].lower() in _SIGNATURES else name

    def head(self) -> bytes:
        """Return its first bytes, decompressed."""
        if self.pipe:
            return self.pipe.head
        with self.open() as (stream, _):
            return stream.read(HEAD_BYTES)

    @contextmanager
    def open(self, offset: int = 0) -> Iterator[tuple[IO[bytes], Callable[[], int]]]:
        """Give its decompressed content, and a function that says how far into the file that is."""
        with reading(self.label):
            if self.pipe:
                yield io.BufferedReader(self.pipe), lambda: 0
                return
            with open(self.path, "rb") as file:
                file.seek(offset)
                with _OPENERS[self.compression](file) as stream:
                    yield stream, file.tell

    @contextmanager
    def as_plain_file(self) -> Iterator[str]:
        """Give the path of its content, for a format that is read out of order."""
        with reading(self.label):
            if not self.pipe and not self.compression:
                yield self.path
                return
            with NamedTemporaryFile(prefix="mpvsm-") as copy:
                with self.open() as (stream, _):
                    shutil.copyfileobj(stream, copy)
                copy.flush()
                yield copy.name

    def stored_chunks(self, start: int, stop: int, chunk_bytes: int) -> Iterator[bytes]:
        """Yield a range of a file's bytes as they are stored."""
        with open(self.path, "rb") as file:
            file.seek(start)
            for position in range(start, stop, chunk_bytes):
                wanted = min(chunk_bytes, stop - position)
                chunk = file.read(wanted)
                if len(chunk) < wanted:
                    raise EOFError
                yield chunk


def _compression(signature: bytes) -> str | None:
    return next((name for name, pattern in _SIGNATURES.items() if pattern.match(signature)), None)
