"""The boundary between a method and the rest of a build.

A method turns each word's occurrences into prototypes and senses. Reading the corpus, ranking
synonyms, storing, publishing and every query are shared.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

from ..algorithms.arrays import Floats, Ints, bounds_of
from ..algorithms.inventory import Inventory
from ..options import TrainingOptions
from ..progress import Progress
from .reading import ReadCorpus
from .site import Site


@dataclass(frozen=True, slots=True)
class ContextTable:
    """Vectors for the commonest words, to be summed over a context."""

    offset: int
    """Where a word must stand, counted from the target, or 0 for anywhere in the window."""
    vectors: Floats


@dataclass(frozen=True, slots=True)
class QueryParameters:
    """What SQL needs besides the prototypes."""

    distance_weights: Floats
    """For each distance in a context's window."""
    synonym_scale: Floats
    """Multiplies a word's vector before its near-synonyms are sought."""
    related_scale: Floats
    in_context_scale: Floats
    """Multiplies the vectors of two uses before they are compared."""


class Inducer(Protocol):
    """A method that has made its passes over the whole corpus. It is sent to the workers."""

    @property
    def settings(self) -> Mapping[str, object]:
        """What the model records about how it was made."""

    def blocks(self) -> list[range]:
        """The vocabulary, cut into runs that are each a task's worth of work."""

    def induce(self, words: range) -> Inventory:
        """Find the senses of one run."""

    def query_parameters(self) -> QueryParameters:
        """How queries read contexts and weigh dimensions."""

    def context_tables(self) -> Iterator[ContextTable]:
        """What SQL builds a context's vector from."""


Method = Callable[[Site, ReadCorpus, TrainingOptions, Progress], Inducer]


def cut_into_blocks(costs: Ints, budget: int) -> list[range]:
    """Runs of consecutive words whose costs add up to about `budget`."""
    totals = bounds_of(costs)
    blocks = []
    start = 0
    while start < len(costs):
        end = min(int(totals.searchsorted(totals[start] + budget)), len(costs))
        blocks.append(range(start, end))
        start = end
    return blocks
