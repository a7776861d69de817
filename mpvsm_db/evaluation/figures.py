"""How well answers agree with people, in a form that can be bootstrapped.

An answer of None is an item that the model can't answer. Such items always count: leaving them
out would reward a small vocabulary, and two models' figures would not be about the same items.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .judgements import Item, RatedPair

Floats: TypeAlias = NDArray[np.float64]
Sample: TypeAlias = NDArray[np.intp]
Answers: TypeAlias = Sequence[float | None]


@dataclass(frozen=True, slots=True)
class Figure:
    """A statistic of a sample, which holds places from 0 to `items` - 1. NaN if undefined."""

    statistic: Callable[[Sample], float]
    items: int
    coverage: float

    @property
    def value(self) -> float:
        """The statistic of the set itself."""
        return self._of(np.arange(self.items))

    def resampled(self, resamples: int, seed: int) -> Floats:
        """Its bootstrap values. One seed draws the same samples for every model, pairing them."""
        generator = np.random.default_rng(seed)
        samples = (generator.integers(self.items, size=self.items) for _ in range(resamples))
        return np.fromiter(map(self._of, samples), np.float64)

    def _of(self, sample: Sample) -> float:
        # With no answer at all, a figure would describe only the stand-ins for missing ones.
        return self.statistic(sample) if self.coverage else math.nan


def interval(resampled: Floats) -> tuple[float, float]:
    """The 95% percentile interval of those values that are defined."""
    defined = resampled[~np.isnan(resampled)]
    low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (math.nan, math.nan)
    return float(low), float(high)


def coverage(answers: Sequence[object]) -> float:
    """The share of items that have an answer."""
    return fmean(answer is not None for answer in answers)


def mean_of(values: Sequence[float], covered: float) -> Figure:
    """The mean of a value for each item."""
    array = np.array(values, np.float64)
    return Figure(lambda sample: float(array[sample].mean()), len(array), covered)


def correlations(answers: Answers, ratings: Sequence[float]) -> dict[str, Figure]:
    """Spearman's and Pearson's, and their harmonic mean, with missing answers at the median."""
    x, y = _missing_at_median(answers), np.array(ratings, np.float64)
    x_ranks, y_ranks = _ranking(x), _ranking(y)

    def spearman(sample: Sample) -> float:
        return _pearson(x_ranks(sample), y_ranks(sample))

    def pearson(sample: Sample) -> float:
        return _pearson(x[sample], y[sample])

    def harmonic_mean(sample: Sample) -> float:
        rho, r = spearman(sample), pearson(sample)
        # With opposite signs the formula is unbounded. 0 is its limit as either one vanishes.
        return 0.0 if rho * r <= 0 else 2 * rho * r / (rho + r)

    statistics = {"spearman": spearman, "pearson": pearson, "harmonic_mean": harmonic_mean}
    return {name: Figure(each, len(x), coverage(answers)) for name, each in statistics.items()}


def rater_variance(variances: Answers, pairs: Sequence[RatedPair[Item]]) -> dict[str, Figure]:
    """Rank correlation of a model's variances with raters' (Reisinger and Mooney, section 4.4).

    The "outer" figure leaves out the pairs whose mean rating lies between the quartiles.
    """
    low, high = np.quantile([pair.rating for pair in pairs], [0.25, 0.75])
    rated = [(x, pair) for x, pair in zip(variances, pairs, strict=True) if len(pair.raters) > 1]
    outer = [(x, pair) for x, pair in rated if not low < pair.rating < high]
    return {
        name: correlations(
            [x for x, _ in kept],
            # Rounded, so that the order of the raters doesn't break ties.
            [round(float(np.var(pair.raters, ddof=1)), 10) for _, pair in kept],
        )["spearman"]
        for name, kept in (("variance_spearman", rated), ("variance_spearman_outer", outer))
        if kept
    }


def area_under_roc(answers: Answers, ratings: Sequence[float]) -> Figure:
    """The chance that a pair rated 1 outscores one rated 0, with missing answers at the median."""
    ranks, same = _ranking(_missing_at_median(answers)), np.array(ratings) == 1

    def area(sample: Sample) -> float:
        ones = int(same[sample].sum())
        comparisons = ones * (len(sample) - ones)
        wins = float(ranks(sample)[same[sample]].sum()) - ones * (ones + 1) / 2
        return wins / comparisons if comparisons else math.nan

    return Figure(area, len(same), coverage(answers))


def accuracy(
    answers: Answers,
    ratings: Sequence[float],
    training_answers: Answers,
    training_ratings: Sequence[float],
) -> Figure:
    """The share of pairs on the right side of the threshold that suits the training pairs best.

    A missing answer stands at the training median, so nothing is learnt from the scored pairs.
    """
    training = _missing_at_median(training_answers)
    levels, level_of = np.unique(training, return_inverse=True)
    # What calling every pair up to each level "different" gains over calling them all "same".
    gains = np.bincount(level_of, 1 - 2 * np.array(training_ratings)).cumsum()
    thresholds = [-math.inf, *(levels[:-1] + levels[1:]) / 2, math.inf]
    threshold = thresholds[int(np.argmax([0, *gains]))]
    middle = np.median(training)
    right = [
        ((middle if answer is None else answer) > threshold) == (rating == 1)
        for answer, rating in zip(answers, ratings, strict=True)
    ]
    return mean_of(right, coverage(answers))


def hit_rate(
    answers: Sequence[Sequence[str] | None], gold: Sequence[Collection[str]], depth: int
) -> Figure:
    """The share of items with a gold word among the first `depth`. No answer is a miss."""
    hits = [
        any(word in accepted for word in (words or ())[:depth])
        for words, accepted in zip(answers, gold, strict=True)
    ]
    return mean_of(hits, coverage(answers))


def _missing_at_median(answers: Answers) -> Floats:
    middle = median([answer for answer in answers if answer is not None] or [0.0])
    return np.array([middle if answer is None else answer for answer in answers], np.float64)


def _ranking(values: Floats) -> Callable[[Sample], Floats]:
    """Ranks within any sample, ties averaged. It counts, so that only the set itself is sorted."""
    level_of = np.unique(values, return_inverse=True)[1]

    def ranks(sample: Sample) -> Floats:
        levels = level_of[sample]
        counts = np.bincount(levels)
        return np.asarray(counts.cumsum() - (counts - 1) / 2)[levels]

    return ranks


def _pearson(x: Floats, y: Floats) -> float:
    if x.min() == x.max() or y.min() == y.max():
        return math.nan
    x, y = x - x.mean(), y - y.mean()
    return float(x @ y / math.sqrt((x @ x) * (y @ y)))
