"""The sparse methods' pass over the whole corpus."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.sparse import diags_array

from ..algorithms.arrays import Ints
from ..algorithms.cluster_settings import ClusterSettings
from ..algorithms.cooccurrence import topic_window
from ..algorithms.inventory import Inventory
from ..algorithms.sparse import (
    SPARSE_DEFAULTS,
    Features,
    SparseSettings,
    choose_features,
    induce_sparse_senses,
)
from ..options import TrainingOptions
from ..progress import Progress
from .method import ContextTable, QueryParameters
from .reading import ReadCorpus
from .site import Site
from .workspace import Shared

_KEYWORD_CANDIDATES = 30_000
_PRIOR_SLOPE = 0.01


@dataclass(frozen=True, slots=True)
class SparseInducer:
    """The chosen features, ready to cluster any words."""

    corpus: ReadCorpus
    features: Shared[Features]
    sparse: SparseSettings

    @property
    def settings(self) -> Mapping[str, object]:
        return asdict(self.sparse)

    def induce(self, words: Ints, clustering: ClusterSettings) -> Inventory:
        stream, lexicon = self.corpus.stream.kept(), self.corpus.lexicon.kept()
        features = self.features.kept()
        return induce_sparse_senses(words, stream, lexicon, features, self.sparse, clustering)

    def query_parameters(self) -> QueryParameters:
        return QueryParameters(np.ones(self.sparse.window), _PRIOR_SLOPE)

    def context_tables(self) -> Iterator[ContextTable]:
        features = self.features.load()
        yield ContextTable(0, features.word_ids, diags_array(features.weights, format="csr"))


def prepare_sparse(
    site: Site, corpus: ReadCorpus, options: TrainingOptions, progress: Progress
) -> SparseInducer:
    """Weigh every word as a feature, and keep the heaviest."""
    progress("Choosing features", 0)
    chosen = {name: getattr(options, name) for name in ("window", "features", "prototype_features")}
    settings = replace(SPARSE_DEFAULTS[options.method], **{k: v for k, v in chosen.items() if v})
    tokens, lexicon = corpus.stream.load().tokens, corpus.lexicon.load()
    window = topic_window(lexicon.counts / len(tokens), _KEYWORD_CANDIDATES, settings.window)
    features = choose_features(tokens, lexicon, window, settings)
    return SparseInducer(corpus, site.workspace.share("features", features), settings)
