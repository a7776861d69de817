"""A corpus's vocabulary, and which of its words are forms of one another."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Flags, Floats, Ints, unit_rows
from .english import FUNCTION_WORDS, lemma_of

# A form's say in its family's vector grows slowly with its count, as its reliability does.
_EVIDENCE_POWER = 0.4


@dataclass(frozen=True)
class Lexicon:
    """Parallel sequences, commonest word first. A word's index is its id."""

    words: list[str]
    counts: Ints
    families: Ints
    """The id of the commonest word with the same dictionary form."""
    inflected: Flags

    @cached_property
    def ids(self) -> dict[str, int]:
        """Each word's id."""
        return {word: word_id for word_id, word in enumerate(self.words)}

    @cached_property
    def forms(self) -> dict[int, list[str]]:
        """Each family's words."""
        forms = defaultdict(list)
        for family, word in zip(self.families.tolist(), self.words, strict=True):
            forms[family].append(word)
        return forms

    @cached_property
    def functional(self) -> Flags:
        """Whether each is a function word."""
        return np.array([word in FUNCTION_WORDS for word in self.words])

    @cached_property
    def descriptive(self) -> Flags:
        """Whether each could describe a sense: function words, numbers and stray letters can't."""
        wordlike = [w[0].isalpha() and not (len(w) == 1 and w.isascii()) for w in self.words]
        return np.where(self.functional, False, wordlike)


def lexicon_of(words: list[str], counts: Ints) -> Lexicon:
    """Group words, given commonest first, by their dictionary forms."""
    lemmas = [lemma_of(word) for word in words]
    heads: dict[str, int] = {}
    families = [heads.setdefault(lemma, word_id) for word_id, lemma in enumerate(lemmas)]
    inflected = [word != lemma for word, lemma in zip(words, lemmas, strict=True)]
    return Lexicon(words, counts, np.array(families, np.int32), np.array(inflected))


def pool_inflections(vectors: Floats, lexicon: Lexicon, strength: float) -> Floats:
    """Move each unit vector toward its family's, so that "otter" learns from "otters"."""
    related = np.flatnonzero(np.bincount(lexicon.families)[lexicon.families] > 1)
    _, family = np.unique(lexicon.families[related], return_inverse=True)
    evidence = lexicon.counts[related, None].astype(np.float32) ** _EVIDENCE_POWER
    weighted = vectors[related] * evidence
    totals = np.zeros_like(weighted)
    np.add.at(totals, family, weighted)
    pooled = vectors.copy()
    pooled[related] = unit_rows((1 - strength) * weighted + strength * totals[family])
    return pooled
