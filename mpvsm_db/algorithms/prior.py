"""Bringing a pretrained model's word vectors into a corpus's, without letting them overrule it.

The corpus can place any word or sense in the prior's space by itself: by a linear map from its own
vectors, and by the prior's vectors of its context words. That is all that a word outside the prior
gets, or jargon, or a sense that the prior doesn't mean. The others get the prior's own vector.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Flags, Floats, Ints, owners_of, unit_rows
from .cooccurrence import Rows
from .factorization import principal_axes, times
from .lexicon import Lexicon, pool_inflections

_FITTED_WORDS = 20_000
_WHITENING = 0.25
_POOLING = 0.5
_RIDGE = 1e-2
# A vector from this many occurrences is half noise, and can only half contradict the prior.
_NOISY_OCCURRENCES = 30
# Trust is full where the two agree by this much more than chance, and none where they don't.
_FULL_AGREEMENT = 0.22
# Trust falls by e for each 0.07 by which a sense fits the prior worse than its word's best does.
_SENSE_CONTRAST = 14


@dataclass(frozen=True, slots=True)
class Prior:
    """The prior's unit vector for each word, or zeros, and the corpus's way into their space."""

    vectors: Floats
    as_context: Floats
    """The same for the words that contexts count, less what is common to all contexts."""
    mapping: Floats
    chance: float
    """The agreement that the map would find even with random vectors."""

    def of_senses(
        self, words: Ints, bounds: Ints, own: Floats, nearby: Rows, occurrences: Ints
    ) -> Floats:
        """A unit vector for each sense, given its vectors in the corpus and its context words."""
        owners = owners_of(bounds)
        given, mapped = self.vectors[words[owners]], unit_rows(own @ self.mapping)
        around = unit_rows(times(nearby, self.as_context))

        agreement = (_cosines(given, mapped) - self.chance) / (1 - self.chance)
        doubt = np.interp(agreement, (0, _FULL_AGREEMENT), (1, 0))
        trust = 1 - doubt * occurrences / (occurrences + _NOISY_OCCURRENCES)
        fit = _cosines(given, around)
        trust *= np.exp(_SENSE_CONTRAST * (fit - np.maximum.reduceat(fit, bounds[:-1])[owners]))
        weights = (trust * given.any(axis=1))[:, None].astype(np.float32)
        return unit_rows(weights * given + (1 - weights) * unit_rows(mapped + around))


def _cosines(a: Floats, b: Floats) -> Floats:
    cosines: Floats = np.einsum("ij,ij->i", a, b)
    return cosines


def align_prior(
    known: Flags, raw: Floats, corpus: Floats, lexicon: Lexicon, dimensions: int, context_words: int
) -> Prior:
    """Reduce the prior's vectors of the `known` words, and fit the map from the corpus's."""
    raw = unit_rows(raw - raw[:_FITTED_WORDS].mean(axis=0))
    axes, strengths = principal_axes(raw[:_FITTED_WORDS].T @ raw[:_FITTED_WORDS])
    whitening = (axes * strengths**-_WHITENING)[:, :dimensions]
    vectors = np.zeros((len(known), whitening.shape[1]), np.float32)
    vectors[known] = unit_rows(raw @ whitening)
    vectors = pool_inflections(vectors, lexicon, _POOLING)

    fitted = np.flatnonzero(known)[:_FITTED_WORDS]
    sources, targets = corpus[fitted], vectors[fitted]
    gram = sources.T @ sources
    ridge = _RIDGE * gram.trace() / len(gram) * np.eye(len(gram), dtype=np.float32)
    mapping = np.linalg.solve(gram + ridge, sources.T @ targets)
    context = vectors[:context_words] * lexicon.descriptive[:context_words, None]
    used = context.any(axis=1)
    context[used] -= np.average(context[used], 0, lexicon.counts[: len(context)][used] ** 0.75)
    return Prior(vectors, context, mapping, min((corpus.shape[1] / len(fitted)) ** 0.5, 0.5))
