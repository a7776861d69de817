from itertools import combinations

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


def naive_groups(similarities, sizes, threshold, smallest):
    groups = [[prototype] for prototype in range(len(sizes))]

    def linkage_of(pair):
        a, b = (groups[index] for index in pair)
        return np.average(similarities[np.ix_(a, b)], weights=np.outer(sizes[a], sizes[b]))

    while len(groups) > 1:
        pairs = list(combinations(range(len(groups)), 2))
        if max(map(linkage_of, pairs)) < threshold:
            totals = [sizes[group].sum() for group in groups]
            if min(totals) >= smallest:
                break
            pairs = [pair for pair in pairs if np.argmin(totals) in pair]
        kept, joining = max(pairs, key=linkage_of)
        groups[kept] += groups.pop(joining)
    return [next(i for i, group in enumerate(groups) if p in group) for p in range(len(sizes))]


@pytest.mark.parametrize("threshold", [0.3, 0.8])
def test_groups_are_those_of_searching_every_pair_at_every_step(threshold):
    random = np.random.default_rng(1)
    for _ in range(10):
        vectors, sizes = unit_rows(random.normal(size=(16, 4))), random.uniform(1, 9, 16)
        arguments = vectors @ vectors.T, sizes, threshold, 12.0
        assert group_prototypes(*arguments).tolist() == naive_groups(*arguments)
