"""Near-synonym candidates, scored ahead so that a query needs no scan.

A candidate's score is linear in the prototypes. With each prototype's score for each candidate
stored, SQL ranks them for any context by mixing those scores.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Flags, Floats, Ints, Matrix, bounds_of, owners_of, turns_within, unpad
from .inventory import Inventory
from .lexicon import Lexicon
from .matrices import grouped_products, in_single_precision, mean_rows, stacked
from .ranking import nearest_sparse
from .scanning import nearest_dense, scannable
from .setbacks import (
    INFLECTION_SETBACK,
    Spellings,
    are_inflections,
    are_prefixed,
    contrasts,
    inflections_among,
    spellings_of,
)
from .stream import Stream

STORED_SYNONYMS = 25
SENSE_SYNONYMS = 10
# A context can single out one prototype, whose best words lie deeper in its sense's list.
_DEPTH = 40
_SPARSE_DEPTH = 64
# To replace the inflections that are found out.
_SPARE = 3
# A likely opposite loses up to this much of its lead over the first word that a sense doesn't show.
_CONTRAST_SETBACK = 0.9
# Below this score, a near-synonym is too often wrong to go in a label.
_LABEL_SYNONYMS, _LABEL_SCORE = 4, 0.6
_COMMON_RATE = 1.3e-4


@dataclass(frozen=True, slots=True)
class CandidatePool:
    """The commonest words, whose vectors are sure enough to suggest."""

    ids: Ints
    vectors: Matrix
    index: Any
    """The vectors as they are searched: a `Scannable`, or for sparse ones their transpose."""
    scale: Floats | None
    """Multiplies a vector before its near-synonyms are sought."""
    priors: Floats
    """For the whole vocabulary, as is `families`."""
    families: Ints
    spellings: Spellings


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
    for_labels: Ints
    """Each sense's best few, padded with -1, less those that are set back or suit another sense."""
    set_back: tuple[Ints, Ints]
    """For each word, the families whose scores are lowered. A scan must lower them too."""
    setbacks: Floats


def pool_size(occurrences: int, vocabulary: int) -> int:
    """How many words may be suggested. Ranking costs this much for every sense."""
    size = np.interp(np.log10(occurrences), [6, 7.5, 7.7, 8.6], [10_000, 20_000, 20_000, 50_000])
    return min(vocabulary, int(size))


def pool_of(
    ids: Ints, vectors: Matrix, lexicon: Lexicon, prior_slope: float, scale: Floats | None
) -> CandidatePool:
    """Candidates, with a mild preference for common words: rare ones are close by accident."""
    total = lexicon.counts[: lexicon.singles].sum()
    rates = np.minimum(lexicon.counts / total / _COMMON_RATE, 1)
    priors = np.asarray(prior_slope * np.log(rates), np.float32)
    index = scannable(vectors, scale) if isinstance(vectors, np.ndarray) else vectors.T.tocsr()
    return CandidatePool(
        ids, vectors, index, scale, priors, lexicon.families, spellings_of(ids, lexicon)
    )


def find_synonyms(
    inventory: Inventory, pool: CandidatePool, stream: Stream, lexicon: Lexicon
) -> Synonyms:
    """Rank the pool for each word and each sense, and score what they find for each prototype."""
    word_bounds, sense_bounds = inventory.word_prototype_bounds, inventory.sense_bounds
    prototypes = inventory.vectors
    if pool.scale is not None:
        prototypes = in_single_precision(prototypes) * pool.scale
    own, families, priors = (
        pool.families[inventory.words],
        pool.families[pool.ids],
        pool.priors[pool.ids],
    )
    sense_words = owners_of(sense_bounds)
    divided = np.flatnonzero(np.diff(sense_bounds)[sense_words] > 1)
    of_senses = mean_rows(prototypes, inventory.prototype_bounds)[divided]
    queries = stacked([mean_rows(prototypes, word_bounds), of_senses])
    query_words = np.append(np.arange(len(own)), sense_words[divided])
    several = np.diff(word_bounds) > 1
    is_dense = isinstance(queries, np.ndarray)
    nearest, deep = (nearest_dense, _DEPTH) if is_dense else (nearest_sparse, _SPARSE_DEPTH)
    depth = deep if several.any() else STORED_SYNONYMS + _SPARE
    found = nearest(queries, own[query_words], pool.index, priors, families, depth)
    found[: len(own)][~several, STORED_SYNONYMS + _SPARE :] = -1
    rows, bounds = _unite(found, query_words, families)

    # Scores are linear, so a sense's or a word's is the mean of its prototypes'.
    words = owners_of(word_bounds)
    listed = np.arange(np.diff(bounds).max()) < np.diff(bounds)[:, None]
    scores = np.zeros(listed.shape, np.float32)
    scores[listed] = priors[rows]
    scores = scores[words]
    starts, ends = bounds[words], bounds[words + 1]
    scores[listed[words]] += grouped_products(prototypes, pool.vectors, rows, starts, ends)
    table = np.zeros(listed.shape, np.int64)
    table[listed] = rows
    spellings = spellings_of(inventory.words, lexicon)
    setbacks = _setbacks(inventory, spellings, table, listed, scores, pool, stream, lexicon)
    for_scans = _for_scans(setbacks, table, spellings, own, pool)
    scores -= setbacks[words]

    means = np.where(listed, mean_rows(scores, word_bounds), -np.inf)
    order = np.argsort(-means, axis=1, kind="stable")
    means, doubted = np.take_along_axis(means, order, 1), np.take_along_axis(setbacks > 0, order, 1)
    scores = np.take_along_axis(scores, order[words], 1)
    listed[~several, STORED_SYNONYMS:] = False
    candidates = pool.ids[np.take_along_axis(table, order, 1)]
    stored = listed[:, :STORED_SYNONYMS]
    by_sense = np.where(listed[sense_words], mean_rows(scores, inventory.prototype_bounds), -np.inf)

    is_closest = by_sense == np.maximum.reduceat(by_sense, sense_bounds[:-1])[sense_words]
    indexes = np.arange(len(by_sense))[:, None]
    senses = np.where(is_closest[:, :STORED_SYNONYMS], indexes, len(by_sense))
    best = np.argsort(-by_sense, axis=1, kind="stable")[:, :SENSE_SYNONYMS]
    shown = listed[sense_words, :SENSE_SYNONYMS]
    of_prototypes = (listed & several[:, None])[words]
    best_ids = candidates[sense_words[:, None], best]
    best_scores = np.take_along_axis(by_sense, best, axis=1)
    telling = best_scores >= _LABEL_SCORE
    telling &= np.take_along_axis(is_closest & ~doubted[sense_words], best, axis=1)
    return Synonyms(
        (candidates[listed], bounds_of(listed.sum(axis=1))),
        (means[:, :STORED_SYNONYMS][stored], bounds_of(stored.sum(axis=1))),
        np.minimum.reduceat(senses, sense_bounds[:-1])[stored],
        (scores[of_prototypes], bounds_of(of_prototypes.sum(axis=1))),
        (best_ids[shown], bounds_of(shown.sum(axis=1))),
        best_scores[shown],
        np.where(telling, best_ids, -1)[:, :_LABEL_SYNONYMS],
        *for_scans,
    )


def _setbacks(
    inventory: Inventory,
    own: Spellings,
    rows: Ints,
    listed: Flags,
    scores: Floats,
    pool: CandidatePool,
    stream: Stream,
    lexicon: Lexicon,
) -> Floats:
    """What each word's candidates lose. `rows` are the pool's, and `scores` each prototype's."""
    inflections = np.zeros_like(listed)
    inflections[listed] = are_inflections(own[listed.nonzero()[0]], pool.spellings[rows[listed]])
    rivals = listed & ~inflections
    leads = _leads(mean_rows(scores, inventory.word_prototype_bounds), rivals)
    in_senses = _leads(
        mean_rows(scores, inventory.prototype_bounds), rivals[owners_of(inventory.sense_bounds)]
    )
    leads = np.where(leads > 0, leads, np.maximum.reduceat(in_senses, inventory.sense_bounds[:-1]))

    leading = leads > 0
    owners, ids = leading.nonzero()[0], pool.ids[rows[leading]]
    doubts = contrasts(inventory.words, ids, bounds_of(leading.sum(axis=1)), stream, lexicon)
    others = pool.spellings[rows[leading]]
    doubts[are_prefixed(inventory.words[owners], own[owners], ids, others)] = 1
    leads[leading] *= _CONTRAST_SETBACK * doubts
    return np.where(inflections, INFLECTION_SETBACK, leads).astype(np.float32)


def _for_scans(
    setbacks: Floats, rows: Ints, spellings: Spellings, own: Ints, pool: CandidatePool
) -> tuple[tuple[Ints, Ints], Floats]:
    """Setbacks by family. A scan goes deeper than the lists, so it needs every inflection."""
    lowered = setbacks > 0
    words, forms = inflections_among(spellings, pool.spellings)
    owners = np.append(lowered.nonzero()[0], words)
    families = pool.families[pool.ids[np.append(rows[lowered], forms)]]
    losses = np.append(setbacks[lowered], np.full(len(words), INFLECTION_SETBACK, np.float32))
    _, kept = np.unique(owners * len(pool.families) + families, return_index=True)
    kept = kept[families[kept] != own[owners[kept]]]
    sizes = np.bincount(owners[kept], minlength=len(own))
    return (families[kept], bounds_of(sizes)), losses[kept]


def _leads(scores: Floats, rivals: Flags) -> Floats:
    """How far each is ahead of the best that isn't shown, or of the last in a short list."""
    ranked = -np.sort(np.where(rivals, -scores, np.inf), axis=1)
    places = np.minimum(rivals.sum(axis=1, keepdims=True) - 1, SENSE_SYNONYMS)
    bars = np.take_along_axis(ranked, places, axis=1) if ranked.size else ranked
    return np.where(rivals, np.maximum(scores - bars, 0), 0)


def _unite(found: Ints, words: Ints, families: Ints) -> tuple[Ints, Ints]:
    """Each word's lists end to end, keeping only the first form of each candidate."""
    order = np.argsort(words, kind="stable")
    ids, bounds = unpad(found[order])
    owners = words[order][owners_of(bounds)]
    first = turns_within(owners * (families.max() + 1) + families[ids]) == 0
    return ids[first], bounds_of(np.bincount(owners[first], minlength=words.max() + 1))
