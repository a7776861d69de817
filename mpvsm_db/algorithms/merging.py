"""Grouping a word's prototypes into senses."""

import numpy as np

from .arrays import Floats, Ints
from .compiled import compiled


def group_prototypes(
    similarities: Floats, sizes: Floats, threshold: float, smallest: float
) -> Ints:
    """Each prototype's sense, numbered from 0.

    Groups merge by average linkage while any two are as similar as `threshold`. A group smaller
    than `smallest` joins its nearest, however far that is.
    """
    owners = _merge(similarities.astype(np.float64), sizes.astype(np.float64), threshold, smallest)
    return (np.cumsum(owners == np.arange(len(owners))) - 1)[owners]


@compiled
def _merge(similarities: Floats, sizes: Floats, threshold: float, smallest: float) -> Ints:
    count = len(sizes)
    owners = np.arange(count)
    for _ in range(count - 1):
        kept, joining = _closest_pair(similarities, owners, -1)
        if similarities[kept, joining] < threshold:
            least = kept
            for group in range(count):
                if owners[group] == group and sizes[group] < sizes[least]:
                    least = group
            if sizes[least] >= smallest:
                break
            kept, joining = _closest_pair(similarities, owners, least)
        share = sizes[joining] / (sizes[kept] + sizes[joining])
        sizes[kept] += sizes[joining]
        for other in range(count):
            similarities[kept, other] += share * (
                similarities[joining, other] - similarities[kept, other]
            )
            similarities[other, kept] = similarities[kept, other]
            if owners[other] == joining:
                owners[other] = kept
    return owners


@compiled
def _closest_pair(similarities: Floats, owners: Ints, including: int) -> tuple[int, int]:
    best, pair = -np.inf, (0, 0)
    for a in range(len(owners)):
        for b in range(a):
            live = owners[a] == a and owners[b] == b
            if live and (including < 0 or including in (a, b)) and similarities[a, b] > best:
                best, pair = similarities[a, b], (b, a)
    return pair
