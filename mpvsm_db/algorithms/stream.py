"""A corpus as one array of tokens, and each word's positions in it.

A token is `word_id << FLAG_BITS | flags`. Ids count from the commonest word, and a word outside the
vocabulary has the vocabulary's size for its id. One array means one cache miss for each window.

Terms are laid over the single words, and never stand among the tokens. A term's position is that of
its first word, with the number of its other words in the high bits.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Flags, Floats, Ints
from .compiled import compiled, prefetch

FLAG_BITS = 3
STARTS_SENTENCE = 1
STARTS_DOCUMENT = 2
CAPITALIZED = 4

_SPAN_SHIFT = 56
_FIRST = np.int64((1 << _SPAN_SHIFT) - 1)
_STRETCH_BITS = 9


@dataclass(frozen=True)
class Stream:
    """The tokens, and an index into them that holds an even sample of each very common word."""

    tokens: Ints
    positions: Ints
    bounds: Ints
    """Word w's positions are `positions[bounds[w]:bounds[w + 1]]`, in order."""
    document_starts: Ints

    def positions_of(self, word: int) -> Ints:
        """Where a word occurs."""
        return self.positions[self.bounds[word] : self.bounds[word + 1]]

    def documents_of(self, positions: Ints) -> Ints:
        """A number for each position's document, rising through the corpus."""
        return _documents_begun(self.document_starts, self._documents_before, positions)

    @cached_property
    def _documents_before(self) -> Ints:
        """For each stretch of tokens. Going on from there is much faster than bisection."""
        return self.document_starts.searchsorted(np.arange(0, len(self.tokens), 1 << _STRETCH_BITS))


@compiled
def _documents_begun(starts: Ints, before: Ints, positions: Ints) -> Ints:
    counts = np.empty(len(positions), np.int64)
    for i in range(len(positions)):
        first = positions[i] & _FIRST
        count = before[first >> _STRETCH_BITS]
        while count < len(starts) and starts[count] <= first:
            count += 1
        counts[i] = count
    return counts


def spanning(firsts: Ints, lengths: Ints | int) -> Ints:
    """The positions of terms, given where each starts and how many words it has."""
    return firsts | (np.asarray(lengths, np.int64) - 1) << _SPAN_SHIFT


def firsts_of(positions: Ints) -> Ints:
    """Where each word or term starts in the tokens."""
    return positions & _FIRST


def lengths_at(positions: Ints) -> Ints:
    """How many words each position spans."""
    return (positions.astype(np.int64, copy=False) >> _SPAN_SHIFT) + 1


@compiled
def ends_of(position: int) -> tuple[int, int]:
    """The first and the last token of a word or a term."""
    first = int(position & _FIRST)
    return first, first + (position >> _SPAN_SHIFT)


@compiled
def family_at(tokens: Ints, position: int, families: Ints) -> int:
    """The family that a context leaves out: the word's own, and none for a term."""
    return -1 if position >> _SPAN_SHIFT else int(families[tokens[position] >> FLAG_BITS])


@compiled
def count_words(tokens: Ints, kept: Flags, words: int) -> Ints:
    """How often each word of the vocabulary occurs among the kept tokens."""
    counts = np.zeros(words + 1, np.int64)
    for i in range(len(tokens)):
        counts[tokens[i] >> FLAG_BITS] += kept[i]
    return counts[:words]


@compiled
def renumber(tokens: Ints, new_ids: Ints) -> None:
    """Give every word its new id."""
    for i in range(len(tokens)):
        tokens[i] = new_ids[tokens[i] >> FLAG_BITS] << FLAG_BITS | tokens[i] & (1 << FLAG_BITS) - 1


@compiled
def close_up(tokens: Ints, places: Ints, kept: Flags, marks: Ints) -> int:
    """Move the kept tokens and their places to the front, and count them.

    `marks` are positions, in reading order, and are moved with their tokens.
    """
    size = mark = owed = 0
    for i in range(len(tokens) + 1):
        while mark < len(marks) and marks[mark] & _FIRST == i:
            marks[mark] -= i - size
            mark += 1
        if i == len(tokens):
            break
        if kept[i]:
            tokens[size], places[size], owed = tokens[i] | owed, places[i], 0
            size += 1
        else:
            owed |= STARTS_SENTENCE | tokens[i] & STARTS_DOCUMENT
    return size


@compiled
def document_starts(tokens: Ints) -> Ints:
    """The position of each document's first token."""
    return np.array([i for i in range(len(tokens)) if tokens[i] & STARTS_DOCUMENT])


def evenly_spaced_documents(tokens: Ints, share: float) -> Flags:
    """Which tokens belong to about `share` of the documents, spread through the corpus."""
    starts = document_starts(tokens)
    chosen = np.diff(np.ceil(np.arange(len(starts) + 1) * share)) > 0
    return np.repeat(chosen, np.diff(starts, append=len(tokens)))


@compiled
def index_positions(tokens: Ints, counts: Ints, bounds: Ints, positions: Ints) -> None:
    """Fill `positions[bounds[w]:bounds[w + 1]]` with evenly spaced occurrences of each word w."""
    # A word's state is one row, and so one cache miss.
    states = np.zeros((len(counts), 4), np.int64)
    for word in range(len(counts)):
        states[word] = 0, bounds[word], bounds[word + 1] - bounds[word], counts[word]
    for position in range(len(tokens)):
        word = tokens[position] >> FLAG_BITS
        if word < len(counts):
            credit, slot = states[word, 0], states[word, 1]
            if credit >= 0:
                positions[slot] = position
                states[word, 1] = slot + 1
                credit -= states[word, 3]
            states[word, 0] = credit + states[word, 2]


@compiled
def prefetch_window(tokens: Ints, positions: Ints, i: int) -> None:
    """While `positions[i]` is worked on, start fetching the tokens around a later position."""
    ahead = positions[min(i + 4, len(positions) - 1)] & _FIRST
    for offset in (-20, -8, 8, 20):
        prefetch(tokens, ahead + offset)


@compiled
def reach(tokens: Ints, position: int, limit: int, barriers: int) -> tuple[int, int]:
    """How many tokens, up to `limit`, lie to the left and to the right before a barrier flag."""
    first, last = ends_of(position)
    most_left, most_right = min(limit, first), min(limit, len(tokens) - last - 1)
    # Most wide windows have no barrier, and this test of a whole one vectorises.
    flags = np.int32(0)
    for i in range(np.uint64(first - most_left + 1), np.uint64(last + most_right + 1)):
        flags = np.int32(flags | tokens[i])
    if not flags & barriers:
        return most_left, most_right
    left = right = 0
    while left < most_left and not tokens[first - left] & barriers:
        left += 1
    while right < most_right and not tokens[last + right + 1] & barriers:
        right += 1
    return left, right


@compiled
def capitalized_shares(tokens: Ints, positions: Ints, bounds: Ints) -> Floats:
    """For each group of positions, how often it has a capital other than to start a sentence."""
    shares = np.zeros(len(bounds) - 1, np.float32)
    for group in range(len(shares)):
        capitals, total = 0.5, 1.0
        for i in range(bounds[group], bounds[group + 1]):
            token = tokens[ends_of(positions[i])[1]]
            if not token & STARTS_SENTENCE:
                capitals += token & CAPITALIZED > 0
                total += 1
        shares[group] = capitals / total
    return shares
