"""The best few words of many, with no two forms of one word among them."""

import numpy as np

from .arrays import Floats, Ints, Sparse
from .compiled import compiled
from .cooccurrence import Rows

_STRIDE = 64
_TILE_QUERIES = 16


def best_of_sparse_rows(rows: Rows, own: Ints, families: Ints, count: int) -> Ints:
    """Each row's `count` best features outside its `own` family, best first, padded with -1."""
    best, scores = empty_lists(len(own), count)
    _rank_sparse(*rows, own, families, best, scores)
    return best


def nearest_sparse(
    queries: Sparse, own: Ints, columns: Sparse, priors: Floats, families: Ints, count: int
) -> Ints:
    """Each query's `count` best columns by inner product plus prior, in the same form."""
    best, scores = empty_lists(len(own), count)
    postings = columns.indptr, columns.indices, columns.data
    for top in range(0, len(own), _TILE_QUERIES):
        rows, bounds = (
            slice(top, top + _TILE_QUERIES),
            queries.indptr[top : top + _TILE_QUERIES + 1],
        )
        products = np.zeros((len(bounds) - 1, columns.shape[1]), np.float32)
        _add_postings(bounds, queries.indices, queries.data, *postings, products)
        _rank_tile(products, priors, own[rows], families, best[rows], scores[rows])
    return best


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


def empty_lists(lists: int, count: int) -> tuple[Ints, Floats]:
    """Words and their scores, for `insert` to fill."""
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
                insert(word, values[j], families, best[row], scores[row])


@compiled
def _rank_tile(
    products: Floats,
    priors: Floats,
    own: Ints,
    families: Ints,
    best: Ints,
    scores: Floats,
) -> None:
    for row in range(len(products)):
        for start in range(0, products.shape[1], _STRIDE):
            stretch, prior = products[row, start : start + _STRIDE], priors[start:]
            # Most stretches hold no contender, and this test of a whole one vectorises.
            worst, contended = scores[row, -1], False
            for j in range(len(stretch)):
                contended |= stretch[j] + prior[j] > worst
            if contended:
                for j in range(len(stretch)):
                    word, score = start + j, stretch[j] + prior[j]
                    if score > scores[row, -1] and families[word] != own[row]:
                        insert(word, score, families, best[row], scores[row])


@compiled
def insert(word: int, score: float, families: Ints, best: Ints, scores: Floats) -> None:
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
