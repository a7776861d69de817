"""Near-synonym candidates, scored ahead so that a query needs no scan.

A candidate's score is linear in the prototypes. With each prototype's score for each candidate
stored, SQL ranks them for any context by mixing those scores.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .arrays import Floats, Ints, bounds_of
from .inventory import Inventory
from .ranking import nearest_words

STORED_SYNONYMS = 25
SENSE_SYNONYMS = 10
# A context can single out one prototype, whose best words lie deeper in its sense's list.
_DEPTH = 40
_PRIOR_SLOPE = 0.02
_COMMON_RATE = 1.3e-4


@dataclass(frozen=True, slots=True)
class CandidatePool:
    """The commonest words, whose vectors are sure enough to suggest."""

    vectors: Floats
    priors: Floats
    """For the whole vocabulary, as is `families`."""
    families: Ints


@dataclass(frozen=True, slots=True)
class Synonyms:
    """Lists for a run of words. Each list of lists is a flat array and its bounds."""

    candidates: tuple[Ints, Ints]
    """For each word; the first STORED_SYNONYMS are its best without a context, in order."""
    word_scores: tuple[Floats, Ints]
    closest_senses: Ints
    """Beside `word_scores`: the index of the sense that each candidate is closest to."""
    prototype_scores: tuple[Floats, Ints]
    """Empty for a word's only prototype."""
    of_senses: tuple[Ints, Ints]
    sense_scores: Floats


def pool_size(occurrences: int, vocabulary: int) -> int:
    """How many words may be suggested. Ranking costs this much for every sense."""
    return min(vocabulary, int(np.interp(occurrences, [4e7, 4e8], [20_000, 50_000])))


def priors_of(counts: Ints) -> Floats:
    """A mild preference for common words: a rare one is more often close by accident."""
    rates = np.minimum(counts / counts.sum() / _COMMON_RATE, 1)
    return np.asarray(_PRIOR_SLOPE * np.log(rates), np.float32)


def find_synonyms(inventory: Inventory, scale: Floats, pool: CandidatePool) -> Synonyms:
    """Rank the pool for each word and each sense, and score what they find for each prototype."""
    word_bounds, sense_bounds = inventory.word_prototype_bounds, inventory.sense_bounds
    word_queries = inventory.mean_vectors(word_bounds) * scale
    sense_queries = inventory.mean_vectors(inventory.prototype_bounds) * scale
    families = pool.families[inventory.words.start : inventory.words.stop]

    def nearest(queries: Floats, own: Ints) -> Ints:
        return nearest_words(queries, own, pool.vectors, pool.priors, pool.families, _DEPTH)

    of_words = nearest(word_queries, families)
    sense_counts = np.diff(sense_bounds)
    of_senses = np.repeat(of_words, sense_counts, axis=0)
    divided = np.repeat(sense_counts > 1, sense_counts)
    of_senses[divided] = nearest(sense_queries[divided], np.repeat(families, sense_counts)[divided])

    candidates, word_scores, closest, prototype_scores = [], [], [], []
    sense_synonyms, sense_scores = [], []
    for i, (first, last) in enumerate(pairwise(sense_bounds.tolist())):
        prototypes = inventory.vectors[word_bounds[i] : word_bounds[i + 1]]
        if len(prototypes) == 1:
            ids = of_words[i, :STORED_SYNONYMS]
            ids = ids[ids >= 0]
        else:
            ids = _first_of_each_family(
                np.append(of_words[i], of_senses[first:last]), pool.families
            )
        vectors, priors = pool.vectors[ids], pool.priors[ids]
        by_sense = sense_queries[first:last] @ vectors.T + priors
        candidates.append(ids)
        word_scores.append(vectors[:STORED_SYNONYMS] @ word_queries[i] + priors[:STORED_SYNONYMS])
        closest.append(first + by_sense[:, :STORED_SYNONYMS].argmax(axis=0))
        if len(prototypes) == 1:
            prototype_scores.append(priors[:0])
        else:
            prototype_scores.extend((prototypes * scale) @ vectors.T + priors)
        for scores in by_sense:
            best = np.argsort(-scores, kind="stable")[:SENSE_SYNONYMS]
            sense_synonyms.append(ids[best])
            sense_scores.append(scores[best])
    return Synonyms(
        (np.concatenate(candidates), _bounds(candidates)),
        (np.concatenate(word_scores), _bounds(word_scores)),
        np.concatenate(closest),
        (np.concatenate(prototype_scores), _bounds(prototype_scores)),
        (np.concatenate(sense_synonyms), _bounds(sense_synonyms)),
        np.concatenate(sense_scores),
    )


def _first_of_each_family(ids: Ints, families: Ints) -> Ints:
    ids = ids[ids >= 0]
    return ids[np.sort(np.unique(families[ids], return_index=True)[1])]


def _bounds(lists: list[Ints] | list[Floats]) -> Ints:
    return bounds_of(np.array([len(values) for values in lists]))
