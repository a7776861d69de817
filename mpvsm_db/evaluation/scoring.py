"""Which figures each kind of set gives."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from . import figures
from .asking import Respondent
from .figures import Figure
from .induction import compare_senses
from .judgements import (
    Item,
    JudgementSet,
    LabelledUses,
    PairsInContext,
    RatedPair,
    SameSensePairs,
    Substitutions,
    TextPairs,
    WordPairs,
)

Scored: TypeAlias = Iterator[tuple[str, dict[str, Figure]]]
"""Each SQL function that was called, with its figures under their metrics' names."""

_INDUCTION_METRICS = ("adjusted_rand", "v_measure", "paired_f_score", "purity")


def score(respondent: Respondent, judgements: JudgementSet[Any]) -> Scored:
    """Ask about every item, and compare the answers with people's."""
    match judgements:
        case WordPairs():
            a, b, ratings = columns(judgements.items)
            answers = respondent.similarities(a, b)
            yield respondent.word_measure, figures.correlations(answers, ratings)
            yield from _rater_variance(respondent, a, b, judgements.items)
        case SameSensePairs():
            yield respondent.use_measure, _same_sense(respondent, judgements)
        case PairsInContext():
            uses_a, uses_b, ratings = columns(judgements.items)
            answers = respondent.similarities_in_context(uses_a, uses_b)
            yield respondent.use_measure, figures.correlations(answers, ratings)
            a, b = [use.word for use in uses_a], [use.word for use in uses_b]
            yield from _rater_variance(respondent, a, b, judgements.items)
        case TextPairs():
            a, b, ratings = columns(judgements.items)
            texts = respondent.model.text_similarity(a, b)
            yield "text_similarity", figures.correlations(texts, ratings)
        case Substitutions():
            yield respondent.ranking or "near_synonyms", _substitution(respondent, judgements)
        case LabelledUses():
            yield "disambiguate", _induction(respondent, judgements)


def columns(pairs: Sequence[RatedPair[Item]]) -> tuple[list[Item], list[Item], list[float]]:
    """The pairs' first members, their second members and their ratings."""
    return [p.a for p in pairs], [p.b for p in pairs], [p.rating for p in pairs]


def _rater_variance(
    respondent: Respondent, a: list[str], b: list[str], pairs: Sequence[RatedPair[Any]]
) -> Scored:
    if any(pair.raters for pair in pairs):
        variances = respondent.model.similarity_variance(a, b)
        yield "similarity_variance", figures.rater_variance(variances, pairs)


def _same_sense(respondent: Respondent, judgements: SameSensePairs) -> dict[str, Figure]:
    a, b, ratings = columns(judgements.items)
    answers = respondent.similarities_in_context(a, b)
    found = {"auc": figures.area_under_roc(answers, ratings)}
    if judgements.training:
        a, b, training_ratings = columns(judgements.training)
        training_answers = respondent.similarities_in_context(a, b)
        found["accuracy"] = figures.accuracy(answers, ratings, training_answers, training_ratings)
    return found


def _substitution(respondent: Respondent, judgements: Substitutions) -> dict[str, Figure]:
    answers = respondent.synonyms_in_context([item.use for item in judgements.items])
    gold = [item.substitutes for item in judgements.items]
    return {f"hit_at_{depth}": figures.hit_rate(answers, gold, depth) for depth in (1, 10)}


def _induction(respondent: Respondent, judgements: LabelledUses) -> dict[str, Figure]:
    """Means over words, so each word counts the same and the bootstrap resamples words."""
    agreements, covered = [], []
    for items in judgements.by_word().values():
        induced = respondent.disambiguate([item.use for item in items])
        agreements.append(compare_senses(induced, [item.sense for item in items]))
        covered.append(figures.coverage(induced))
    share = sum(covered) / len(covered)
    return {
        metric: figures.mean_of([getattr(word, metric) for word in agreements], share)
        for metric in _INDUCTION_METRICS
    }
