"""Training a model: the stages that every method goes through."""

from functools import partial

import numpy as np
from psycopg.types.json import Jsonb
from threadpoolctl import threadpool_limits

from ..algorithms.inventory import Inventory
from ..algorithms.synonyms import STORED_SYNONYMS, CandidatePool, pool_size, priors_of
from ..db.copy import ENCODED, copy_columns, encode_halfvecs
from ..db.partitions import MODEL, partition
from ..options import TrainingOptions
from ..progress import Progress, portion
from .dense_method import prepare_dense
from .indexing import index_version
from .method import Inducer, Method
from .reading import ReadCorpus, min_count_for, read_corpus
from .site import Site
from .storing import Block, Destination, store_block
from .workspace import Shared, Workspace

_METHODS: dict[str, Method] = {"dense": prepare_dense}

_RECORD = """
    UPDATE mpvsm_store.model_versions
    SET settings = %(settings)s, words = %(words)s, senses = %(senses)s,
        prototypes = %(prototypes)s, min_count = %(min_count)s, candidates = %(candidates)s,
        stored_synonyms = %(stored_synonyms)s, cosine_weights = %(cosine_weights)s,
        distance_weights = %(distance_weights)s, synonym_scale = %(synonym_scale)s::real[],
        related_scale = %(related_scale)s::real[],
        in_context_scale = %(in_context_scale)s::real[]
    WHERE model_id = %(model_id)s
"""


def fill_model(
    site: Site, corpus_id: int, model_id: int, options: TrainingOptions, progress: Progress
) -> None:
    """Fill a begun model version, leaving it ready to publish."""
    connection, workspace, workers = site.connection, site.workspace, site.workers
    [(occurrences,)] = connection.execute(
        "SELECT occurrences FROM mpvsm_store.corpus_versions WHERE corpus_id = %s", [corpus_id]
    ).fetchall()
    min_count = options.min_count or min_count_for(occurrences)
    corpus = read_corpus(site, corpus_id, min_count, portion(progress, 0, 0.06))
    # How BLAS splits a sum between threads changes its rounding, and so the model.
    with threadpool_limits(1):
        prepare = _METHODS[options.method]
        inducer = prepare(site, corpus, options, portion(progress, 0.06, 0.26))
    inventories = workers.run(
        partial(_induce, inducer, workspace),
        inducer.blocks(),
        "Clustering occurrences",
        portion(progress, 0.26, 0.6),
    )

    blocks, senses, prototypes = _number(inventories)
    pool = _candidate_pool(corpus, inventories, occurrences)
    parameters = inducer.query_parameters()
    shared_pool = workspace.share("pool", pool)
    destination = Destination(site.url, model_id, corpus, shared_pool, parameters.synonym_scale)
    step = "Ranking synonyms"
    workers.run(partial(store_block, destination), blocks, step, portion(progress, 0.6, 0.97))
    _store_context_words(site, model_id, corpus, inducer)
    index_version(site, MODEL, model_id, portion(progress, 0.97, 1))

    recorded = {"min_count": min_count, "context_weights": options.context_weights}
    connection.execute(
        _RECORD,
        {
            "model_id": model_id,
            "settings": Jsonb({**inducer.settings, **recorded}),
            "words": len(pool.priors),
            "senses": senses,
            "prototypes": prototypes,
            "min_count": min_count,
            "candidates": len(pool.vectors),
            "stored_synonyms": STORED_SYNONYMS,
            "cosine_weights": options.context_weights == "cosine",
            "distance_weights": parameters.distance_weights.tolist(),
            "synonym_scale": parameters.synonym_scale.tolist(),
            "related_scale": parameters.related_scale.tolist(),
            "in_context_scale": parameters.in_context_scale.tolist(),
        },
    )


def _induce(inducer: Inducer, workspace: Workspace, words: range) -> Shared[Inventory]:
    return workspace.share(f"inventory-{words.start}", inducer.induce(words))


def _number(inventories: list[Shared[Inventory]]) -> tuple[list[Block], int, int]:
    """Give senses and prototypes ids from 1, and count them."""
    blocks = []
    senses = prototypes = 0
    for shared in inventories:
        blocks.append(Block(shared, senses + 1, prototypes + 1))
        inventory = shared.load()
        senses += len(inventory.keywords)
        prototypes += len(inventory.vectors)
    return blocks, senses, prototypes


def _candidate_pool(
    corpus: ReadCorpus, inventories: list[Shared[Inventory]], occurrences: int
) -> CandidatePool:
    lexicon = corpus.lexicon.load()
    size = pool_size(occurrences, len(lexicon.words))
    loaded = (shared.load() for shared in inventories)
    vectors = [inventory.as_synonyms for inventory in loaded if inventory.words.start < size]
    stacked = np.vstack(vectors, dtype=np.float32)[:size]
    return CandidatePool(stacked, priors_of(lexicon.counts), lexicon.families)


def _store_context_words(site: Site, model_id: int, corpus: ReadCorpus, inducer: Inducer) -> None:
    words = corpus.lexicon.load().words
    for table in inducer.context_tables():
        count = len(table.vectors)
        copy_columns(
            site.connection,
            partition("context_words", model_id),
            offset=("int4", [table.offset] * count),
            word=("text", words[:count]),
            vector=(ENCODED, encode_halfvecs(table.vectors)),
        )
