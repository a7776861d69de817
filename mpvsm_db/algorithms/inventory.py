"""What a method finds for a run of words. Storage and queries need nothing else from it."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, mean_groups, owners_of, sum_groups, unit_rows


@dataclass(frozen=True, slots=True)
class Inventory:
    """Senses in order of word, largest first, and prototypes in order of sense."""

    words: range
    sense_bounds: Ints
    """Word i's senses are `sense_bounds[i]:sense_bounds[i + 1]`."""
    prototype_bounds: Ints
    """Likewise, each sense's prototypes."""

    keywords: Ints  # senses x n word ids, padded with -1
    examples: Ints  # senses x n stream positions, most typical first, padded with -1

    vectors: Floats
    """Each prototype's meaning, which similarities compare: unit rows."""
    as_synonyms: Floats
    """Each word's vector when it is ranked as another's near-synonym."""
    centroids: Floats
    """What a context is matched against: its inner product with one is their cosine."""
    concentrations: Floats
    """A context's log-odds for a prototype are this times their cosine, plus its log share."""
    shares: Floats
    """Each prototype's share of its word."""

    @property
    def word_prototype_bounds(self) -> Ints:
        """Each word's prototypes."""
        return self.prototype_bounds[self.sense_bounds]

    def mean_vectors(self, bounds: Ints) -> Floats:
        """The mean of each group of prototypes."""
        return mean_groups(self.vectors.astype(np.float32), bounds)

    def ambiguities(self) -> Floats:
        """How far apart the senses of two uses of each word are expected to be, as 1 - cosine."""
        shares = np.add.reduceat(self.shares, self.prototype_bounds[:-1])[:, None]
        directions = unit_rows(self.mean_vectors(self.prototype_bounds))
        means = sum_groups(directions * shares, self.sense_bounds)
        return np.where(np.diff(self.sense_bounds) > 1, 1 - np.square(means).sum(axis=1), 0)

    def occurrences(self, counts: Ints) -> Ints:
        """Each word's count, shared between its prototypes so that nothing is lost to rounding."""
        bounds = self.word_prototype_bounds
        running = np.cumsum(self.shares * counts[owners_of(bounds)])
        return np.diff(np.rint(running), prepend=0).astype(np.int64)
