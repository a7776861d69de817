"""A corpus as one array of tokens, and each word's positions in it.

A token is `word_id << FLAG_BITS | flags`. Ids count from the commonest word, and a word outside the
vocabulary has the vocabulary's size for its id. One array means one cache miss for each window.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Flags, Floats, Ints
from .compiled import compiled, prefetch

FLAG_BITS = 3
STARTS_SENTENCE = 1
STARTS_DOCUMENT = 2
CAPITALIZED = 4


@dataclass(frozen=True, slots=True)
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
        return np.searchsorted(self.document_starts, positions, "right")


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
    seen = np.zeros(len(counts), np.int64)
    filled = np.zeros(len(counts), np.int64)
    for position in range(len(tokens)):
        word = tokens[position] >> FLAG_BITS
        if word < len(counts):
            if seen[word] * (bounds[word + 1] - bounds[word]) >= filled[word] * counts[word]:
                positions[bounds[word] + filled[word]] = position
                filled[word] += 1
            seen[word] += 1


@compiled
def prefetch_window(tokens: Ints, positions: Ints, i: int) -> None:
    """While `positions[i]` is worked on, start fetching the tokens around a later position."""
    ahead = positions[min(i + 4, len(positions) - 1)]
    for offset in (-20, -8, 8, 20):
        prefetch(tokens, ahead + offset)


@compiled
def reach(tokens: Ints, position: int, limit: int, barriers: int) -> tuple[int, int]:
    """How many tokens, up to `limit`, lie to the left and to the right before a barrier flag."""
    left = 0
    while left < min(limit, position) and not tokens[position - left] & barriers:
        left += 1
    right = 0
    while right < min(limit, len(tokens) - position - 1):
        if tokens[position + right + 1] & barriers:
            break
        right += 1
    return left, right


@compiled
def capitalized_shares(tokens: Ints, positions: Ints, bounds: Ints) -> Floats:
    """For each group of positions, how often it has a capital other than to start a sentence."""
    shares = np.zeros(len(bounds) - 1, np.float32)
    for group in range(len(shares)):
        capitals, total = 0.5, 1.0
        for i in range(bounds[group], bounds[group + 1]):
            if not tokens[positions[i]] & STARTS_SENTENCE:
                capitals += tokens[positions[i]] & CAPITALIZED > 0
                total += 1
        shares[group] = capitals / total
    return shares
