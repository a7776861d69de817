"""Grouping a word's prototypes into senses."""

import numpy as np

from .arrays import Floats, Ints
from .compiled import compiled

# Clusters of unrelated senses fit the same phrases up to about this cosine.
_CHANCE_FIT = 0.27
_FIT_WEIGHT = 2
_OUTLIER_SHARE = 0.2


def sense_similarities(topics: Floats, substitutions: Floats, sizes: Floats) -> Floats:
    """How likely each two of a word's prototypes are to be one sense.

    That is mostly a matter of topic. But a word such as "several" has every topic and one meaning,
    which shows in its fitting the same phrases throughout. Such a word's prototypes are drawn
    together, except for any that don't share those phrases.
    """
    fits = substitutions @ substitutions.T
    fit_to_others = (fits @ sizes - fits.diagonal() * sizes) / (sizes.sum() - sizes)
    fit_throughout = np.sort(fit_to_others)[int(_OUTLIER_SHARE * len(sizes))]
    excess = np.maximum(np.minimum(fit_to_others, fit_throughout) - _CHANCE_FIT, 0)
    similarities: Floats = topics @ topics.T + _FIT_WEIGHT * np.minimum.outer(excess, excess)
    return similarities


def group_prototypes(
    similarities: Floats, sizes: Floats, threshold: float, smallest: float
) -> Ints:
    """Each prototype's sense, numbered from 0.

    Groups merge by average linkage while any two are as similar as `threshold`. A group smaller
    than `smallest` joins its nearest, however far that is.
    """
    owners = _merge(similarities.astype(np.float64), sizes.astype(np.float64), threshold, smallest)
    return np.unique(owners).searchsorted(owners)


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
