"""The metrics, against scipy, scikit-learn and counting by hand."""

import math
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from mpvsm_db.evaluation import RatedPair, figures
from mpvsm_db.evaluation.induction import compare_senses


def test_statistics_of_a_resample_with_ties():
    generator = np.random.default_rng(0)
    x = generator.integers(9, size=200)
    y, sample = x + generator.integers(9, size=200), generator.integers(200, size=200)
    rho, r = (test(x[sample], y[sample]).statistic for test in (stats.spearmanr, stats.pearsonr))
    found = [each.statistic(sample) for each in figures.correlations(x, y).values()]
    assert found == pytest.approx([rho, r, stats.hmean([rho, r])])
    area = metrics.roc_auc_score(y[sample] > 8, x[sample])
    assert figures.area_under_roc(x, y > 8).statistic(sample) == pytest.approx(area)


def test_a_missing_pair_is_scored_at_the_median():
    figure = figures.correlations([0.1, 0.2, 0.3, 9.0, None], [1, 2, 3, 4, 5])["spearman"]
    # The ranks are 1, 2, 4, 5 and 3.
    assert (figure.value, figure.coverage) == (pytest.approx(1 - 6 * (1 + 1 + 4) / (5 * 24)), 0.8)


def test_no_answers_give_no_correlation():
    assert all(math.isnan(f.value) for f in figures.correlations([None] * 2, [1, 2]).values())


def test_the_interval_of_a_mean_is_two_standard_errors_each_way():
    resampled = figures.mean_of([0, 1] * 200, 1).resampled(2000, seed=0)
    assert figures.interval(resampled) == pytest.approx((0.451, 0.549), abs=0.006)


def test_the_threshold_comes_from_the_training_pairs():
    scored = [0.6, 0.7, 0.8, 0.9], [0, 0, 1, 1]
    assert figures.accuracy(*scored, [0.1, 0.2, 0.3], [0, 0, 1]).value == 0.5
    assert figures.accuracy(*scored, [0.1, 0.5, 1.0], [0, 0, 1]).value == 1


def test_the_outer_variance_leaves_out_the_middle_ratings():
    pairs = [RatedPair("a", "b", mean, (0, mean)) for mean in range(1, 9)]
    found = figures.rater_variance([8, 7, 1, 2, 3, 4, 0.2, 0.1], pairs)
    assert [figure.items for figure in found.values()] == [8, 4]
    assert found["variance_spearman_outer"].value == -1 < found["variance_spearman"].value


@pytest.mark.parametrize(("depth", "expected"), [(1, 0.25), (2, 0.5)])
def test_unknown_words_and_inflected_answers_are_misses(depth, expected):
    figure = figures.hit_rate(
        [["pot", "pan"], ["pan", "pot"], ["pots"], None], [{"pot"}] * 4, depth
    )
    assert (figure.value, figure.coverage) == (expected, 0.75)


@pytest.mark.parametrize(
    ("induced", "gold"),
    [("11122233", "aaabbaca"), ("1111", "aaab"), ("1234", "aabb"), ("111", "aaa"), ("112", "aab")],
)
def test_induced_senses(induced, gold):
    ours, theirs = ([x == y for x, y in combinations(labels, 2)] for labels in (induced, gold))
    found = compare_senses(induced, gold)
    assert [found.adjusted_rand, found.v_measure, found.paired_f_score] == pytest.approx(
        [
            metrics.adjusted_rand_score(list(gold), list(induced)),
            metrics.v_measure_score(list(gold), list(induced)),
            metrics.f1_score(theirs, ours),
        ]
    )


def test_a_minority_sense_is_found_only_where_it_leads_outright():
    found = compare_senses([1, 1, 1, 2, 2, 2, None, None], "aaabbaca")
    assert (found.minority_senses, found.minority_senses_found, found.purity) == (2, 1, 6 / 8)
