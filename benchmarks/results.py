"""Everything that a full run measures."""

from dataclasses import dataclass

from .building import Build, WarmUp
from .quality import Quality

OURS, PEER, ONE_PROTOTYPE, RANDOM_CLUSTERS = "mpvsm", "gensim", "one prototype", "random clusters"
WITH_PRIOR, SKIP_GRAM = "with a prior", "gensim skip-gram"
ALONE, IN_CONTEXT = "near_synonyms", "near_synonyms with a context"
MOST_SIMILAR = "most_similar"


@dataclass(frozen=True, slots=True)
class WordQueries:
    """Queries on one sample of words, by call."""

    seconds: dict[str, list[float]]
    recall: dict[str, float]


@dataclass(frozen=True, slots=True)
class Disambiguation:
    """One pass over a table of sentences, beside MiniLM's on a sample of them."""

    rows: int
    seconds: float
    is_parallel: bool
    sample: int
    minilm_seconds: float

    @property
    def times_minilm(self) -> float:
        return (self.rows / self.seconds) / (self.sample / self.minilm_seconds)


@dataclass(frozen=True, slots=True)
class PriorRun:
    """A whole build with a prior, and WS353 by system on the pairs that a small corpus has."""

    seconds: float
    peak_bytes: int
    small_corpus: dict[str, float]
    pairs: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Results:
    """Builds and quality are by system, and queries by sample."""

    builds: dict[str, Build]
    warm_up: WarmUp
    cache_was_warm: bool
    quality: dict[str, Quality]
    queries: dict[str, WordQueries]
    pair_seconds: dict[str, float]
    disambiguation: Disambiguation
    command_seconds: dict[str, float]
    prior: PriorRun
    one_sense: dict[str, tuple[float, int]]
    """By kind of noun: the share that has one sense, and how many were judged."""
    minority_neighbours: dict[str, list[str]]
