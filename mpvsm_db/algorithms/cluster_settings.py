"""How any method samples, clusters and groups a word's occurrences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_DP_MOST_CLUSTERS = 50


@dataclass(frozen=True, slots=True, kw_only=True)
class ClusterSettings:
    """Every model records these. `docs/method.md` says how they were chosen."""

    seed: int = 0
    clusters: int | Sequence[int] | Literal["auto", "all"] = "auto"
    clustering: str = "movmf"
    random_clusters: bool = False

    sample_size: int = 1000
    least_sample: int = 200
    per_document: int = 10
    least_clustered: int = 30
    occurrences_per_cluster: int = 10
    most_clusters: int = 16
    iterations: int = 6
    pooling: float = 200

    least_sense_share: float = 0.015
    least_sense_size: int = 10

    def cluster_counts(self, occurrences: int) -> Sequence[int]:
        """How many clusters to look for, in each clustering of a word with so many occurrences."""
        if isinstance(self.clusters, int):
            return [self.clusters]
        if not isinstance(self.clusters, str):
            return self.clusters
        if self.clusters == "auto" and occurrences < self.least_clustered:
            return [1]
        if self.clustering == "dp":
            return [_DP_MOST_CLUSTERS]
        return [max(2, min(self.most_clusters, occurrences // self.occurrences_per_cluster))]

    def prototypes_at_most(self, occurrences: int) -> int:
        """A bound on the prototypes of such a word."""
        sampled = min(occurrences, self.sample_size)
        if self.clusters == "all":
            return sampled
        return sum(min(count, sampled) for count in self.cluster_counts(occurrences))
