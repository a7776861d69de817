"""Every word of a long text with its offset, several times faster than a regex over all of it.

No word spans a space or a bracket, and most stretches between those recur. So the token pattern
runs once on each distinct stretch, and its findings are repeated wherever that stretch stands.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress, count

import numpy as np

from .arrays import Flags, Ints, bounds_of
from .tokens import MAX_WORD_LENGTH, TOKEN, fold

# Up to this many characters, the pattern alone takes less time than loading numba does.
_SHORT = 1_500_000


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
    from .stretches import distinct_stretches

    encoded = np.frombuffer(text.encode() + b" ", np.uint8)
    stretches, starts, joined, joined_starts = distinct_stretches(encoded)
    once = _match(joined.tobytes().decode())

    firsts = np.searchsorted(once.starts, joined_starts).astype(np.int32)
    sizes = np.diff(firsts)[stretches]
    copies = np.repeat(firsts[stretches] - bounds_of(sizes)[:-1], sizes)
    copies += np.arange(len(copies))
    return LocatedWords(
        once.words,
        once.word_ids[copies],
        once.starts[copies] + np.repeat(starts - joined_starts[stretches], sizes),
        once.lengths[copies],
        once.capitalized[copies],
    )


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
