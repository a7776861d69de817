"""Each query's best words among dense vectors, without multiplying most of them in full.

A first pass in 8-bit integers is four times as fast as single precision, and is out by under 1% of
the vectors' lengths. Only a word that may then make a list gets its exact score.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .compiled import compiled
from .ranking import empty_lists, insert
from .simd import TILE_COLUMNS, TILE_ROWS, aligned_zeros, multiply_bytes

# A rough score must fit 16 bits, with its error. Its factors share that range about equally.
_LARGEST_SCORE, _WORD_LENGTH = 30_000, 170
_LARGEST_IN_WORD, _LARGEST_IN_QUERY = 127, 64
# In standard deviations of a rough score's error.
_MARGIN = 4
# Words are dealt into this many groups, and most groups are passed over by their best rough score.
_GROUPS = 512
# The rough scores of this many tiles of queries stay in cache until they are ranked.
_BAND = 8


class Scannable(NamedTuple):
    """Words' vectors, and the same rounded to bytes."""

    vectors: Floats
    tiles: Ints
    """As `multiply_bytes` takes them: `vectors * balance`, padded to whole groups."""
    sums: Ints
    """Of each word's bytes."""
    balance: Floats
    longest: float


def scannable(vectors: Floats, emphasis: Floats | None = None) -> Scannable:
    """`emphasis` is how much larger than the words' each of the queries' dimensions will be."""
    vectors = np.ascontiguousarray(vectors, np.float32)
    balance = np.ones(vectors.shape[1], np.float32)
    if emphasis is not None:
        balance = np.sqrt(np.maximum(emphasis, 1e-6))
    balanced = vectors * balance
    gain = _gain(balanced, _WORD_LENGTH, _LARGEST_IN_WORD)
    balanced *= gain
    pairs = _rounded_pairs(balanced, _GROUPS)
    tiled = _tiled(pairs, TILE_COLUMNS)
    tiles = aligned_zeros(tiled.shape, np.int8)
    tiles[:] = tiled
    sums = pairs.sum(axis=(1, 2), dtype=np.int32)
    return Scannable(vectors, tiles, sums, balance * gain, _longest(balanced))


def nearest_dense(
    queries: Floats, own: Ints, words: Scannable, priors: Floats, families: Ints, count: int
) -> Ints:
    """Each query's `count` best words by inner product plus prior, as `ranking` lists them."""
    best, scores = empty_lists(len(own), count)
    balanced = queries / words.balance
    longest = _longest(balanced)
    reach = longest * words.longest + np.abs(priors).max(initial=1e-12)
    gain = _gain(balanced, longest * _LARGEST_SCORE / reach, _LARGEST_IN_QUERY)
    # Rounding moves each number evenly within ±0.5, which has a variance of 1 / 12.
    margin = _MARGIN * np.sqrt(((gain * longest) ** 2 + words.longest**2 + 1) / 12)
    # In a query of less than 1 a dimension, the errors are no longer independent, or small.
    lengths = gain * np.sqrt(np.vecdot(balanced, balanced))
    margins = margin + words.longest * np.where(lengths**2 < queries.shape[1], lengths, 0)

    # One factor must be unsigned, so the queries are raised, and each word's total starts lower.
    pairs = _rounded_pairs(balanced * gain, TILE_ROWS).view(np.uint8) + _LARGEST_IN_QUERY
    starts = np.full(len(words.sums), np.iinfo(np.int16).min, np.int32)
    starts[: len(priors)] = np.rint(priors * gain)
    starts = (starts - _LARGEST_IN_QUERY * words.sums).astype(np.int16)
    tiles = np.tile(_tiled(pairs, TILE_ROWS), 2)
    rough = np.empty((_BAND, TILE_ROWS, len(starts)), np.int16)
    by_group = rough.reshape(-1, len(starts) // _GROUPS, _GROUPS)
    for first in range(0, len(tiles), _BAND):
        rows = slice(first * TILE_ROWS, (first + _BAND) * TILE_ROWS)
        _multiply(tiles[first : first + _BAND], words.tiles, starts, rough)
        lists = own[rows], families, best[rows], scores[rows]
        _rank(by_group, gain, margins[rows], queries[rows], words.vectors, priors, *lists)
    return best


def _longest(vectors: Floats) -> float:
    return float(np.sqrt(np.vecdot(vectors, vectors).max(initial=1e-24)))


def _gain(vectors: Floats, length: float, largest: float) -> float:
    """The most that they can be multiplied by, within these limits on a row and on an element."""
    return min(length / _longest(vectors), largest / float(np.abs(vectors).max(initial=1e-12)))


def _rounded_pairs(vectors: Floats, multiple: int) -> Ints:
    """Rows x pairs of dimensions x 2, padded with zeros to a multiple of rows."""
    rows, dimensions = vectors.shape
    padded = np.pad(np.rint(vectors).astype(np.int8), [(0, -rows % multiple), (0, dimensions % 2)])
    return padded.reshape(len(padded), padded.shape[1] // 2, 2)


def _tiled(pairs: Ints, height: int) -> Ints:
    return np.ascontiguousarray(pairs.reshape(-1, height, *pairs.shape[1:]).swapaxes(1, 2))


@compiled
def _multiply(queries: Ints, words: Ints, starts: Ints, products: Ints) -> None:
    for tile in range(len(queries)):
        for row in range(TILE_ROWS):
            for word in range(len(starts)):
                products[tile, row, word] = starts[word]
    for column in range(len(words)):
        for tile in range(len(queries)):
            multiply_bytes(queries[tile], words[column], products[tile], column * TILE_COLUMNS)


@compiled
def _rank(
    rough: Ints,
    gain: float,
    margins: Floats,
    queries: Floats,
    vectors: Floats,
    priors: Floats,
    own: Ints,
    families: Ints,
    best: Ints,
    scores: Floats,
) -> None:
    maxima = np.empty(_GROUPS, np.int16)
    for row in range(len(queries)):
        maxima[:] = rough[row, 0]
        for turn in range(1, rough.shape[1]):
            for group in range(_GROUPS):
                maxima[group] = max(maxima[group], rough[row, turn, group])
        # The likely words go first. They nearly always raise the bar above all the others.
        likely = _reached_by(maxima, best.shape[1] * 5 // 4)
        bar = -np.inf
        for low, high in ((likely, 1 << 15), (-1 << 15, likely)):
            for group in range(_GROUPS if bar < high else 0):
                for turn in range(rough.shape[1] if maxima[group] >= max(low, bar) else 0):
                    word, guess = turn * _GROUPS + group, rough[row, turn, group]
                    if low <= guess < high and guess >= bar and word < len(vectors):
                        score = priors[word]
                        for k in range(queries.shape[1]):
                            score += queries[row, k] * vectors[word, k]
                        if score > scores[row, -1] and families[word] != own[row]:
                            insert(word, score, families, best[row], scores[row])
                            bar = gain * scores[row, -1] - margins[row]


@compiled
def _reached_by(values: Ints, count: int) -> int:
    """The highest 16-bit number that `count` of the values reach, or else the lowest of all."""
    level = -1 << 15
    for bit in range(15, -1, -1):
        trial, reaching = np.int16(level + (1 << bit)), np.int32(0)
        for i in range(len(values)):
            reaching = np.int32(reaching + (values[i] >= trial))
        if reaching >= count:
            level += 1 << bit
    return level
