import numpy as np
import pytest
from scipy.sparse import csr_array

from mpvsm_db.algorithms.arrays import unit_rows
from mpvsm_db.algorithms.cooccurrence import Rows
from mpvsm_db.algorithms.ranking import best_of_sparse_rows, nearest_sparse
from mpvsm_db.algorithms.scanning import nearest_dense, scannable


def naive_best(scores, own, families, count, floor=-np.inf):
    best, seen = [], {own}
    for word in np.argsort(-scores, kind="stable"):
        if len(best) == count or scores[word] <= floor:
            break
        if families[word] not in seen:
            seen.add(families[word])
            best.append(word)
    return best + [-1] * (count - len(best))


@pytest.mark.parametrize(("queries", "words"), [(600, 2100), (3, 5), (0, 5)])
def test_nearest_words_equal_a_full_sort(queries, words):
    random = np.random.default_rng(0)
    # Whole numbers and distinct fractions, so that no sum is rounded and none is tied.
    asked, vectors = (random.integers(-9, 9, (n, 6)).astype(np.float32) for n in (queries, words))
    priors = (random.permutation(words) / 4096).astype(np.float32)
    families = random.integers(words // 2, size=words, dtype=np.int32)
    own = random.choice(families, queries)
    scores = asked @ vectors.T + priors
    expected = [naive_best(*row, families, 12) for row in zip(scores, own, strict=True)]
    assert nearest_dense(asked, own, scannable(vectors), priors, families, 12).tolist() == expected
    asked, columns = csr_array(asked), csr_array(vectors.T)
    assert nearest_sparse(asked, own, columns, priors, families, 12).tolist() == expected


@pytest.mark.parametrize("dimensions", [1, 55, 422])
@pytest.mark.parametrize("forms", [1, 150])
@pytest.mark.parametrize("length", [0, 1e-3, 50])
def test_rounding_to_bytes_loses_no_near_word(dimensions, forms, length):
    random = np.random.default_rng(0)
    # They share a direction, so that scores lie close together, near the top of their range.
    vectors = unit_rows(1 + 0.3 * random.standard_normal((3000, dimensions), np.float32))
    emphasis = random.uniform(0, 12, dimensions).astype(np.float32)
    emphasis[1::5] = 0
    asked = length * vectors[:50] * emphasis
    priors = -0.1 * random.random(3000, np.float32)
    families = np.arange(3000, dtype=np.int32) // forms
    found = nearest_dense(asked, families[:50], scannable(vectors, emphasis), priors, families, 15)
    for scores, own, words in zip(asked @ vectors.T + priors, families, found, strict=False):
        best = naive_best(scores, own, families, 15)
        assert scores[words] == pytest.approx(scores[best], rel=1e-5, abs=1e-6)


def test_the_best_features_of_sparse_rows_are_positive_and_equal_a_full_sort():
    random = np.random.default_rng(0)
    scores = random.standard_normal((50, 80), np.float32)
    scores *= random.random((50, 80)) < np.c_[0:1:50j]
    sparse = csr_array(scores)
    rows = Rows(sparse.indptr.astype(np.int64), sparse.indices.astype(np.uint16), sparse.data)
    families = random.integers(30, size=80, dtype=np.int32)
    own = random.choice(families, 50)
    assert best_of_sparse_rows(rows, own, families, 8).tolist() == [
        naive_best(row, family, families, 8, 0) for row, family in zip(scores, own, strict=True)
    ]
