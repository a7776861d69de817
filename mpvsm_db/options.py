"""What a user may choose about a model. Everything else follows the corpus."""

from dataclasses import dataclass
from typing import Literal

from .errors import BuildError

METHODS = ("dense",)
CONTEXT_WEIGHTS = ("probability", "cosine")
MAX_CLUSTERS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainingOptions:
    """The options of `build` and `train`."""

    method: str = "dense"
    clusters: int | Literal["auto"] = "auto"
    """Prototypes for each word. "auto" follows the word's count."""
    seed: int = 0
    min_count: int | None = None
    """How often a word must occur to be learnt. None follows the corpus's size."""
    context_weights: str = "probability"
    """What `avg_sim_c` weights prototypes by. "cosine" is Reisinger and Mooney's raw form."""
    random_clusters: bool = False
    """Shuffle occurrences between clusters, to make a control for an experiment."""

    def __post_init__(self) -> None:
        for name, choices in (("method", METHODS), ("context_weights", CONTEXT_WEIGHTS)):
            if getattr(self, name) not in choices:
                raise BuildError(
                    f"{name} can't be {getattr(self, name)!r}.", f"Choose: {', '.join(choices)}."
                )
        if self.clusters != "auto" and self.clusters not in range(1, MAX_CLUSTERS + 1):
            raise BuildError(
                f"clusters can't be {self.clusters!r}.",
                f"Give auto, or a number from 1 to {MAX_CLUSTERS}.",
            )
        require_at_least("seed", self.seed, 0)
        if self.min_count is not None:
            require_at_least("min_count", self.min_count, 1)

    @property
    def cluster_count(self) -> int | None:
        """The fixed number of prototypes, if there is one."""
        return None if self.clusters == "auto" else self.clusters


def require_at_least(name: str, value: object, least: int) -> None:
    """Refuse anything but a whole number from `least` up."""
    if not isinstance(value, int) or value < least:
        raise BuildError(f"{name} can't be {value!r}.", f"Give a whole number from {least} up.")
