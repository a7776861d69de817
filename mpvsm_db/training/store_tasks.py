"""The command's side of storing a model: ids, pools of candidates, and the workers' tasks."""

import operator
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

import numpy as np

from ..algorithms.arrays import Ints, Matrix
from ..algorithms.inventory import Inventory
from ..algorithms.matrices import stacked
from ..algorithms.synonyms import pool_of
from ..db.journal import Journal
from ..db.partitions import MODEL
from ..progress import Progress
from .method import Inducer
from .reading import ReadCorpus
from .site import Site
from .storing import Block, Destination, store_block, store_context_words
from .workspace import Shared

_STEP = "Ranking synonyms"


def numbered_blocks(
    inventories: list[Shared[Inventory]], sense_ids: list[Ints]
) -> tuple[list[Block], int]:
    """Give prototypes ids from 1, and count them."""
    blocks, prototypes = [], 0
    for shared, ids in zip(inventories, sense_ids, strict=True):
        blocks.append(Block(shared, ids, prototypes + 1))
        prototypes += len(shared.load().shares)
    return blocks, prototypes


def store_model(
    site: Site,
    model_id: int,
    corpus: ReadCorpus,
    inducer: Inducer,
    blocks: list[Block],
    candidates: Ints,
    terms: Ints,
    progress: Progress,
) -> None:
    """Fill the tables. A word's near-synonyms are `candidates`. A term's may be `terms` too."""
    lexicon, parameters = corpus.lexicon.load(), inducer.query_parameters()
    journal = Journal(site.url, MODEL.journal, model_id)

    def has_terms(block: Block) -> bool:
        return bool(block.inventory.load().words[0] >= lexicon.singles)

    def tasks() -> Iterator[Callable[[], None]]:
        """Each pool is made while the workers have earlier tasks to do."""
        yield partial(store_context_words, journal, corpus, inducer)
        for are_terms, own in groupby(blocks, has_terms):
            ids = np.append(candidates, terms) if are_terms else candidates
            vectors = _as_synonyms(blocks, ids)
            pool = pool_of(ids, vectors, lexicon, parameters.prior_slope, parameters.synonym_scale)
            shared = site.workspace.share("terms" if are_terms else "pool", pool)
            yield from (partial(store_block, Destination(journal, corpus, shared), b) for b in own)

    progress(_STEP, 0)
    for done, _ in enumerate(site.workers.map(operator.call, tasks()), start=1):
        progress(_STEP, done / (1 + len(blocks)))


def _as_synonyms(blocks: list[Block], ids: Ints) -> Matrix:
    """The vectors by which these words are ranked."""
    loaded = (block.inventory.load() for block in blocks)
    wanted = ((found, np.flatnonzero(np.isin(found.words, ids))) for found in loaded)
    return stacked([found.as_synonyms[rows] for found, rows in wanted if len(rows)])
