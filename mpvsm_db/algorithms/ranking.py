"""The best few words of many, with no two forms of one word among them."""

from collections.abc import Iterator

import numpy as np

from .arrays import Floats, Ints, Matrix
from .compiled import compiled
from .cooccurrence import Rows

_STRIDE = 64
# Small enough that a tile of scores is still in cache when it is ranked.
_TILE_QUERIES, _TILE_WORDS = 512, 1024
_SPARSE_TILE_QUERIES = 16


def best_of_sparse_rows(rows: Rows, own: Ints, families: Ints, count: int) -> Ints:
    """Each row's `count` best features outside its `own` family, best first, padded with -1."""
    best, scores = _empty_lists(len(own), count)
    _rank_sparse(*rows, own, families, best, scores)
    return best


def nearest_words(
    queries: Matrix, own: Ints, columns: Matrix, priors: Floats, families: Ints, count: int
) -> Ints:
    """Each query's `count` best columns by inner product plus prior, in the same form."""
    best, scores = _empty_lists(len(own), count)
    for rows, first, products in _product_tiles(queries, columns):
        _rank_tile(products, first, priors, own[rows], families, best[rows], scores[rows])
    return best


def _product_tiles(queries: Matrix, columns: Matrix) -> Iterator[tuple[slice, int, Floats]]:
    dense = isinstance(queries, np.ndarray)
    height = _TILE_QUERIES if dense else _SPARSE_TILE_QUERIES
    for top in range(0, queries.shape[0], height):
        rows = slice(top, top + height)
        if dense:
            for first in range(0, columns.shape[1], _TILE_WORDS):
                yield rows, first, queries[rows] @ columns[:, first : first + _TILE_WORDS]
        else:
            bounds = queries.indptr[top : top + height + 1]
            products = np.zeros((len(bounds) - 1, columns.shape[1]), np.float32)
            postings = (columns.indptr, columns.indices, columns.data)
            _add_postings(bounds, queries.indices, queries.data, *postings, products)
            yield rows, 0, products


@compiled
def _add_postings(
    bounds: Ints,
    features: Ints,
    weights: Floats,
    posting_bounds: Ints,
    words: Ints,
    values: Floats,
    products: Floats,
) -> None:
    for row in range(len(products)):
        totals = products[row]
        for j in range(bounds[row], bounds[row + 1]):
            start, end, weight = (
                posting_bounds[features[j]],
                posting_bounds[features[j] + 1],
                weights[j],
            )
            # Unsigned indexes spare the test for negative ones.
            for k in range(np.uint64(start), np.uint64(end)):
                totals[np.uint32(words[k])] += weight * values[k]


def _empty_lists(lists: int, count: int) -> tuple[Ints, Floats]:
    return np.full((lists, count), -1, np.int32), np.full((lists, count), -np.inf, np.float32)


@compiled
def _rank_sparse(
    bounds: Ints,
    features: Ints,
    values: Floats,
    own: Ints,
    families: Ints,
    best: Ints,
    scores: Floats,
) -> None:
    for row in range(len(own)):
        for j in range(bounds[row], bounds[row + 1]):
            word = int(features[j])
            if values[j] > max(scores[row, -1], 0) and families[word] != own[row]:
                _insert(word, values[j], families, best[row], scores[row])


@compiled
def _rank_tile(
    products: Floats,
    first: int,
    priors: Floats,
    own: Ints,
    families: Ints,
    best: Ints,
    scores: Floats,
) -> None:
    for row in range(len(products)):
        for start in range(0, products.shape[1], _STRIDE):
            stretch, prior = products[row, start : start + _STRIDE], priors[first + start :]
            # Most stretches hold no contender, and this test of a whole one vectorises.
            worst, contended = scores[row, -1], False
            for j in range(len(stretch)):
                contended |= stretch[j] + prior[j] > worst
            if contended:
                for j in range(len(stretch)):
                    word, score = first + start + j, stretch[j] + prior[j]
                    if score > scores[row, -1] and families[word] != own[row]:
                        _insert(word, score, families, best[row], scores[row])


@compiled
def _insert(word: int, score: float, families: Ints, best: Ints, scores: Floats) -> None:
    """Put a word in its place in a sorted list, displacing its own family's entry or the last."""
    slot = len(best) - 1
    for i in range(len(best)):
        if best[i] < 0 or families[best[i]] == families[word]:
            slot = i
            break
    if score > scores[slot]:
        while slot > 0 and scores[slot - 1] < score:
            best[slot], scores[slot] = best[slot - 1], scores[slot - 1]
            slot -= 1
        best[slot], scores[slot] = word, score
