"""Every word of a long text with its offset, several times faster than a regex over all of it.

No word spans a space or a bracket, and most stretches between those recur. So the token pattern
runs once on each distinct stretch, and its findings are repeated wherever that stretch stands.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress, count
from typing import Any

import numpy as np

from .arrays import Flags, Ints, bounds_of
from .tokens import MAX_WORD_LENGTH, TOKEN, fold

# Up to this many characters, the pattern alone takes less time than loading Arrow does.
_SHORT = 300_000
# Puts a space for each byte of UTF-8 that `TOKEN` never matches.
_BLANKS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"-'+#.," else ord(" ")
    for byte in range(256)
)


@dataclass(frozen=True, slots=True)
class LocatedWords:
    """The tokens of a text, as parallel arrays that point into a list of its distinct words."""

    words: list[str]
    word_ids: Ints
    starts: Ints
    lengths: Ints
    capitalized: Flags


def locate_words(text: str) -> LocatedWords:
    """The same words as `tokenize` gives."""
    if len(text) <= _SHORT:
        return _match(text)
    stretches, distinct = _stretches(text)
    once = _match("".join(distinct))
    lengths = np.fromiter(map(len, distinct), np.int32, len(distinct))
    joined_starts, starts = bounds_of(lengths), bounds_of(lengths[stretches])[:-1]
    moves = (starts - joined_starts[stretches]).astype(np.int32)

    firsts = np.searchsorted(once.starts, joined_starts).astype(np.int32)
    sizes = np.diff(firsts)[stretches]
    copies = np.repeat(firsts[stretches] - bounds_of(sizes)[:-1], sizes)
    copies += np.arange(len(copies))
    return LocatedWords(
        once.words,
        once.word_ids[copies],
        once.starts[copies] + np.repeat(moves, sizes),
        once.lengths[copies],
        once.capitalized[copies],
    )


def _stretches(text: str) -> tuple[Ints, list[str]]:
    """The number of each stretch, and the distinct ones. Each ends with its space."""
    import pyarrow as pa

    codes = np.frombuffer(bytearray(text, "utf-8").translate(_BLANKS) + b" ", np.uint8)
    # Only a number holds a full stop or a comma.
    marks = np.flatnonzero((codes == ord(".")) | (codes == ord(",")))
    codes[marks[~np.isin(codes[marks + 1], list(b"0123456789"))]] = ord(" ")
    ends = codes == ord(" ")
    ends[1:-1] &= ~(ends[:-2] & ends[2:])  # or a long run of spaces would be as many stretches
    bounds = np.append(0, np.flatnonzero(ends) + 1)
    stretches: Any = pa.LargeStringArray.from_buffers(
        len(bounds) - 1, pa.py_buffer(bounds.data), pa.py_buffer(codes.data)
    ).dictionary_encode()
    # Unlike to_numpy, this doesn't import pandas.
    numbers = np.frombuffer(stretches.indices.buffers()[1], np.int32, len(stretches))
    return numbers, stretches.dictionary.to_pylist()


def _match(text: str) -> LocatedWords:
    pieces = TOKEN.split(text)  # gap, token, gap, ..., gap
    sizes = np.fromiter(map(len, pieces), np.int32, len(pieces))
    starts, lengths = np.cumsum(sizes, dtype=np.int32)[:-1:2], sizes[1::2]
    kept = lengths <= MAX_WORD_LENGTH
    tokens = list(compress(pieces[1::2], kept.tolist()))
    words: defaultdict[str, int] = defaultdict(count().__next__)
    word_ids = np.fromiter(map(words.__getitem__, map(fold, tokens)), np.int32, len(tokens))
    capitalized = np.array([token[0].isupper() for token in tokens], np.bool_)
    return LocatedWords(list(words), word_ids, starts[kept], lengths[kept], capitalized)
