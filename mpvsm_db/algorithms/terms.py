"""Multi-word terms: finding them, and where they stand. A term is a tuple of word ids."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from .arrays import Flags, Ints, bounds_of
from .compiled import compiled
from .gaps import SPACED
from .lexicon import Lexicon, Term
from .sections import by_section, concurrent
from .stream import FLAG_BITS, STARTS_SENTENCE, spanning
from .tokens import MAX_WORD_LENGTH

_MOST_WORDS = 4
_ID_BITS = 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# The least count grows with the corpus, so a slot's chance tally stays far below it at any size.
_SKETCH_BITS, _SKETCH_LIMIT = 22, 65_535
_LEAST_COUNT = 10
_LEAST_RATE = 1e-6
# Of normalised pointwise mutual information (Bouma 2009), which is 1 for words never seen apart.
# More is asked of a run with a function word, or with a word that is as common as one.
_LEAST_BOND, _LEAST_LOOSE_BOND = 0.4, 0.7
_FILLER_RATE = 0.003
# A run that nearly always stands inside a longer one is a fragment: "york stock exchange".
_FRAGMENT_SHARE = 0.8
# Training costs a little for each target, and more for each of its occurrences that is sampled.
_BUDGET, _LEAST_BUDGET = 0.045, 5_000
_TARGET_COST, _SAMPLED = 20, 1_000


class TermUses(NamedTuple):
    """The uses of some terms that lie wholly in kept text, in reading order."""

    positions: Ints
    which: Ints
    stored_counts: Ints
    """Each term's uses in all the text."""


def find_terms(tokens: Ints, gaps: Ints, kept: Flags, lexicon: Lexicon, threads: int) -> list[Term]:
    """The firmest and commonest collocations, as many as add a few percent to training."""
    counts = _frequent_runs(tokens, gaps, kept, lexicon, threads)
    total = int(lexicon.counts.sum())
    descriptive, word_counts = lexicon.descriptive.tolist(), lexicon.counts.tolist()

    def core(run: Term) -> Term:
        ends = [i for i, word in enumerate(run) if descriptive[word]]
        return run[ends[0] : ends[-1] + 1]

    def count_of(run: Term) -> int:
        return word_counts[run[0]] if len(run) == 1 else counts[run]

    bonds, variants = {}, defaultdict(list)
    fragments: set[Term] = set()
    for run, count in counts.items():
        splits = [(core(run[:i]), core(run[i:])) for i in range(1, len(run))]
        chance = max(count_of(left) * count_of(right) for left, right in splits) / total
        bond = math.log(count / chance) / math.log(total / count)
        loose = any(not descriptive[w] or word_counts[w] > _FILLER_RATE * total for w in run)
        if bond >= (_LEAST_LOOSE_BOND if loose else _LEAST_BOND):
            bonds[run] = bond
        fragments.update(
            part for split in splits for part in split if count >= _FRAGMENT_SHARE * count_of(part)
        )
        variants[lexicon.family_of(run)].append(run)

    sampled = int(np.minimum(lexicon.counts, _SAMPLED).sum())
    budget = max(_BUDGET * (sampled + _TARGET_COST * len(word_counts)), _LEAST_BUDGET)
    terms: list[Term] = []
    for run in sorted(bonds.keys() - fragments, key=lambda r: (-counts[r] * bonds[r] ** 2, r)):
        for form in variants.pop(lexicon.family_of(run), ()):
            if len(lexicon.spell(form)) <= MAX_WORD_LENGTH and form not in fragments:
                terms.append(form)
                budget -= min(counts[form], _SAMPLED) + _TARGET_COST
        if budget < 0:
            break
    return terms


def match_terms(
    tokens: Ints, gaps: Ints, kept: Flags, terms: Sequence[Term], words: int, threads: int
) -> TermUses:
    """Find the sorted `terms` of a vocabulary of so many words."""
    padded = np.full((len(terms), max(map(len, terms)) + 1), -1, np.int64)
    for row, term in zip(padded, terms, strict=True):
        row[: len(term)] = term
    bounds = bounds_of(np.bincount(padded[:, 0], minlength=words + 1))
    seconds, sizes = padded[:, 1].copy(), np.count_nonzero(padded >= 0, axis=1)
    stored = np.zeros(len(terms), np.int64)
    positions, which = [], []
    match = partial(_match, tokens, gaps, padded, seconds, bounds)
    for found in by_section(match, len(tokens), threads):
        firsts, own = found.reshape(-1, 2).T
        whole, lengths = kept[firsts], sizes[own]
        for step in range(1, int(lengths.max(initial=0))):
            whole &= kept[firsts + np.minimum(step, lengths - 1)]
        stored += np.bincount(own, minlength=len(terms))
        positions.append(spanning(firsts, lengths)[whole])
        which.append(own[whole].astype(np.int32))
    return TermUses(np.concatenate(positions), np.concatenate(which), stored)


def _frequent_runs(
    tokens: Ints, gaps: Ints, kept: Flags, lexicon: Lexicon, threads: int
) -> dict[Term, int]:
    """Counts of the common runs that start and end with a descriptive word."""
    least = max(_LEAST_COUNT, int(_LEAST_RATE * len(tokens)))
    # 2 for a word that may end a term, and 1 for one that may only stand inside.
    roles = np.append(2 * lexicon.descriptive + lexicon.functional, 0).astype(np.uint8)
    roles[min(np.count_nonzero(lexicon.counts >= least), (1 << _ID_BITS) - 1) :] = 0
    runs_in = partial(_runs, tokens, gaps, kept, roles)
    # A first pass tallies runs by hash, so that the second need count only those that recur.
    tallies = np.zeros(1 << _SKETCH_BITS, np.int64)
    for sketch in by_section(lambda *span: _sketch(runs_in(*span)), len(tokens), threads):
        tallies += sketch
    recurring = tallies >= min(least, _SKETCH_LIMIT)

    def count(start: int, end: int) -> tuple[Ints, Ints]:
        return np.unique(_in_slots(runs_in(start, end), recurring), return_counts=True)

    keys, counts = map(np.concatenate, zip(*by_section(count, len(tokens), threads), strict=True))
    keys, kinds = np.unique(keys, return_inverse=True)
    counts = np.bincount(kinds, counts).astype(np.int64)
    shifts = np.arange(_MOST_WORDS, dtype=np.uint64)[::-1] * np.uint64(_ID_BITS)
    runs = (keys[counts >= least, None] >> shifts).astype(np.uint16).tolist()
    return {
        tuple(word - 1 for word in run if word): count
        for run, count in zip(runs, counts[counts >= least].tolist(), strict=True)
    }


@compiled
def _goes_on(tokens: Ints, gaps: Ints, i: int) -> bool:
    return bool(i < len(tokens) and gaps[i] & SPACED > 0 and tokens[i] & STARTS_SENTENCE == 0)


@concurrent
def _runs(tokens: Ints, gaps: Ints, kept: Flags, roles: Ints, start: int, end: int) -> Ints:
    """A key for each possible term that starts in a section."""
    keys, count = np.empty((end - start) * (_MOST_WORDS - 1) + 1, np.uint64), 0
    # The keys of the last one, two and three words, or 0 where no term could start so.
    one = two = three = np.uint64(0)
    for i in range(start, min(end + _MOST_WORDS - 1, len(tokens))):
        word = tokens[i] >> FLAG_BITS
        role, key = roles[word] * kept[i], np.uint64(word + 1)
        joins = (role > 0) & (gaps[i] & SPACED > 0) & (tokens[i] & STARTS_SENTENCE == 0)
        four, three, two = _add(three, key, joins), _add(two, key, joins), _add(one, key, joins)
        one = key * np.uint64((role == 2) & (i < end))
        # Written either way and kept by stepping on: a branch here is a coin toss.
        for run in (two, three, four):
            keys[count] = run
            count += (run > 0) & (role == 2)
    return keys[:count]


@compiled
def _add(run: np.uint64, key: np.uint64, joins: bool) -> np.uint64:
    return (run << np.uint64(_ID_BITS) | key) * np.uint64(joins & (run > 0))


@compiled
def _slot(key: np.uint64) -> np.uint64:
    return key * _MIXER >> np.uint64(64 - _SKETCH_BITS)


@concurrent
def _sketch(keys: Ints) -> Ints:
    sketch = np.zeros(1 << _SKETCH_BITS, np.uint16)
    for key in keys:
        sketch[_slot(key)] += sketch[_slot(key)] < _SKETCH_LIMIT
    return sketch


@concurrent
def _in_slots(keys: Ints, wanted: Flags) -> Ints:
    """Move to the front, and return, the keys whose slots are wanted."""
    count = 0
    for key in keys:
        keys[count] = key
        count += wanted[_slot(key)]
    return keys[:count]


@concurrent
def _match(
    tokens: Ints, gaps: Ints, terms: Ints, seconds: Ints, bounds: Ints, since: int, until: int
) -> Ints:
    found = []
    for first in range(since, until):
        word = tokens[first] >> FLAG_BITS
        start, end = bounds[word], bounds[word + 1]
        if start == end or not _goes_on(tokens, gaps, first + 1):
            continue
        second = tokens[first + 1] >> FLAG_BITS
        for term in range(start + np.searchsorted(seconds[start:end], second), end):
            if seconds[term] != second:
                break
            n = 2
            while _goes_on(tokens, gaps, first + n) and (
                tokens[first + n] >> FLAG_BITS == terms[term, n]
            ):
                n += 1
            if terms[term, n] < 0:
                found.append(first)
                found.append(term)
    return np.array(found, np.int64)
