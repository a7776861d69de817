"""What a user may choose about a model. Everything else follows the corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from .errors import BuildError

METHODS = ("dense", "tfidf", "chi2")
CLUSTERINGS = ("movmf", "movmf-hard", "kmeans", "dp")
CONTEXT_WEIGHTS = ("probability", "cosine")
MAX_CLUSTERS = 200
MAX_WINDOW = 100
MAX_FEATURES = 16_000
"""As many as a pgvector column holds."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainingOptions:
    """The options of `build` and `train`. None leaves the choice to the method."""

    method: str = "dense"
    clusters: int | Sequence[int] | Literal["auto", "all"] = "auto"
    """Prototypes for each word. "auto" follows the word's count, several numbers combine that many
    clusterings, and "all" makes each sampled occurrence a prototype."""
    clustering: str = "movmf"
    words: Sequence[str] | None = None
    """Train only these. Their contexts still draw on the whole vocabulary."""
    seed: int = 0
    min_count: int | None = None
    """How often a word must occur to be learnt."""
    corpus_share: float = 1
    """Train on this share of the documents, evenly spaced."""
    window: int | None = None
    """Words on each side of an occurrence that are its context."""
    features: int | None = None
    """Sparse methods: keep this many features in all, the heaviest over the whole corpus."""
    prototype_features: int | None = None
    """Sparse methods: keep this many in each prototype, its own heaviest."""
    context_weights: str = "probability"
    """What `avg_sim_c` weights prototypes by. "cosine" is Reisinger and Mooney's raw form."""
    random_clusters: bool = False
    """Shuffle occurrences between clusters, to make a control for an experiment."""

    def __post_init__(self) -> None:
        for name, choices in (
            ("method", METHODS),
            ("clustering", CLUSTERINGS),
            ("context_weights", CONTEXT_WEIGHTS),
        ):
            if getattr(self, name) not in choices:
                raise BuildError(
                    f"{name} can't be {getattr(self, name)!r}.", f"Choose: {', '.join(choices)}."
                )
        require_at_least("seed", self.seed, 0)
        for name, most in (
            ("min_count", None),
            ("window", MAX_WINDOW),
            ("features", MAX_FEATURES),
            ("prototype_features", MAX_FEATURES),
        ):
            if getattr(self, name) is not None:
                require_at_least(name, getattr(self, name), 1, most)
        if self.method == "dense" and (self.features or self.prototype_features):
            raise BuildError(
                "The dense method has no features to prune.", "Use the method tfidf or chi2."
            )
        if not isinstance(self.corpus_share, int | float) or not 0 < self.corpus_share <= 1:
            raise BuildError(
                f"corpus_share can't be {self.corpus_share!r}.", "Give a number above 0, up to 1."
            )
        object.__setattr__(self, "clusters", _checked_clusters(self.clusters))
        if self.words is not None:
            object.__setattr__(self, "words", _checked_words(self.words))


def require_at_least(name: str, value: object, least: int, most: int | None = None) -> None:
    """Refuse anything but a whole number in range."""
    if not isinstance(value, int) or value < least or (most is not None and value > most):
        limit = "up" if most is None else f"to {most:,}"
        raise BuildError(
            f"{name} can't be {value!r}.", f"Give a whole number from {least} {limit}."
        )


def _checked_clusters(clusters: object) -> object:
    if isinstance(clusters, str) and clusters in ("auto", "all"):
        return clusters
    counts = tuple(clusters) if isinstance(clusters, Iterable) else (clusters,)
    if not counts or not all(type(k) is int and 1 <= k <= MAX_CLUSTERS for k in counts):
        raise BuildError(
            f"clusters can't be {clusters!r}.",
            f"Give auto, all, or one or more numbers from 1 to {MAX_CLUSTERS}.",
        )
    return tuple(sorted(set(counts)))


def _checked_words(words: object) -> tuple[str, ...]:
    listed = tuple(words) if isinstance(words, Iterable) and not isinstance(words, str) else ()
    if not listed or not all(isinstance(word, str) for word in listed):
        raise BuildError(f"words can't be {words!r:.80}.", "Give a list of one or more words.")
    return listed
