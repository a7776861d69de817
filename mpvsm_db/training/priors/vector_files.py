"""Files of word vectors: word2vec's text and binary forms, and GloVe's, which has no header."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from ...algorithms.arrays import Flags, Floats
from ...algorithms.tokens import key_of
from ...errors import BuildError
from ...progress import Progress
from ..workers import Workers

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
MAX_ENTRY_BYTES = 1 << 20
_LEAST_DIMENSIONS = 8
_CHECKED_ENTRIES = 20


@dataclass(frozen=True, slots=True)
class VectorFile:
    """It is streamed, and only the corpus's words are kept."""

    path: Path

    @classmethod
    def at(cls, path: Path) -> Self:
        """The file, once its first entries have been read."""
        file = cls(path)
        list(islice(file._entries(lambda _: True), _CHECKED_ENTRIES))
        return file

    def vectors(
        self, words: list[str], worth_encoding: Flags, workers: Workers, progress: Progress
    ) -> tuple[Flags, Floats]:
        """Where a word stands in several letter cases, the first counts: it is the commonest."""
        progress("Reading the prior", 0)
        wanted = set(words)
        found = {}
        for key, vector in self._entries(wanted.__contains__):
            wanted.remove(key)
            found[key] = vector
        known = np.array([word in found for word in words])
        return known, np.array([found[word] for word in words if word in found], np.float32)

    def _entries(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, Floats]]:
        opener = _OPENERS.get(self.path.suffix.lower(), open)
        is_binary = ".bin" in self.path.name.lower()
        try:
            with opener(self.path, "rb") as file:
                first = file.readline(MAX_ENTRY_BYTES).removeprefix(b"\xef\xbb\xbf")
                fields = first.split()
                has_header = len(fields) == 2 and all(map(bytes.isdigit, fields))
                count, width = map(int, fields) if has_header else (0, len(fields) - 1)
                if width < _LEAST_DIMENSIONS or (is_binary and not has_header):
                    raise ValueError(
                        "it starts with neither a header nor a word and its numbers, "
                        f"for {_LEAST_DIMENSIONS} dimensions or more"
                    )
                if is_binary:
                    _check_size(4 * width)
                rest = iter(lambda: file.readline(MAX_ENTRY_BYTES), b"")
                lines = rest if has_header else chain([first], rest)
                seen = 0
                for word, body in _records(file, width) if is_binary else _lines(lines):
                    seen += 1
                    key = key_of(word.decode(errors="replace").replace("_", " "))
                    if is_wanted(key) and (vector := _vector(body, width, is_binary, seen)).any():
                        yield key, vector
                if seen < count:
                    raise ValueError(f"it ends after {seen:,} of its {count:,} words")
        except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
            raise BuildError(
                f"The prior {self.path} can't be read as word vectors: {error!s:.200}.",
                "Give a GloVe or word2vec text file, or a binary word2vec file named .bin. "
                "gensim writes them with save_word2vec_format.",
            ) from error


def _check_size(size: int) -> None:
    if size >= MAX_ENTRY_BYTES:
        raise ValueError(f"an entry reaches {MAX_ENTRY_BYTES >> 20} MB, the limit")


def _lines(lines: Any) -> Iterator[tuple[bytes, bytes]]:
    for line in lines:
        _check_size(len(line))
        if len(parts := line.split(None, 1)) == 2:
            yield parts[0], parts[1]


def _records(file: IO[bytes], width: int) -> Iterator[tuple[bytes, bytes]]:
    def letter() -> bytes:
        return file.read(1).strip(b" ")

    while word := b"".join(islice(iter(letter, b""), MAX_ENTRY_BYTES)).strip():
        _check_size(len(word))
        if len(body := file.read(4 * width)) < 4 * width:
            return
        yield word, body


def _vector(body: bytes, width: int, is_binary: bool, entry: int) -> Floats:
    fields = [] if is_binary else body.split()
    # A few of GloVe's own words hold spaces, and aren't words of ours.
    if len(fields) > width:
        return np.zeros(width, np.float32)
    vector = np.frombuffer(body, "<f4") if is_binary else np.array(fields, np.float32)
    if len(vector) != width or not np.isfinite(vector).all():
        raise ValueError(f"entry {entry:,} doesn't have {width} finite numbers")
    return vector
