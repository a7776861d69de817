"""Training a model: the stages that every method goes through."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from functools import partial

import numpy as np
from psycopg.types.json import Jsonb
from threadpoolctl import threadpool_limits

from ..algorithms.arrays import Ints
from ..algorithms.cluster_settings import ClusterSettings
from ..algorithms.inventory import Inventory
from ..algorithms.lexicon import Lexicon
from ..algorithms.matrices import lengths_of
from ..algorithms.synonyms import STORED_SYNONYMS, pool_size
from ..algorithms.tokens import key_of
from ..db.partitions import MODEL
from ..errors import BuildError
from ..options import TrainingOptions
from ..progress import Progress, portion
from .dense_method import prepare_dense
from .indexing import index_version
from .method import Inducer, Method, cut_into_blocks
from .reading import ReadCorpus
from .sasa_method import prepare_sasa
from .site import Site
from .sparse_method import prepare_sparse
from .store_tasks import numbered_blocks, store_model
from .succession import Legacy, Succession
from .vocabulary import few, warn_of_left_out
from .workspace import Shared

# Each method, and the share of training that its passes over the whole corpus take.
_METHODS: dict[str, tuple[Method, float]] = {
    "dense": (prepare_dense, 0.24),
    "tfidf": (prepare_sparse, 0.01),
    "chi2": (prepare_sparse, 0.01),
    "sasa": (prepare_sasa, 0.08),
}
# A task's size, in occurrences, and what a prototype counts for in it.
_BLOCK_COST = 60_000
_PROTOTYPE_COST = 5

_RECORD = """
    UPDATE mpvsm_store.model_versions
    SET settings = %(settings)s, words = %(words)s, senses = %(senses)s,
        prototypes = %(prototypes)s, min_count = %(min_count)s, candidates = %(candidates)s,
        stored_synonyms = %(stored_synonyms)s, cosine_weights = %(cosine_weights)s,
        top_senses = %(top_senses)s, first_term = %(first_term)s, set_aside = %(set_aside)s,
        function_words = %(function_words)s, footers = %(footers)s,
        distance_weights = %(distance_weights)s, synonym_scale = %(synonym_scale)s::real[],
        related_scale = %(related_scale)s::real[], in_context_scale = %(in_context_scale)s::real[]
    WHERE model_id = %(model_id)s
"""


def fill_model(
    site: Site, corpus: ReadCorpus, model_id: int, options: TrainingOptions, progress: Progress
) -> None:
    """Fill a begun model version, leaving it ready to publish."""
    lexicon = corpus.lexicon.load()
    words = _chosen_words(lexicon, options, corpus.min_count)
    clustering = ClusterSettings(
        seed=options.seed,
        clusters=options.clusters,
        clustering=options.clustering,
        random_clusters=options.random_clusters,
    )
    prepare, prepared = _METHODS[options.method]
    # How BLAS splits a sum between threads changes its rounding, and so the model.
    with threadpool_limits(1):
        inducer = prepare(site, corpus, model_id, options, portion(progress, 0, prepared))
    progress = portion(progress, prepared, 1)
    succession = Succession(site, model_id)
    legacy = succession.legacy(corpus, words, options, inducer.settings(clustering))
    induce = partial(_induce, inducer, clustering, legacy)
    runs = _blocks(words, lexicon, clustering)
    inventories = _cluster(site, induce, runs, portion(progress, 0, 0.58))
    blocks, prototypes = numbered_blocks(inventories, succession.sense_ids(inventories))
    _warn_of_empty_vectors(inventories, options.method)

    singles, terms = np.split(words, [words.searchsorted(lexicon.singles)])
    candidates = singles[: pool_size(len(corpus.stream.load().tokens), len(singles))]
    storing = portion(progress, 0.58, 0.94)
    store_model(site, model_id, corpus, inducer, blocks, candidates, terms, storing)
    index_version(site, MODEL, model_id, portion(progress, 0.94, 1))

    settings = {**inducer.settings(clustering), **_text_settings(corpus, options, len(terms))}
    parameters = asdict(inducer.query_parameters())
    arrays = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in parameters.items()}
    site.connection.execute(
        _RECORD,
        {
            "model_id": model_id,
            "settings": Jsonb(settings),
            "words": len(words),
            "senses": sum(len(block.sense_ids) for block in blocks),
            "prototypes": prototypes,
            "min_count": corpus.min_count,
            "candidates": int(candidates.max(initial=-1)) + 1,
            "first_term": lexicon.singles,
            "footers": corpus.footers,
            "set_aside": corpus.set_aside.load(),
            "function_words": [lexicon.words[i] for i in np.flatnonzero(lexicon.functional)],
            "stored_synonyms": STORED_SYNONYMS,
            "cosine_weights": options.context_weights == "cosine",
            **arrays,
        },
    )
    succession.take_over()


def _text_settings(corpus: ReadCorpus, options: TrainingOptions, terms: int) -> dict[str, object]:
    """What a model records besides its method's settings."""
    settings: dict[str, object] = {"min_count": corpus.min_count}
    settings |= {"context_weights": options.context_weights, "prior": options.prior}
    settings |= asdict(corpus.report) | {"terms": terms}
    if options.words:
        settings["listed_words"] = len(options.words)
    if options.corpus_share < 1:
        settings["corpus_share"] = options.corpus_share
    return settings


def _chosen_words(lexicon: Lexicon, options: TrainingOptions, min_count: int) -> Ints:
    """The ids of the words to train, commonest first."""
    known = lexicon.ids
    terms = dict.fromkeys(map(key_of, options.terms or ()))
    reason = f"the corpus has them fewer than {min_count} times, or they hold punctuation"
    warn_of_left_out([term for term in terms if term not in known], len(terms), "terms", reason)
    if options.words is None:
        return np.arange(len(lexicon.words))
    # A line of words that the corpus doesn't have as a term is a list of words.
    keys = map(key_of, options.words)
    listed = dict.fromkeys(w for key in keys for w in ([key] if key in known else key.split(" ")))
    missing = [word for word in listed if word not in known]
    if len(missing) == len(listed):
        raise BuildError(
            f"None of the listed words can be trained, because {reason}: {few(missing)}",
            "List words that the corpus uses, or lower --min-count.",
        )
    warn_of_left_out(missing, len(listed), "words", reason)
    return np.sort([known[word] for word in listed | terms if word in known])


def _blocks(words: Ints, lexicon: Lexicon, clustering: ClusterSettings) -> list[Ints]:
    sampled = np.minimum(lexicon.counts[words], clustering.sample_size)
    prototypes = np.array([clustering.prototypes_at_most(n) for n in range(sampled.max() + 1)])
    clusterings = len(clustering.cluster_counts(clustering.sample_size))
    costs = sampled * clusterings + _PROTOTYPE_COST * (1 + prototypes[sampled])
    first_term = [words.searchsorted(lexicon.singles)]
    return [
        own[block.start : block.stop]
        for own, cost in zip(np.split(words, first_term), np.split(costs, first_term), strict=True)
        for block in cut_into_blocks(cost, _BLOCK_COST)
    ]


def _cluster(
    site: Site,
    induce: Callable[[tuple[Ints, Shared[Inventory]]], None],
    runs: list[Ints],
    progress: Progress,
) -> list[Shared[Inventory]]:
    """Each run's inventory, which an earlier attempt may have recorded."""
    recorded = site.recorded()
    inventories = [site.workspace.record(f"clusters-{run[0]}") for run in runs]
    tasks = [
        (run, to) for run, to in zip(runs, inventories, strict=True) if to.name not in recorded
    ]
    site.workers.run(induce, tasks, "Clustering occurrences", progress)
    return inventories


def _induce(
    inducer: Inducer,
    clustering: ClusterSettings,
    legacy: Legacy,
    task: tuple[Ints, Shared[Inventory]],
) -> None:
    words, destination = task
    destination.save(inducer.induce(words, clustering, legacy.heritage(words, clustering)))


def _warn_of_empty_vectors(inventories: list[Shared[Inventory]], method: str) -> None:
    vectors = (shared.load().as_synonyms for shared in inventories)
    # A dense vector always has its written form, so it is never empty.
    sparse = (rows for rows in vectors if not isinstance(rows, np.ndarray))
    if empty := sum(int((lengths_of(rows) == 0).sum()) for rows in sparse):
        logging.getLogger("mpvsm").warning(
            "No feature occurs near %d of the words, so they are similar to nothing.%s",
            empty,
            "" if method == "sasa" else " A wider --window or more --features would help.",
        )
