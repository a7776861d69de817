import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from mpvsm_db.algorithms.arrays import unit_rows
from mpvsm_db.algorithms.merging import group_prototypes


def together(labels):
    return (labels[:, None] == labels).tolist()


@pytest.mark.parametrize("threshold", [-1.0, 0.0, 0.3, 0.7, 1.1])
def test_groups_are_those_of_average_linkage_over_occurrences(threshold):
    random = np.random.default_rng(0)
    for _ in range(20):
        vectors, sizes = unit_rows(random.normal(size=(12, 4))), random.integers(1, 6, 12)
        tree = linkage(np.repeat(vectors, sizes, axis=0), "average", "cosine")
        expected = fcluster(tree, max(1 - threshold, 1e-9), "distance")[np.cumsum(sizes) - 1]
        groups = group_prototypes(vectors @ vectors.T, sizes, threshold, 0.0)
        assert together(groups) == together(expected)
        assert set(groups) == set(range(groups.max() + 1))


@pytest.mark.parametrize(
    ("smallest", "groups"), [(2.0, [0, 1, 2]), (3.0, [0, 1, 1]), (1000.0, [0, 0, 0])]
)
def test_a_small_group_joins_its_nearest(smallest, groups):
    similarities = np.array([[1, 0.1, -0.5], [0.1, 1, -0.2], [-0.5, -0.2, 1]])
    sizes = np.array([50.0, 40, 2])
    before = similarities.tolist(), sizes.tolist()
    assert group_prototypes(similarities, sizes, 0.5, smallest).tolist() == groups
    assert (similarities.tolist(), sizes.tolist()) == before


def test_one_prototype_is_one_sense():
    assert group_prototypes(np.ones((1, 1)), np.ones(1), 0.5, 10.0).tolist() == [0]
