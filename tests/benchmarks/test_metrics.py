import math

import pytest

from benchmarks import metrics
from benchmarks.metrics import Induction, Score


def test_a_missing_pair_is_scored_at_the_median():
    score = metrics.spearman([0.1, 0.2, 0.3, 9.0, None], [1, 2, 3, 4, 5])
    # The ranks are 1, 2, 4, 5 and 3.
    assert score == Score(pytest.approx(1 - 6 * (1 + 1 + 4) / (5 * 24)), 0.8)


def test_no_answers_give_no_correlation():
    score = metrics.spearman([None, None], [1, 2])
    assert math.isnan(score.value)
    assert score.coverage == 0


def test_area_under_roc_counts_a_tie_as_half():
    assert metrics.area_under_roc([0.9, None, 0.5, 0.0], [1, 1, 0, 0]) == Score(0.875, 0.75)


@pytest.mark.parametrize(("depth", "expected"), [(1, 0.25), (2, 0.5)])
def test_unknown_words_and_inflected_answers_are_misses(depth, expected):
    answers = [["pot", "pan"], ["pan", "pot"], ["pots"], None]
    assert metrics.hit_rate(answers, [{"pot"}] * 4, depth) == Score(expected, 0.75)


def test_perfect_senses():
    assert metrics.induction([7, 7, None], "aab") == Induction(1, 1, 1, 1)


def test_one_sense_for_everything_finds_no_minority():
    assert metrics.induction([1] * 4, "aaab") == Induction(0, 0.75, 1, 0)


def test_a_minority_sense_is_found_only_where_it_leads_outright():
    result = metrics.induction([1, 1, 1, 2, 2, 2, 3, 3], "aaabbaca")
    assert (result.minority_senses, result.minority_senses_found) == (2, 1)
    assert result.purity == 6 / 8


def test_recall_ignores_order():
    assert metrics.recall([["b", "a"], ["c", "x"]], [["a", "b"], ["c", "d"]]) == 0.75
