"""How one word's induced senses agree with its gold senses."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Induction:
    adjusted_rand: float
    v_measure: float
    paired_f_score: float
    purity: float
    minority_senses: int
    """Gold senses other than the largest."""
    minority_senses_found: int
    """Those of them that outnumber every other gold sense within some induced sense."""


def compare_senses(induced: Sequence[Hashable], gold: Sequence[str]) -> Induction:
    """Compare two labellings of one word's uses. Unanswered uses count as one more sense."""
    ours, theirs, both = Counter(induced), Counter(gold), Counter(zip(induced, gold, strict=True))

    members: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
    for (sense, label), count in both.items():
        members[sense][label] = count
    leaders = [counts.most_common(2) for counts in members.values()]
    found = {first[0] for first, *second in leaders if not second or first[1] > second[0][1]}
    minority = {label for label, _ in theirs.most_common()[1:]}

    agreed = _pairs(both.values())
    mean_pairs = (_pairs(ours.values()) + _pairs(theirs.values())) / 2
    by_chance = _pairs(ours.values()) * _pairs(theirs.values()) / (math.comb(len(gold), 2) or 1)
    entropies = _entropy(ours.values()) + _entropy(theirs.values())
    return Induction(
        adjusted_rand=_share(agreed - by_chance, mean_pairs - by_chance),
        v_measure=_share(2 * (entropies - _entropy(both.values())), entropies),
        paired_f_score=_share(agreed, mean_pairs),
        purity=sum(first[1] for first, *_ in leaders) / len(gold),
        minority_senses=len(minority),
        minority_senses_found=len(minority & found),
    )


def _pairs(sizes: Iterable[int]) -> int:
    return sum(math.comb(size, 2) for size in sizes)


def _entropy(sizes: Iterable[int]) -> float:
    counts = list(sizes)
    total = sum(counts)
    return -sum(count / total * math.log(count / total) for count in counts)


def _share(part: float, whole: float) -> float:
    # In each of these formulas, the whole is 0 only where the labellings are the same.
    return part / whole if whole else 1.0
