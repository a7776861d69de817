"""Every word of a long text with its offset, several times faster than a regex over all of it.

No word spans a space, and most stretches between spaces recur. So the token pattern runs once on
each distinct stretch, and its findings are repeated wherever that stretch stands.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np

from .arrays import Flags, Ints, bounds_of
from .compiled import compiled
from .tokens import MAX_WORD_LENGTH, TOKEN, fold

_SPACE = ord(" ")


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
    codes = np.frombuffer(f"{text} ".encode("utf-32-le"), np.uint32)
    stretches, starts, joined, joined_starts = _distinct_stretches(codes)
    once = _match(joined.tobytes().decode("utf-32-le"))

    firsts = np.searchsorted(once.starts, joined_starts)
    sizes = np.diff(firsts)[stretches]
    copies = np.repeat(firsts[stretches] - bounds_of(sizes)[:-1], sizes) + np.arange(sizes.sum())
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
    tokens = [token for token in pieces[1::2] if len(token) <= MAX_WORD_LENGTH]
    words: defaultdict[str, int] = defaultdict(count().__next__)
    word_ids = np.array([words[fold(token)] for token in tokens], np.int32)
    capitalized = np.array([token[0].isupper() for token in tokens], np.bool_)
    return LocatedWords(list(words), word_ids, starts[kept], lengths[kept], capitalized)


@compiled
def _distinct_stretches(codes: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Each stretch's number and start; then the distinct ones joined by spaces, and theirs."""
    most = len(codes) // 2 + 1
    stretches, starts = np.empty(most, np.int32), np.empty(most, np.int32)
    joined, joined_starts = np.empty(len(codes), np.uint32), np.zeros(most + 1, np.int32)
    # A cache, not a set: a stretch that is pushed out is merely matched a second time.
    recent = np.zeros(1 << 20, np.int32)
    found = distinct = start = digest = 0
    for end in range(len(codes)):
        if codes[end] > _SPACE:
            digest = (digest * 1_000_003 + codes[end]) & 0xFFFFFFFF
            continue
        if end > start:
            slot = (digest * 0x2545F491 >> 12) & len(recent) - 1
            at = joined_starts[recent[slot]]
            same = distinct > 0 and joined_starts[recent[slot] + 1] - at == end - start + 1
            for i in range(end - start):
                same = same and joined[at + i] == codes[start + i]
            if not same:
                at = joined_starts[distinct]
                for i in range(end - start):
                    joined[at + i] = codes[start + i]
                joined[at + end - start] = _SPACE
                joined_starts[distinct + 1] = at + end - start + 1
                recent[slot] = distinct
                distinct += 1
            stretches[found], starts[found] = recent[slot], start
            found += 1
        start, digest = end + 1, 0
    size = joined_starts[distinct]
    return stretches[:found], starts[:found], joined[:size], joined_starts[: distinct + 1]
