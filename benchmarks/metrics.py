"""How well answers agree with people. An answer of None is a word that the system doesn't know."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score, roc_auc_score


@dataclass(frozen=True, slots=True)
class Score:
    """A figure over all items, and the share of them that the system could answer."""

    value: float
    coverage: float = 1.0


@dataclass(frozen=True, slots=True)
class Induction:
    """How one word's induced senses agree with its gold senses."""

    adjusted_rand: float
    purity: float
    minority_senses: int
    """Gold senses other than the largest."""
    minority_senses_found: int
    """Those of them that outnumber every other gold sense within some induced sense."""


def spearman(answers: Sequence[float | None], ratings: Sequence[float]) -> Score:
    """Rank correlation, with missing answers at the median. NaN if all answers are alike."""
    filled = _missing_at_median(answers)
    value = spearmanr(filled, ratings).statistic if len(set(filled)) > 1 else math.nan
    return Score(float(value), coverage(answers))


def area_under_roc(answers: Sequence[float | None], ratings: Sequence[float]) -> Score:
    """The chance that a pair rated 1 outscores one rated 0, with missing answers at the median."""
    return Score(float(roc_auc_score(ratings, _missing_at_median(answers))), coverage(answers))


def hit_rate(
    answers: Sequence[Sequence[str] | None], gold: Sequence[Collection[str]], depth: int
) -> Score:
    """The share of items with a gold word among the first `depth`. No answer is a miss."""
    hits = [
        any(word in accepted for word in (words or ())[:depth])
        for words, accepted in zip(answers, gold, strict=True)
    ]
    return Score(fmean(hits), coverage(answers))


def induction(induced: Sequence[Hashable], gold: Sequence[str]) -> Induction:
    """Compare two labellings of one word's uses. Unanswered uses count as one more sense."""
    members: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
    for sense, label in zip(induced, gold, strict=True):
        members[sense][label] += 1
    leaders = [counts.most_common(2) for counts in members.values()]
    found = {first[0] for first, *second in leaders if not second or first[1] > second[0][1]}
    minority = {label for label, _ in Counter(gold).most_common()[1:]}
    numbers = {sense: number for number, sense in enumerate(members)}
    return Induction(
        adjusted_rand=float(adjusted_rand_score(list(gold), [numbers[sense] for sense in induced])),
        purity=sum(first[1] for first, *_ in leaders) / len(gold),
        minority_senses=len(minority),
        minority_senses_found=len(minority & found),
    )


def recall(found: Sequence[Collection[str]], exact: Sequence[Collection[str]]) -> float:
    """The share of the exact lists' words that the found lists hold."""
    held = sum(len(set(ours) & set(theirs)) for ours, theirs in zip(found, exact, strict=True))
    total = sum(map(len, exact))
    return held / total if total else math.nan


def coverage(answers: Sequence[object]) -> float:
    """The share of items that have an answer."""
    return fmean(answer is not None for answer in answers)


def _missing_at_median(answers: Sequence[float | None]) -> list[float]:
    middle = median([answer for answer in answers if answer is not None] or [0.0])
    return [middle if answer is None else answer for answer in answers]
