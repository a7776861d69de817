"""The dense method's passes over the whole corpus, spread over the workers."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace

import numpy as np

from ..algorithms.arrays import Flags, Floats, Ints
from ..algorithms.cluster_settings import ClusterSettings
from ..algorithms.cooccurrence import ORDERED_OFFSETS, substitution_window, topic_window
from ..algorithms.dense import DenseSpaces, induce_senses
from ..algorithms.dense_settings import DenseSettings
from ..algorithms.heritage import Heritage
from ..algorithms.inventory import Inventory
from ..algorithms.lexicon import Lexicon, pool_inflections
from ..algorithms.links import Links
from ..algorithms.prior import align_prior
from ..algorithms.spaces import context_space
from ..errors import BuildError
from ..options import TrainingOptions
from ..progress import Progress, portion
from .method import ContextTable, QueryParameters
from .priors import open_prior
from .reading import ReadCorpus
from .site import Site
from .space_fitting import SpaceFitter
from .wiki_reading import share_linked_words
from .workspace import Shared

_RARITY_SLOPE = 0.02
_LEAST_COVERAGE, _LEAST_WORDS = 0.2, 10


@dataclass(frozen=True, slots=True)
class DenseInducer:
    """The fitted spaces, ready to cluster any run of words."""

    corpus: ReadCorpus
    links: Shared[Links]
    spaces: Shared[DenseSpaces]
    dense: DenseSettings

    def settings(self, clustering: ClusterSettings) -> Mapping[str, object]:
        return asdict(self.dense) | asdict(clustering)

    def induce(self, words: Ints, clustering: ClusterSettings, heritage: Heritage) -> Inventory:
        stream, lexicon = self.corpus.stream.kept(), self.corpus.lexicon.kept()
        links, spaces = self.links.kept(), self.spaces.kept()
        return induce_senses(
            words, stream, lexicon, links, spaces, self.dense, clustering, heritage
        )

    def query_parameters(self) -> QueryParameters:
        spaces = self.spaces.load()
        stored = spaces.by_dimension(self.dense.similarity_mix)
        return QueryParameters(
            spaces.contexts.weights,
            _RARITY_SLOPE,
            spaces.by_dimension(self.dense.synonym_mix) / stored,
            spaces.by_dimension(self.dense.related_mix) / stored,
            np.sqrt(spaces.by_dimension(self.dense.in_context_mix) / stored),
        )

    def context_tables(self) -> Iterator[ContextTable]:
        around, _, adjacent, _ = self.spaces.load().contexts
        padded = np.pad(around, [(0, 0), (0, adjacent.shape[2])])
        yield ContextTable(0, np.arange(len(padded)), padded)
        for offset, vectors in zip(ORDERED_OFFSETS, adjacent, strict=True):
            padded = np.pad(vectors, [(0, 0), (around.shape[1], 0)])
            yield ContextTable(offset, np.arange(len(padded)), padded)


def prepare_dense(
    site: Site, corpus: ReadCorpus, _model_id: int, options: TrainingOptions, progress: Progress
) -> DenseInducer:
    """Fit the topic and substitution spaces, and derive the space of contexts from them."""
    singles, occurrences = corpus.lexicon.load().singles, len(corpus.stream.load().tokens)
    settings = DenseSettings.for_corpus(occurrences, singles, has_prior=bool(options.prior))
    settings = replace(settings, context_width=options.window or settings.context_width)
    spaces = site.workspace.record("spaces")
    if spaces.name not in site.recorded():
        spaces.save(_fit_spaces(site, corpus, settings, options, progress))
    return DenseInducer(corpus, share_linked_words(site, corpus), spaces, settings)


def _fit_spaces(
    site: Site,
    corpus: ReadCorpus,
    settings: DenseSettings,
    options: TrainingOptions,
    progress: Progress,
) -> DenseSpaces:
    lexicon, occurrences = corpus.lexicon.load(), len(corpus.stream.load().tokens)
    if options.prior:
        pretrained = _read_prior(site, lexicon, options.prior, settings, portion(progress, 0, 0.5))
        progress = portion(progress, 0.5, 1)
    rates = (lexicon.counts[: lexicon.singles] / occurrences).astype(np.float32)
    # Terms are only projected, so they leave single words' vectors as they are.
    fitted = min(settings.fitted_words, lexicon.singles)
    fitter = SpaceFitter(site, corpus.stream, fitted, settings.singular_value_power, options.seed)
    topic, topics = fitter.fit(
        "topic",
        topic_window(rates, settings.topic_words, settings.topic_width),
        settings.topic_dimensions,
        portion(progress, 0, 0.75),
    )
    topics = pool_inflections(topics, lexicon, settings.topic_pooling)
    substitution, substitutions = fitter.fit(
        "substitution",
        substitution_window(rates, settings.substitution_words),
        settings.substitution_dimensions,
        portion(progress, 0.75, 1),
    )
    substitutions = pool_inflections(substitutions, lexicon, settings.substitution_pooling)
    contexts = context_space(
        topics[: lexicon.singles, : settings.context_dimensions],
        substitution,
        rates,
        settings.context_width,
        settings.adjacent_dimensions,
    )
    spaces = DenseSpaces(topic, substitution, topics, substitutions, contexts, fitted)
    if options.prior:
        own = spaces.of_words(np.arange(len(topics)))
        prior = align_prior(
            *pretrained, own, lexicon, settings.prior_dimensions, topic.window.words
        )
        spaces = replace(spaces, prior=prior)
    return spaces


def _read_prior(
    site: Site, lexicon: Lexicon, name: str, settings: DenseSettings, progress: Progress
) -> tuple[Flags, Floats]:
    ids = np.arange(len(lexicon.words))
    worth_encoding = (ids < settings.encoded_words) | (ids >= lexicon.singles)
    with site.workers.on_this_machine() as workers:
        known, vectors = open_prior(name).vectors(lexicon.words, worth_encoding, workers, progress)
    coverage = lexicon.counts[known].sum() / lexicon.counts.sum()
    if coverage < _LEAST_COVERAGE or len(vectors) < _LEAST_WORDS:
        raise BuildError(
            f"The prior {name!r} knows only {len(vectors):,} of the corpus's words, "
            f"which are {coverage:.0%} of its text.",
            "Give a prior in the corpus's language, or build without one.",
        )
    return known, vectors
