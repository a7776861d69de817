"""Choosing which of a word's occurrences to cluster."""

import numpy as np

from .arrays import Floats, Ints, turns_within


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
    shuffled = random.permutation(count)
    turns = np.empty(count, np.int64)  # each occurrence's place in a shuffle of its document
    turns[shuffled] = turns_within(documents[shuffled])
    limit = max(per_document, int(np.partition(turns, least - 1)[least - 1]) + 1)
    chosen = np.flatnonzero(turns < limit)
    if len(chosen) > most:
        chosen = np.sort(random.choice(chosen, most, replace=False))
    own = documents[chosen]
    sizes = documents.searchsorted(own, "right") - documents.searchsorted(own)
    return chosen, np.maximum(sizes / limit, 1)
