"""The models that the experiments compare."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

Clusters: TypeAlias = int | tuple[int, ...] | Literal["all"]

FEATURE_NAMES = {"tfidf": "tf-idf", "chi2": "χ²"}


@dataclass(frozen=True, slots=True)
class Recipe:
    """What tells one of a run's models from the others. Fields are training options."""

    method: str
    clusters: Clusters
    random_clusters: bool = False
    corpus_share: float = 1.0
    context_weights: str = "probability"

    @property
    def features(self) -> str:
        return FEATURE_NAMES[self.method]

    @property
    def size(self) -> str:
        """The paper's name for a model with this many prototypes."""
        match self.clusters:
            case 1:
                return "prototype"
            case "all":
                return "exemplar"
            case tuple():
                return "combined"
        return f"K={self.clusters}"

    @property
    def label(self) -> str:
        return f"{self.size}, random" if self.random_clusters else self.size

    @property
    def is_clustered(self) -> bool:
        """Whether there is any choice of clusters for a random control to undo."""
        return self.clusters not in (1, "all")

    @property
    def random_control(self) -> Self:
        """The same model with occurrences shuffled between its clusters."""
        return replace(self, random_clusters=self.is_clustered)

    @property
    def single_control(self) -> Self:
        """The same model with one prototype for each word."""
        return replace(self, clusters=1, random_clusters=False)

    def columns(self) -> dict[str, Any]:
        """The recipe as the first cells of a CSV row."""
        return {"method": self.method, "model": self.size, "random": self.random_clusters}


def sweeps_over(*counts: Clusters) -> dict[str, list[Recipe]]:
    """For each kind of features, by name, a recipe with each of these numbers of prototypes."""
    return {name: [Recipe(method, k) for k in counts] for method, name in FEATURE_NAMES.items()}


def with_controls(recipes: Sequence[Recipe]) -> list[Recipe]:
    """Each recipe between its one-prototype and its random control, without repeats."""
    trios = ((recipe.single_control, recipe, recipe.random_control) for recipe in recipes)
    return list(dict.fromkeys(recipe for trio in trios for recipe in trio))
