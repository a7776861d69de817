"""A corpus's vocabulary, and which of its words are forms of one another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Flags, Floats, Ints, unit_rows
from .compiled import compiled
from .languages import function_words, lemma_of

Term = tuple[int, ...]
"""The ids of a multi-word term's words."""

# A form's say in its family's vector grows slowly with its count, as its reliability does.
_EVIDENCE_POWER = 0.4


@dataclass(frozen=True)
class Lexicon:
    """Parallel sequences: single words, commonest first, and then terms. An index is an id."""

    words: list[str]
    counts: Ints
    """In the text that is trained on."""
    families: Ints
    """The id of the commonest word with the same dictionary form."""
    inflected: Flags
    functional: Flags
    """Whether each is a function word."""
    stored_counts: Ints
    """With repeated text."""
    terms: tuple[Term, ...] = ()

    @property
    def singles(self) -> int:
        """How many single words there are, which is the first term's id."""
        return len(self.words) - len(self.terms)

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
    def descriptive(self) -> Flags:
        """Whether each could describe a sense: function words, numbers and stray letters can't."""
        wordlike = [w[0].isalpha() and not (len(w) == 1 and w.isascii()) for w in self.words]
        return np.where(self.functional, False, wordlike)

    def spell(self, term: Term) -> str:
        """The form under which a term is stored."""
        return " ".join(self.words[word] for word in term)

    def family_of(self, term: Term) -> Term:
        """What a term's inflections have in common."""
        return tuple(int(self.families[word]) for word in term)

    def forms_of(self, word: int) -> list[str]:
        """What may stand for a word in a context. A term may end in any form of its last word."""
        forms = self.forms[int(self.families[word])]
        if word < self.singles:
            return forms
        term = self.terms[word - self.singles]
        endings = self.forms[self.family_of(term)[-1]]
        return list(dict.fromkeys([*forms, *(f"{self.spell(term[:-1])} {end}" for end in endings)]))

    def with_terms(self, terms: list[Term], counts: Ints, stored_counts: Ints) -> "Lexicon":
        """These single words, followed by terms that are given commonest first."""
        heads: dict[Term, int] = {}
        families = [
            heads.setdefault(self.family_of(t), i) for i, t in enumerate(terms, self.singles)
        ]
        return Lexicon(
            [*self.words, *map(self.spell, terms)],
            np.append(self.counts, counts),
            np.append(self.families, np.array(families, np.int32)),
            np.append(self.inflected, self.inflected[[term[-1] for term in terms]]),
            np.pad(self.functional, (0, len(terms))),
            np.append(self.stored_counts, stored_counts),
            tuple(terms),
        )


def lemmas_of(language: str, words: Sequence[str]) -> list[str]:
    """Each word's dictionary form."""
    return [lemma_of(word, language) for word in words]


def lexicon_of(
    words: list[str], counts: Ints, language: str, lemmas: Sequence[str] | None = None
) -> Lexicon:
    """Group words, given commonest first, by their dictionary forms, which may be known already."""
    lemmas = lemmas or lemmas_of(language, words)
    heads: dict[str, int] = {}
    families = [heads.setdefault(lemma, word_id) for word_id, lemma in enumerate(lemmas)]
    inflected = [word != lemma for word, lemma in zip(words, lemmas, strict=True)]
    functional = function_words(words, language)
    return Lexicon(
        words, counts, np.array(families, np.int32), np.array(inflected), functional, counts
    )


def pool_inflections(vectors: Floats, lexicon: Lexicon, strength: float) -> Floats:
    """Move each unit vector toward its family's, so that "otter" learns from "otters"."""
    related = np.flatnonzero(np.bincount(lexicon.families)[lexicon.families] > 1)
    _, family = np.unique(lexicon.families[related], return_inverse=True)
    evidence = lexicon.counts[related, None].astype(np.float32) ** _EVIDENCE_POWER
    weighted = vectors[related] * evidence
    totals = np.zeros((family.max(initial=0) + 1, vectors.shape[1]), weighted.dtype)
    _add_at(totals, family, weighted)
    weighted *= 1 - strength
    weighted += (strength * totals)[family]
    pooled = vectors.copy()
    pooled[related] = unit_rows(weighted)
    return pooled


@compiled
def _add_at(totals: Floats, groups: Ints, rows: Floats) -> None:
    """`np.add.at`, which is slow on rows."""
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            totals[groups[row], column] += rows[row, column]
