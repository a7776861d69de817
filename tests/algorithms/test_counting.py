"""What is counted around an occurrence, against plain loops."""

from itertools import pairwise

import numpy as np
import pytest

from mpvsm_db.algorithms.arrays import bounds_of, unit_rows
from mpvsm_db.algorithms.contexts import ContextSpace, context_vectors
from mpvsm_db.algorithms.cooccurrence import (
    ORDERED_OFFSETS,
    ppmi_rows,
    substitution_window,
    topic_window,
)
from mpvsm_db.algorithms.stream import FLAG_BITS, STARTS_DOCUMENT, STARTS_SENTENCE, index_positions

VOCABULARY, FEATURES, LENGTH = 30, 20, 600

_random = np.random.default_rng(0)
# The id VOCABULARY is a word too rare to learn.
WORDS = _random.integers(VOCABULARY + 1, size=LENGTH)
_starts = _random.random(LENGTH)
_starts[0] = 0
DOCUMENTS, SENTENCES = np.cumsum(_starts < 0.05), np.cumsum(_starts < 0.2)
TOKENS = (
    WORDS << FLAG_BITS | (_starts < 0.05) * STARTS_DOCUMENT | (_starts < 0.2) * STARTS_SENTENCE
).astype(np.int32)
COUNTS = np.bincount(WORDS)[:VOCABULARY]
RATES = (COUNTS / LENGTH).astype(np.float32)
POSITIONS, BOUNDS = np.argsort(WORDS, kind="stable"), bounds_of(np.append(COUNTS, 0))


def word_at(position, offset, units):
    """The word at an offset, if it is in the same sentence or document."""
    other = position + offset
    return WORDS[other] if 0 <= other < LENGTH and units[other] == units[position] else None


def assert_rows_are_ppmi(window, count_into):
    rows, counts = ppmi_rows(TOKENS, POSITIONS, BOUNDS, window)
    assert len(rows.values)
    for (first, last), (start, end) in zip(pairwise(BOUNDS), pairwise(rows.bounds), strict=True):
        tally, found = np.zeros((2, len(window.lift)))
        for position in POSITIONS[first:last]:
            count_into(tally, position)
        ratios = tally * window.lift / max(tally @ window.damping, 1e-9)
        found[rows.features[start:end]] = rows.values[start:end]
        assert found == pytest.approx(np.log(np.maximum(ratios, 1)), abs=1e-4)
        assert counts[start:end] == pytest.approx(tally[rows.features[start:end]], rel=1e-4)


def test_topic_rows_count_weighted_words_within_the_document():
    window = topic_window(RATES, FEATURES, 5)

    def count_into(tally, position):
        for offset in (*range(-5, 0), *range(1, 6)):
            word = word_at(position, offset, DOCUMENTS)
            if word is not None and word < FEATURES:
                tally[word] += window.weights[abs(offset) - 1]

    assert_rows_are_ppmi(window, count_into)


def test_substitution_rows_count_neighbours_in_order_within_the_sentence():
    def count_into(tally, position):
        for block, offset in zip(tally.reshape(4, -1), ORDERED_OFFSETS, strict=True):
            if (word := word_at(position, offset, SENTENCES)) is not None:
                block[min(word, FEATURES)] += 1
            elif word_at(position, offset - np.sign(offset), SENTENCES) is not None:
                block[FEATURES + 1] += 1

    assert_rows_are_ppmi(substitution_window(RATES, FEATURES), count_into)


def test_contexts_sum_other_families_words_within_the_document():
    random = np.random.default_rng(1)
    families = (np.arange(VOCABULARY) // 2 * 2).astype(np.int32)
    around = random.standard_normal((VOCABULARY, 6), np.float32)
    adjacent = random.standard_normal((4, FEATURES, 3), np.float32)
    space = ContextSpace(around, np.array([1, 0.7, 0.4, 0.1], np.float32), adjacent, 0.2)
    positions = np.flatnonzero(WORDS < VOCABULARY)
    vectors = context_vectors(TOKENS, positions, families, space)
    for position, vector in zip(positions, vectors, strict=True):
        topic, neighbours = np.zeros(6), np.zeros(3)
        for offset in range(-4, 5):
            word = word_at(position, offset, DOCUMENTS)
            if word not in (None, VOCABULARY) and families[word] != families[WORDS[position]]:
                topic += space.weights[abs(offset) - 1] * around[word]
                if offset in ORDERED_OFFSETS and word < FEATURES:
                    neighbours += adjacent[ORDERED_OFFSETS.index(offset), word]
        expected = np.append(unit_rows(topic), unit_rows(neighbours)) * space.part_lengths
        assert vector == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("most", [1, 7, LENGTH])
def test_the_index_holds_an_even_sample_of_each_word(most):
    bounds = bounds_of(np.minimum(COUNTS, most))
    positions = np.full(bounds[-1], -1)
    index_positions(TOKENS, COUNTS, bounds, positions)
    for word, (start, end) in enumerate(pairwise(bounds)):
        even = np.ceil(np.arange(end - start) * COUNTS[word] / (end - start)).astype(int)
        assert positions[start:end].tolist() == np.flatnonzero(word == WORDS)[even].tolist()
