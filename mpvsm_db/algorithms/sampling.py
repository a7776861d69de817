"""Choosing which of a word's occurrences to cluster."""

import numpy as np

from .arrays import Floats, Ints
from .compiled import compiled


def sample_across_documents(
    documents: Ints, per_document: int, least: int, most: int, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Choose up to `most` occurrences, given the sorted document of each.

    One long document would otherwise own several clusters, so none gives more than `per_document`
    unless that leaves fewer than `least`. Returns the chosen indexes, in order, and how many
    occurrences each stands for, in proportion.
    """
    count = len(documents)
    if count <= least:
        return np.arange(count), np.ones(count)
    turns, sizes = _turns_and_sizes(documents, random.permutation(count))
    limit = max(per_document, int(np.partition(turns, least - 1)[least - 1]) + 1)
    chosen = np.flatnonzero(turns < limit)
    if len(chosen) > most:
        chosen = np.sort(random.choice(chosen, most, replace=False))
    return chosen, np.maximum(sizes[chosen] / limit, 1)


@compiled
def _turns_and_sizes(documents: Ints, shuffled: Ints) -> tuple[Ints, Ints]:
    """Each occurrence's place in a shuffle of its document's, and how many those are."""
    groups, turns = np.zeros_like(shuffled), np.empty_like(shuffled)
    for i in range(1, len(documents)):
        groups[i] = groups[i - 1] + (documents[i] != documents[i - 1])
    sizes = np.zeros(groups[-1] + 1, np.int64)
    for i in shuffled:
        turns[i] = sizes[groups[i]]
        sizes[groups[i]] += 1
    return turns, sizes[groups]
