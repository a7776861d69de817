"""What a user may choose about a replication."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...errors import QueryError
from ...options import MAX_CLUSTERS, require_at_least

PARTS = ("table1", "figure2", "figure4", "table3", "usim", "size")
PAPER_CLUSTERS = (2, 3, 4, 5, 10, 20, 50, 100)
# The words that the paper's text quotes from its Table 3, and those of its opening examples.
PAPER_TARGETS = ("singer", "need", "research", "prove", "cell", "club", "bat", "position")


@dataclass(frozen=True, slots=True, kw_only=True)
class ReplicationSettings:
    """The options of `replicate`."""

    only: Sequence[str] = ()
    """The parts to run. By default, all that the judgements allow."""
    clusters: Sequence[int] = PAPER_CLUSTERS
    """The values of K to try. The combined model is the union of them all."""
    targets: Sequence[str] = PAPER_TARGETS
    """The words whose near-synonyms Table 3 lists."""
    candidates: int = 5_000
    """How many of the commonest words those near-synonyms are drawn from."""
    halvings: int = 4
    """How many times to halve the corpus, to show the score against its size."""
    training: Mapping[str, Any] = field(default_factory=dict)
    """Further arguments of `Database.train`, for every model: `seed`, `window` and so on."""
    reading: Mapping[str, Any] = field(default_factory=dict)
    """How to read the judgements, as for `read_judgements`."""

    def __post_init__(self) -> None:
        if not set(self.only) <= set(PARTS):
            raise QueryError(f"only can't be {self.only!r}.", f"Choose: {', '.join(PARTS)}.")
        if len(set(self.clusters)) < 2:
            raise QueryError(
                f"clusters can't be {self.clusters!r}.", "Give two or more values of K to compare."
            )
        for count in self.clusters:
            require_at_least("clusters", count, 2, MAX_CLUSTERS)
        require_at_least("candidates", self.candidates, 1)
        require_at_least("halvings", self.halvings, 1)

    @property
    def combined(self) -> tuple[int, ...]:
        return tuple(sorted(set(self.clusters)))

    @property
    def headline_clusters(self) -> list[int]:
        """The values of K in the paper's Table 1, as far as they are tried; else all of them."""
        return [count for count in (5, 20, 50) if count in self.clusters] or list(self.combined)
