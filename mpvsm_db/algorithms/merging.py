"""Grouping a word's prototypes into senses."""

import numpy as np

from .arrays import Flags, Floats, Ints
from .compiled import compiled

# Clusters of unrelated senses fit the same phrases up to about this cosine.
_CHANCE_FIT = 0.27
_FIT_WEIGHT = 2
_OUTLIER_SHARE = 0.2


def sense_similarities(topics: Floats, substitutions: Floats, sizes: Floats) -> Floats:
    """How likely each two of a word's prototypes are to be one sense: mostly a matter of topic."""
    similarities: Floats = topics @ topics.T + same_phrases(substitutions @ substitutions.T, sizes)
    return similarities


def same_phrases(fits: Floats, sizes: Floats) -> Floats:
    """What draws a word's prototypes together, given their cosines in the substitution space.

    A word such as "several" has every topic and one meaning, which shows in its fitting the same
    phrases throughout. Any prototype that doesn't share those phrases is left out.
    """
    fit_to_others = (fits @ sizes - fits.diagonal() * sizes) / (sizes.sum() - sizes)
    fit_throughout = np.sort(fit_to_others)[int(_OUTLIER_SHARE * len(sizes))]
    excess = np.maximum(np.minimum(fit_to_others, fit_throughout) - _CHANCE_FIT, 0)
    bonus: Floats = _FIT_WEIGHT * np.minimum.outer(excess, excess)
    return bonus


def group_prototypes(
    similarities: Floats, sizes: Floats, threshold: float, smallest: float
) -> Ints:
    """Each prototype's sense, numbered from 0.

    Groups merge by average linkage while any two are as similar as `threshold`. A group smaller
    than `smallest` joins its nearest, however far that is.
    """
    limits = float(threshold), float(smallest)  # another type would be compiled for again
    owners = _merge(similarities.astype(np.float64), sizes.astype(np.float64), *limits)
    return np.unique(owners).searchsorted(owners)


@compiled
def _merge(similarities: Floats, sizes: Floats, threshold: float, smallest: float) -> Ints:
    count = len(sizes)
    owners = np.arange(count)
    # Each group's nearest among those before it. Once that has merged, the group is stale: its
    # closeness is only an upper bound, and is not worked out again until it leads.
    nearest, closeness = np.zeros(count, np.int64), np.full(count, np.inf)
    stale = np.ones(count, np.bool_)
    for _ in range(count - 1):
        kept, joining = _closest_pair(similarities, owners, nearest, closeness, stale)
        if similarities[kept, joining] < threshold:
            least = kept
            for group in range(count):
                if owners[group] == group and sizes[group] < sizes[least]:
                    least = group
            if sizes[least] >= smallest:
                break
            partner, _ = _nearest(similarities, owners, least, count)
            kept, joining = min(least, partner), max(least, partner)
        share = sizes[joining] / (sizes[kept] + sizes[joining])
        sizes[kept] += sizes[joining]
        for other in range(count):
            similarities[kept, other] += share * (
                similarities[joining, other] - similarities[kept, other]
            )
            similarities[other, kept] = similarities[kept, other]
            if owners[other] == joining:
                owners[other] = kept
            if other > kept and similarities[other, kept] >= closeness[other]:
                closeness[other], stale[other] = similarities[other, kept], True
            elif nearest[other] == kept or nearest[other] == joining:
                stale[other] = True
        closeness[kept], stale[kept] = np.inf, True
    return owners


@compiled
def _closest_pair(
    similarities: Floats, owners: Ints, nearest: Ints, closeness: Floats, stale: Flags
) -> tuple[int, int]:
    while True:
        leader = 0
        for group in range(1, len(owners)):
            if owners[group] == group and (leader == 0 or closeness[group] > closeness[leader]):
                leader = group
        if not stale[leader]:
            return nearest[leader], leader
        nearest[leader], closeness[leader] = _nearest(similarities, owners, leader, leader)
        stale[leader] = False


@compiled
def _nearest(similarities: Floats, owners: Ints, group: int, stop: int) -> tuple[int, float]:
    """The group before `stop` that is closest to `group`, and how close."""
    nearest, closeness = 0, -np.inf
    for other in range(stop):
        if owners[other] == other and other != group:
            similarity = similarities[max(group, other), min(group, other)]
            if similarity > closeness:
                nearest, closeness = other, similarity
    return nearest, closeness
