import numpy as np
import pytest
from scipy.sparse import csr_array

from mpvsm_db.algorithms.cooccurrence import Rows
from mpvsm_db.algorithms.factorization import (
    add_gram_product,
    banded,
    right_singular_vectors,
    times,
)


def with_spectrum(values, rows, columns):
    random = np.random.default_rng(0)
    left, right = (np.linalg.qr(random.normal(size=(n, len(values))))[0] for n in (rows, columns))
    return (left * values @ right.T).astype(np.float32)


def factorize(matrix, rank):
    random = np.random.default_rng(1)
    return right_singular_vectors(lambda q: matrix.T @ (matrix @ q), matrix.shape[1], rank, random)


@pytest.mark.parametrize("features", [25, 2500])
@pytest.mark.parametrize("columns", [7, 48, 64 + 32 + 8 + 3])
def test_sparse_products_equal_dense_ones(features, columns):
    random = np.random.default_rng(0)
    # Rows from empty to full.
    dense = random.random((40, features), np.float32)
    dense *= random.random(dense.shape) < np.c_[0:1:40j]
    sparse = csr_array(dense)
    rows = Rows(sparse.indptr.astype(np.int64), sparse.indices.astype(np.uint16), sparse.data)
    matrix = random.standard_normal((features, columns), np.float32)
    total = np.ones_like(matrix)
    add_gram_product(banded(rows), matrix, total)
    for own in (matrix, matrix.astype(np.float16)):
        assert times(rows, own) == pytest.approx(dense @ own, abs=1e-3)
        assert times(banded(rows), own) == pytest.approx(dense @ own, abs=1e-3)
    assert total == pytest.approx(1 + dense.T @ dense @ matrix, abs=1e-2)


def test_a_slowly_falling_spectrum_is_found():
    matrix = with_spectrum(100 / np.sqrt(np.arange(1, 201)), 300, 200)
    vectors, values = factorize(matrix, 16)
    _, exact_values, exact_vectors = np.linalg.svd(matrix)
    assert values == pytest.approx(exact_values[:16], rel=0.01)
    assert vectors.T @ vectors == pytest.approx(np.eye(16), abs=1e-3)
    assert np.linalg.norm(exact_vectors[:16] @ vectors, axis=0).min() > 0.97


@pytest.mark.parametrize("columns", [4, 100])
def test_no_more_vectors_are_returned_than_the_matrix_has(columns):
    matrix = with_spectrum([9, 5, 2], 50, columns)
    vectors, values = factorize(matrix, 16)
    assert values == pytest.approx([9, 5, 2], rel=1e-3)
    assert matrix @ vectors @ vectors.T == pytest.approx(matrix, abs=1e-3)
