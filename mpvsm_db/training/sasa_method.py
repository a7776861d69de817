"""SaSA's passes over the whole corpus."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from functools import partial

import numpy as np

from ..algorithms.arrays import Ints
from ..algorithms.cluster_settings import ClusterSettings
from ..algorithms.heritage import Heritage
from ..algorithms.inventory import Inventory
from ..algorithms.sasa.graph import Graph
from ..algorithms.sasa.senses import Wiki, induce_sasa_senses
from ..algorithms.sasa.settings import SasaSettings
from ..algorithms.sparse import SparseSettings, choose_features
from ..db.copy import copy_columns
from ..db.partitions import partition
from ..errors import BuildError
from ..options import TrainingOptions
from ..progress import Progress
from .method import ContextTable, QueryParameters
from .parsing import parse_corpus
from .reading import ReadCorpus
from .site import Site
from .sparse_method import feature_table
from .wiki_reading import WikiReader
from .workspace import Shared

_PRIOR_SLOPE = 0.01


@dataclass(frozen=True, slots=True)
class SasaInducer:
    """The wiki's graph, ready to cluster any words."""

    corpus: ReadCorpus
    wiki: Shared[Wiki]
    sasa: SasaSettings

    def settings(self, clustering: ClusterSettings) -> Mapping[str, object]:
        chosen = {"seed": clustering.seed, "random_clusters": clustering.random_clusters}
        return asdict(self.sasa) | chosen

    def induce(self, words: Ints, clustering: ClusterSettings, heritage: Heritage) -> Inventory:
        stream, lexicon = self.corpus.stream.kept(), self.corpus.lexicon.kept()
        wiki = self.wiki.kept()
        return induce_sasa_senses(words, stream, lexicon, wiki, self.sasa, clustering, heritage)

    def query_parameters(self) -> QueryParameters:
        window = np.ones(self.sasa.window)
        return QueryParameters(window, _PRIOR_SLOPE, top_senses=self.sasa.top_senses)

    def context_tables(self) -> Iterator[ContextTable]:
        yield feature_table(self.wiki.load().features)


def prepare_sasa(
    site: Site, corpus: ReadCorpus, model_id: int, options: TrainingOptions, progress: Progress
) -> SasaInducer:
    """Read the links and categories, and store the concepts that they make."""
    progress("Reading links and categories", 0)
    chosen = {field.name: getattr(options, field.name, None) for field in fields(SasaSettings)}
    settings = SasaSettings(**{name: value for name, value in chosen.items() if value is not None})
    tokens, lexicon = corpus.stream.load().tokens, corpus.lexicon.load()
    reader = WikiReader(site, corpus)
    article_ids, titles, starts = reader.articles()
    links = reader.links(titles, with_phrases=True)
    graph = Graph.of(tokens, starts, links, reader.categories(article_ids), settings)
    _require_graph(graph, settings)

    store_concepts = partial(
        copy_columns,
        table=partition("concepts", model_id),
        concept_id=("int4", range(1, len(links.titles) + 1)),
        title=("text", links.titles),
    )
    site.once("concepts", store_concepts)
    unigrams = SparseSettings("tfidf", 0, settings.context_features, settings.window)
    heads: Ints = np.zeros(0, np.int8)
    if settings.parser is not None:
        heads = parse_corpus(site, corpus, settings.parser, progress)
    wiki = Wiki(graph, choose_features(tokens, lexicon, unigrams), heads)
    return SasaInducer(corpus, site.workspace.share("wiki", wiki), settings)


def _require_graph(graph: Graph, settings: SasaSettings) -> None:
    no_links = settings.counts_links and not len(graph.links.positions)
    no_categories = settings.divides and settings.context_share < 1 and not graph.category_names
    if no_links:
        raise BuildError(
            f"The corpus has no links{' and no topical categories' * no_categories}, "
            "from which SaSA makes its concepts.",
            "Load a MediaWiki XML dump. For other text, use the method dense.",
        )
    if no_categories:
        raise BuildError(
            "The corpus has no topical categories, by which SaSA clusters articles.",
            "Load the wiki's categorylinks table with its XML dump, "
            "or cluster by contexts alone with --context-share 1.",
        )
