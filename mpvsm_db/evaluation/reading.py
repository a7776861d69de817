"""Reading judgements."""

import csv
import os
import re
from pathlib import Path
from typing import Any, TypeAlias

from .judgements import JudgementSet, RatedPair, WordPairs

Judgements: TypeAlias = str | os.PathLike[str] | JudgementSet[Any]


def read_judgements(*sources: Judgements, **options: Any) -> list[JudgementSet[Any]]:
    """The sets in these files."""
    return [s if isinstance(s, JudgementSet) else _read_pairs(Path(s)) for s in sources]


def words_needed(*sources: Judgements, **options: Any) -> list[str]:
    """The words that a model needs in order to answer every item of these sets."""
    return sorted({w for judged in read_judgements(*sources, **options) for w in judged.words()})


def _read_pairs(path: Path) -> WordPairs:
    lines = path.read_text("utf-8-sig").splitlines()
    rows = list(csv.reader(lines[1:])) if "," in lines[0] else [line.split() for line in lines]
    pairs = [
        RatedPair(_lemma(a), _lemma(b), float(rating), tuple(map(float, raters)))
        for a, b, rating, *raters in rows
    ]
    return WordPairs(f"{path.parent.name}/{path.name}", pairs)


def _lemma(word: str) -> str:
    return re.sub(r"-[nvj]$", "", word)
