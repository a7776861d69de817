"""A sense's label: what it is, then two words that go with it.

"air force (name): contract, navy" and "like army: sent, cavalry" are senses of "force".
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from .arrays import owners_of
from .inventory import Inventory
from .lexicon import Lexicon
from .synonyms import Synonyms

_NAME_SHARE, _COMMON_NOUN_SHARE = 0.75, 0.5
# With fewer uses than this, a sense's nearest words are too often accidents.
_LEAST_USES = 25
# A small corpus, or a narrow one, seldom holds a word's synonym, however close its neighbours are.
_LEAST_VOCABULARY, _LEAST_TEXT = 10_000, 1_000_000
_PLAIN_KEYWORDS = 10
_COMPANIONS = 3
# Too short or too bare of vowels to say anything alone: "km", "pct".
_ABBREVIATION = re.compile("[a-z]{1,2}|[b-df-hj-np-tv-xz]+|.*[0-9].*")


class Evidence(NamedTuple):
    """What one sense's label is made from. Words are ids, best first."""

    keywords: Sequence[int]
    synonyms: Sequence[int] = ()
    phrase: Sequence[int] = (-1, -1)
    capitalized: float = 0


def label_senses(inventory: Inventory, synonyms: Synonyms, lexicon: Lexicon) -> list[str]:
    """Every sense's label. Without cues, it is made of keywords alone."""
    if (cues := inventory.cues) is None:
        senses = [Evidence(row) for row in inventory.keywords[:, :_PLAIN_KEYWORDS].tolist()]
    else:
        shares = np.add.reduceat(inventory.shares, inventory.prototype_bounds[:-1])
        uses = shares * lexicon.counts[inventory.words][owners_of(inventory.sense_bounds)]
        is_wide = lexicon.singles >= _LEAST_VOCABULARY and lexicon.counts.sum() >= _LEAST_TEXT
        like = np.where(is_wide & (uses[:, None] >= _LEAST_USES), synonyms.for_labels, -1)
        columns = cues.keywords, like, cues.phrases, cues.capitalized
        senses = list(map(Evidence, *(column.tolist() for column in columns)))
    spans = zip(inventory.words.tolist(), pairwise(inventory.sense_bounds.tolist()), strict=True)
    return [label for word, (a, b) in spans for label in labels_of(word, senses[a:b], lexicon)]


def labels_of(word: int, senses: Sequence[Evidence], lexicon: Lexicon) -> list[str]:
    """A label for each of a word's senses, largest first. No two share a word.

    A term is not said to be like one of its own words.
    """
    spelt = lexicon.words[word]
    if lexicon.functional[word] and len(senses) == 1:
        return ["function word"]
    # Capitals only mark a sense out if the word is also written without them.
    has_common_use = min(sense.capitalized for sense in senses) < _COMMON_NOUN_SHARE
    taken: set[int] = set()
    if word >= lexicon.singles:
        taken.update(lexicon.family_of(lexicon.terms[word - lexicon.singles]))

    def fresh(ids: Sequence[int], *, abbreviations: bool = False) -> Iterator[str]:
        for other in ids:
            if other >= 0 and (family := lexicon.families[other]) not in taken:
                text = lexicon.words[other]
                if lexicon.descriptive[other] and (
                    abbreviations or not _ABBREVIATION.fullmatch(text)
                ):
                    taken.add(family)
                    yield text

    def head_of(sense: Evidence) -> str:
        is_name = has_common_use and sense.capitalized > _NAME_SHARE
        if partner := next(fresh(sense.phrase), None):
            phrase = f"{partner} {spelt}" if sense.phrase[0] >= 0 else f"{spelt} {partner}"
            return f"{phrase} (name)" if is_name else phrase
        # A word that mostly stands beside this one is its topic, and no substitute for it.
        company = {lexicon.families[k] for k in sense.keywords[:_COMPANIONS] if k >= 0}
        likes = fresh([s for s in sense.synonyms if lexicon.families[s] not in company])
        like = next((f"like {synonym}" for synonym in likes), "")
        return f"name {like}".strip() if is_name else like

    labels: list[str] = []
    for sense in senses:
        # An only sense has nothing to be told from, and a wrong head would mislead.
        head = head_of(sense) if len(senses) > 1 else ""
        topic = [*islice(fresh(sense.keywords), 2 if head else 3)]
        topic = topic or [*islice(fresh(sense.keywords, abbreviations=True), 2)]
        label = ": ".join(filter(None, [head, ", ".join(topic)])) or spelt
        labels.append(f"{label} {len(labels) + 1}" if label in labels else label)
    return labels
