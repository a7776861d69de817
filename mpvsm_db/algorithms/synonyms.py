"""Near-synonym candidates, scored ahead so that a query needs no scan.

A candidate's score is linear in the prototypes. With each prototype's score for each candidate
stored, SQL ranks them for any context by mixing those scores.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, bounds_of, mean_groups, owners_of, turns_within, unpad
from .compiled import compiled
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
    size = np.interp(np.log10(occurrences), [6, 7.5, 7.7, 8.6], [10_000, 20_000, 20_000, 50_000])
    return min(vocabulary, int(size))


def priors_of(counts: Ints) -> Floats:
    """A mild preference for common words: a rare one is more often close by accident."""
    rates = np.minimum(counts / counts.sum() / _COMMON_RATE, 1)
    return np.asarray(_PRIOR_SLOPE * np.log(rates), np.float32)


def find_synonyms(inventory: Inventory, scale: Floats, pool: CandidatePool) -> Synonyms:
    """Rank the pool for each word and each sense, and score what they find for each prototype."""
    word_bounds, sense_bounds = inventory.word_prototype_bounds, inventory.sense_bounds
    families = pool.families[inventory.words.start : inventory.words.stop]
    sense_words = owners_of(sense_bounds)
    divided = np.diff(sense_bounds)[sense_words] > 1
    queries = np.vstack(
        [
            inventory.mean_vectors(word_bounds),
            inventory.mean_vectors(inventory.prototype_bounds)[divided],
        ]
    )
    query_words = np.append(np.arange(len(families)), sense_words[divided])
    several = np.diff(word_bounds) > 1
    depth = _DEPTH if several.any() else STORED_SYNONYMS
    found = nearest_words(
        queries * scale, families[query_words], pool.vectors, pool.priors, pool.families, depth
    )
    found[: len(families)][~several, STORED_SYNONYMS:] = -1
    candidates, bounds = _unite(found, query_words, pool.families)

    # Scores are linear, so a sense's or a word's is the mean of its prototypes'.
    scores = np.zeros((word_bounds[-1], np.diff(bounds).max()), np.float32)
    prototypes = inventory.vectors * scale
    _score(prototypes, word_bounds, candidates, bounds, pool.vectors, pool.priors, scores)
    listed = np.arange(scores.shape[1]) < np.diff(bounds)[:, None]
    stored = listed[:, :STORED_SYNONYMS]
    by_word = mean_groups(scores, word_bounds)[:, :STORED_SYNONYMS]
    by_sense = np.where(
        listed[sense_words], mean_groups(scores, inventory.prototype_bounds), -np.inf
    )

    heads = by_sense[:, :STORED_SYNONYMS]
    is_closest = heads == np.maximum.reduceat(heads, sense_bounds[:-1])[sense_words]
    senses = np.where(is_closest, np.arange(len(heads))[:, None], len(heads))
    best = np.argsort(-by_sense, axis=1, kind="stable")[:, :SENSE_SYNONYMS]
    shown = listed[sense_words, :SENSE_SYNONYMS]
    of_prototypes = (listed & several[:, None])[owners_of(word_bounds)]
    return Synonyms(
        (candidates, bounds),
        (by_word[stored], bounds_of(stored.sum(axis=1))),
        np.minimum.reduceat(senses, sense_bounds[:-1])[stored],
        (scores[of_prototypes], bounds_of(of_prototypes.sum(axis=1))),
        (candidates[(bounds[sense_words, None] + best)[shown]], bounds_of(shown.sum(axis=1))),
        np.take_along_axis(by_sense, best, axis=1)[shown],
    )


def _unite(found: Ints, words: Ints, families: Ints) -> tuple[Ints, Ints]:
    """Each word's lists end to end, keeping only the first form of each candidate."""
    order = np.argsort(words, kind="stable")
    ids, bounds = unpad(found[order])
    owners = words[order][owners_of(bounds)]
    first = turns_within(owners * len(families) + families[ids]) == 0
    return ids[first], bounds_of(np.bincount(owners[first], minlength=words.max() + 1))


@compiled
def _score(
    prototypes: Floats,
    word_bounds: Ints,
    candidates: Ints,
    bounds: Ints,
    vectors: Floats,
    priors: Floats,
    scores: Floats,
) -> None:
    for word in range(len(bounds) - 1):
        for column, candidate in enumerate(candidates[bounds[word] : bounds[word + 1]]):
            vector = vectors[candidate]
            for row in range(word_bounds[word], word_bounds[word + 1]):
                score = priors[candidate]
                for k in range(len(vector)):
                    score += prototypes[row, k] * vector[k]
                scores[row, column] = score
