"""Counting and matching runs of words, against a plain reading of the same tokens."""

from collections import Counter

import numpy as np
import pytest

from mpvsm_db.algorithms import sections, terms
from mpvsm_db.algorithms.gaps import SPACED
from mpvsm_db.algorithms.lexicon import lexicon_of
from mpvsm_db.algorithms.stream import FLAG_BITS, STARTS_SENTENCE, firsts_of, lengths_at

RANDOM = np.random.default_rng(0)
LENGTH = 20_000
# A function word, three descriptive ones, a number, and the id of unknown words.
WORDS = ["of", "otter", "river", "bank", "1984"]
IDS = RANDOM.integers(0, len(WORDS) + 1, LENGTH)
TOKENS = (IDS << FLAG_BITS | (RANDOM.random(LENGTH) < 0.05) * STARTS_SENTENCE).astype(np.int32)
GAPS = ((RANDOM.random(LENGTH) < 0.9) * SPACED).astype(np.uint8)
KEPT = RANDOM.random(LENGTH) < 0.95
RUNS = [
    (first, tuple(IDS[first:end].tolist()), bool(KEPT[first:end].all()))
    for first in range(LENGTH)
    for end in range(first + 2, min(first + 4, LENGTH) + 1)
    if GAPS[first + 1 : end].all() and not (TOKENS[first + 1 : end] & STARTS_SENTENCE).any()
]


@pytest.fixture(params=[(LENGTH, 1), (1999, 3)], ids=["whole", "in sections"])
def threads(request, monkeypatch):
    monkeypatch.setattr(sections, "SECTION_LENGTH", request.param[0])
    return request.param[1]


def test_frequent_runs_are_counted_exactly(threads):
    lexicon = lexicon_of(WORDS, np.bincount(IDS)[:-1], "en", WORDS)
    counts = Counter(run for _, run, kept in RUNS if kept and run[0] and run[-1] and max(run) < 4)
    expected = {run: count for run, count in counts.items() if count >= 10}
    assert 0 < len(expected) < len(counts)
    assert terms._frequent_runs(TOKENS, GAPS, KEPT, lexicon, threads) == expected


def test_every_use_of_a_term_is_found_once(threads):
    wanted = [(1, 0, 2), (1, 2), (1, 2, 3, 3), (3, 1)]
    uses = terms.match_terms(TOKENS, GAPS, KEPT, wanted, len(WORDS), threads)
    found = zip(firsts_of(uses.positions), lengths_at(uses.positions), uses.which, strict=True)
    assert list(found) == [
        (first, len(run), wanted.index(run)) for first, run, kept in RUNS if kept and run in wanted
    ]
    stored = Counter(run for _, run, _ in RUNS)
    assert uses.stored_counts.tolist() == [stored[term] for term in wanted]
