"""Positive pointwise mutual information between groups of occurrences and what surrounds them."""

from typing import NamedTuple

import numpy as np

from .arrays import Flags, Floats, Ints, only_groups
from .compiled import compiled
from .stream import FLAG_BITS, STARTS_DOCUMENT, STARTS_SENTENCE, ends_of, prefetch_window, reach

ORDERED_OFFSETS = (-1, 1, -2, 2)
"""An ordered window has one block of features for each, in this order."""

_SUBSAMPLING = 1e-4
_SMOOTHING = 0.75
_SENTENCE_EDGE_RATE = 0.05


class Window(NamedTuple):
    """What is counted around an occurrence."""

    weights: Floats
    """For each distance from the occurrence."""
    words: int
    """The commonest this many words are features."""
    ordered: bool
    """Whether each offset has features of its own, plus one for rarer words and one for the
    sentence's edge."""
    damping: Floats
    """What a count of each feature adds to its row's total."""
    lift: Floats
    """A feature's count, times this, over the total, is its ratio to chance."""


class Rows(NamedTuple):
    """A sparse matrix, compressed by row."""

    bounds: Ints
    features: Ints
    values: Floats

    def only(self, wanted: Flags) -> "Rows":
        """The same matrix with the other rows emptied."""
        kept, bounds = only_groups(self.bounds, wanted)
        return Rows(bounds, self.features[kept], self.values[kept])


def topic_window(rates: Floats, words: int, width: int) -> Window:
    """A bag of the words within `width`, nearer ones counting more.

    Frequent words are damped by word2vec's subsampling rate, which has the effect of dropping them
    at random without the noise.
    """
    rates = rates[:words]
    damping = np.minimum(1, np.sqrt(_SUBSAMPLING / rates))
    weights = (1 - np.arange(width) / width) ** 2
    return _window(weights, len(rates), False, damping, damping / _smoothed(rates * damping))


def substitution_window(rates: Floats, words: int) -> Window:
    """The two words on each side, in order, within the sentence."""
    rates = rates[:words]
    block = np.append(rates, [max(1 - rates.sum(), rates[-1]), _SENTENCE_EDGE_RATE])
    lift = np.tile(len(ORDERED_OFFSETS) / _smoothed(block), len(ORDERED_OFFSETS))
    return _window(np.ones(2), len(rates), True, np.ones(len(lift)), lift)


def _smoothed(rates: Floats) -> Floats:
    """Flattened so that PMI doesn't favour the rarest features (Levy et al. 2015)."""
    flattened: Floats = rates**_SMOOTHING / (rates**_SMOOTHING).sum()
    return flattened


def _window(weights: Floats, words: int, ordered: bool, damping: Floats, lift: Floats) -> Window:
    return Window(weights.astype("f4"), words, ordered, damping.astype("f4"), lift.astype("f4"))


def ppmi_rows(tokens: Ints, positions: Ints, bounds: Ints, window: Window) -> tuple[Rows, Floats]:
    """A row for each group `positions[bounds[i]:bounds[i + 1]]`, and each value's count."""
    most = np.minimum(np.diff(bounds) * 2 * len(window.weights), len(window.lift)).sum()
    rows = Rows(np.zeros(len(bounds), np.int64), np.empty(most, "u2"), np.empty(most, "f4"))
    counts = np.empty(most, np.float32)
    _fill_rows(tokens, positions, bounds, *window, *rows, counts)
    used = rows.bounds[-1]
    values = np.log(rows.values[:used], out=rows.values[:used])
    return Rows(rows.bounds, rows.features[:used], values), counts[:used]


@compiled
def _fill_rows(
    tokens: Ints,
    positions: Ints,
    bounds: Ints,
    weights: Floats,
    words: int,
    ordered: bool,
    damping: Floats,
    lift: Floats,
    row_bounds: Ints,
    features: Ints,
    values: Floats,
    counts: Floats,
) -> None:
    """Leaves each value as a ratio to chance: numpy takes their logs much faster."""
    # An unordered window counts rarer words in a last tally, which is never 0 and so never met.
    tally = np.zeros(len(lift) + 1, np.float32)
    tally[-1] = 1
    met = np.empty(len(lift) + 1, np.uint16)
    barriers = STARTS_SENTENCE if ordered else STARTS_DOCUMENT
    used = np.uint64(0)  # unsigned indexes spare the test for negative ones
    for row in range(len(bounds) - 1):
        distinct = np.uint64(0)
        for i in range(bounds[row], bounds[row + 1]):
            position = positions[i]
            prefetch_window(tokens, positions, i)
            (first, last), (left, right) = (
                ends_of(position),
                reach(tokens, position, len(weights), barriers),
            )
            for side, end, extent in ((0, first, left), (1, last, right)):
                for gap in range(min(extent + ordered, len(weights))):
                    if gap < extent:
                        word = min(
                            tokens[np.uint64(end + (2 * side - 1) * (gap + 1))] >> FLAG_BITS, words
                        )
                    else:
                        word = words + 1
                    feature = np.uint16(word + ordered * (2 * gap + side) * (words + 2))
                    met[distinct] = feature
                    distinct += np.uint64(tally[feature] == 0)
                    tally[feature] += weights[gap]

        total = 0.0
        for j in range(distinct):
            total += tally[met[j]] * damping[met[j]]
        scale = np.float32(1 / total)
        for j in range(distinct):
            feature = met[j]
            ratio = tally[feature] * lift[feature] * scale
            # Written either way and kept by stepping on: a branch here is a coin toss.
            features[used], values[used], counts[used] = feature, ratio, tally[feature]
            used += np.uint64(ratio > 1)
            tally[feature] = 0
        row_bounds[row + 1] = used
