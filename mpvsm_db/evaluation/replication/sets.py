"""Picking the paper's two sets out of the judgements that a user gives."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import SourceError
from ..judgements import UsageSimilarity, WordPairs
from ..reading import Judgements, read_judgements

_FOLDERS = ("ws353", "usim")


@dataclass(frozen=True, slots=True)
class Sets:
    pairs: WordPairs
    usages: UsageSimilarity | None
    remarks: Sequence[str]

    def lack(self, part: str) -> str | None:
        """What a part of the replication needs and wasn't given."""
        if part == "figure4" and not _has_raters(self.pairs):
            return "each rater's scores, as in WordSim-353's set1 and set2"
        if part == "usim" and self.usages is None:
            return "a usage similarity set, such as USim"
        return None


def read_sets(sources: Sequence[Judgements], **reading: Any) -> Sets:
    """One set of word pairs, which may come in parts, and at most one of usage similarity."""
    found = read_judgements(*(each for source in sources for each in _narrowed(source)), **reading)
    pairs = [judged for judged in found if isinstance(judged, WordPairs)]
    usages = [judged for judged in found if isinstance(judged, UsageSimilarity)]
    if not pairs or len(usages) > 1 or len(pairs) + len(usages) < len(found):
        raise SourceError(
            f"These judgements don't fit the paper's experiments: {', '.join(map(repr, found))}.",
            "Give a set of word pairs, such as WordSim-353, and at most one of usage similarity.",
        )
    remarks = [remark for judged in found for remark in judged.named_remarks()]
    return Sets(_joined(pairs), usages[0] if usages else None, remarks)


def _narrowed(source: Judgements) -> Iterator[Judgements]:
    """In a folder of many sets, only the paper's."""
    if isinstance(source, str | os.PathLike) and Path(source, _FOLDERS[0]).is_dir():
        yield from (Path(source, name) for name in _FOLDERS if Path(source, name).is_dir())
    else:
        yield source


def _joined(sets: Sequence[WordPairs]) -> WordPairs:
    """Each pair once. WordSim-353 comes as two parts with each rater's scores, and as a whole."""
    if len(sets) == 1:
        return sets[0]
    folders = {Path(each.name).parent.name for each in sets}
    name = " and ".join(sorted(filter(None, folders))) or "the word pairs"
    *parts, largest = sorted(sets, key=lambda each: len(each.items))
    if all(_rated([part]) <= _rated([largest]) for part in parts):
        better = all(map(_has_raters, parts)) and _rated(parts) == _rated([largest])
        chosen = parts if better else [largest]
    elif all(map(_has_raters, sets)) and max(_rated(sets).values()) == 1:
        chosen = list(sets)
    else:
        raise SourceError(
            f"These are different sets of word pairs: {', '.join(each.name for each in sets)}.",
            "Give one set, or the parts of one that have each rater's scores.",
        )
    return WordPairs(name, [pair for each in chosen for pair in each.items])


def _rated(sets: Sequence[WordPairs]) -> Counter[tuple[str, str, float]]:
    return Counter((pair.a, pair.b, pair.rating) for each in sets for pair in each.items)


def _has_raters(pairs: WordPairs) -> bool:
    return any(len(pair.raters) > 1 for pair in pairs.items)
