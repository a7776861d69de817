"""The workers' side of storing a model: one run of words into its tables."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import psycopg
from numpy.typing import NDArray

from ..algorithms.arrays import Flags, Ints, Matrix, owners_of, unpad
from ..algorithms.inventory import Inventory
from ..algorithms.labels import label_senses
from ..algorithms.lexicon import Lexicon
from ..algorithms.matrices import lengths_of, normalized
from ..algorithms.synonyms import CandidatePool, Synonyms, find_synonyms
from ..db.copy import (
    ENCODED,
    copy_columns,
    encode_arrays,
    encode_halfvecs,
    encode_sparsevecs,
    encode_text_arrays,
    encode_vectors,
    text_elements,
)
from ..db.journal import Journal
from ..db.partitions import partition
from .method import Inducer
from .reading import ReadCorpus
from .workspace import Shared

_SHOWN_KEYWORDS = 10


@dataclass(frozen=True, slots=True)
class Block:
    """A run of words, its senses' ids, and the id that its prototypes start from."""

    inventory: Shared[Inventory]
    sense_ids: Ints
    first_prototype_id: int


@dataclass(frozen=True, slots=True)
class Destination:
    """The model that blocks are stored in."""

    journal: Journal
    corpus: ReadCorpus
    pool: Shared[CandidatePool]


def vector_column(
    rows: Matrix, dense: str, sparse: str, needed: Flags | None = None
) -> dict[str, tuple[str, Any]]:
    """Rows, encoded for the column of their kind. Dense ones that aren't `needed` are NULL."""
    if not isinstance(rows, np.ndarray):
        return {sparse: (ENCODED, encode_sparsevecs(rows))}
    encoded = np.array(encode_halfvecs(rows), dtype=object)
    if needed is not None:
        encoded[~needed] = None
    return {dense: (ENCODED, encoded)}


def store_block(destination: Destination, block: Block) -> None:
    """Rank a block's near-synonyms and write all of its rows, unless that has been done."""
    destination.journal.once(
        f"store {block.first_prototype_id}",
        lambda connection: _BlockWriter(connection, destination, block).write(),
    )


def store_context_words(journal: Journal, corpus: ReadCorpus, inducer: Inducer) -> None:
    """Write what SQL builds contexts from, unless that has been done."""

    def write(connection: psycopg.Connection[Any]) -> None:
        words = corpus.lexicon.kept().words
        for table in inducer.context_tables():
            copy_columns(
                connection,
                partition("context_words", journal.version_id),
                offset=("int4", [table.offset] * len(table.word_ids)),
                word=("text", [words[i] for i in table.word_ids.tolist()]),
                **vector_column(table.vectors, "vector", "sparse"),
            )

    journal.once("context words", write)


@lru_cache(maxsize=1)
def _encoded_words(lexicon: Shared[Lexicon]) -> NDArray[np.object_]:
    return text_elements(lexicon.kept().words)


class _BlockWriter:
    def __init__(
        self, connection: psycopg.Connection[Any], destination: Destination, block: Block
    ) -> None:
        self._connection = connection
        self._destination = destination
        self._block = block
        self._inventory = block.inventory.load()
        self._lexicon = destination.corpus.lexicon.kept()
        self._own = self._inventory.words
        self._words = np.array([self._lexicon.words[i] for i in self._own.tolist()], dtype=object)
        self._occurrences = self._inventory.occurrences(self._lexicon.counts[self._own])

    def write(self) -> None:
        pool, stream = self._destination.pool.kept(), self._destination.corpus.stream.kept()
        synonyms = find_synonyms(self._inventory, pool, stream, self._lexicon)
        self._write_words(pool, synonyms)
        self._write_senses(synonyms)
        self._write_prototypes(synonyms)
        self._write_candidates(synonyms)

    def _copy(self, table: str, **columns: tuple[str, Any]) -> None:
        copy_columns(
            self._connection, partition(table, self._destination.journal.version_id), **columns
        )

    def _texts(self, ids: Ints, bounds: Ints) -> tuple[str, list[bytes]]:
        words = _encoded_words(self._destination.corpus.lexicon)
        return ENCODED, encode_text_arrays(words[ids], bounds)

    def _write_words(self, pool: CandidatePool, synonyms: Synonyms) -> None:
        inventory, lexicon = self._inventory, self._lexicon
        means = inventory.mean_vectors(inventory.word_prototype_bounds)
        several = np.diff(inventory.word_prototype_bounds) > 1
        optional: dict[str, tuple[str, Any]] = {}
        if inventory.concept_vectors:
            optional["concepts"] = ENCODED, encode_sparsevecs(inventory.concept_vectors.of_words)
        self._copy(
            "words",
            word_id=("int4", inventory.words),
            word=("text", self._words),
            occurrences=("int8", lexicon.stored_counts[self._own]),
            family=("int4", lexicon.families[self._own]),
            forms=("text[]", [lexicon.forms_of(word) for word in self._own.tolist()]),
            senses=("int4", np.diff(inventory.sense_bounds)),
            prior=("float4", pool.priors[self._own]),
            set_back=(ENCODED, encode_arrays(*synonyms.set_back, "int4")),
            setbacks=(ENCODED, encode_arrays(synonyms.setbacks, synonyms.set_back[1], "float4")),
            ambiguity=("float4", inventory.ambiguities()),
            **vector_column(normalized(means), "vector", "sparse"),
            **vector_column(inventory.as_synonyms, "as_synonym", "sparse_as_synonym", several),
            mean_length=("float4", lengths_of(means)),
            **optional,
        )

    def _write_senses(self, synonyms: Synonyms) -> None:
        inventory = self._inventory
        owners = owners_of(inventory.sense_bounds)
        indexes = np.arange(len(owners))
        firsts = inventory.prototype_bounds[:-1]
        shown = inventory.keywords[:, :_SHOWN_KEYWORDS]
        examples, example_bounds = unpad(inventory.examples)
        locations = self._destination.corpus.locate(examples)
        score_bounds = synonyms.of_senses[1]
        self._copy(
            "senses",
            sense_id=("int8", self._block.sense_ids),
            word=("text", self._words[owners]),
            rank=("int4", indexes - inventory.sense_bounds[owners] + 1),
            label=("text", inventory.labels or label_senses(inventory, synonyms, self._lexicon)),
            concept=("text", inventory.concepts),
            share=("float4", np.add.reduceat(inventory.shares, firsts)),
            occurrences=("int8", np.add.reduceat(self._occurrences, firsts)),
            keywords=self._texts(*unpad(shown)),
            features=self._texts(*unpad(inventory.keywords)),
            synonyms=self._texts(*synonyms.of_senses),
            synonym_scores=(ENCODED, encode_arrays(synonyms.sense_scores, score_bounds, "float4")),
            examples=(ENCODED, encode_arrays(locations, example_bounds, "int8")),
        )

    def _write_prototypes(self, synonyms: Synonyms) -> None:
        inventory = self._inventory
        senses = owners_of(inventory.prototype_bounds)
        optional: dict[str, tuple[str, Any]] = {}
        if inventory.centroids is not None:
            optional |= vector_column(inventory.centroids, "centroid", "sparse_centroid")
        if inventory.priors is not None:
            optional["prior"] = "float4", inventory.priors
        if inventory.concept_vectors:
            rows = inventory.concept_vectors.relevances
            optional["concept_ids"] = ENCODED, encode_arrays(rows.indices + 1, rows.indptr, "int4")
            optional["relevances"] = ENCODED, encode_arrays(rows.data, rows.indptr, "float4")
        self._copy(
            "prototypes",
            prototype_id=("int8", self._block.first_prototype_id + np.arange(len(senses))),
            sense_id=("int8", self._block.sense_ids[senses]),
            word=("text", self._words[owners_of(inventory.word_prototype_bounds)]),
            occurrences=("int8", self._occurrences),
            share=("float4", inventory.shares),
            concentration=("float4", inventory.concentrations),
            candidate_scores=(ENCODED, encode_vectors(*synonyms.prototype_scores)),
            **vector_column(inventory.vectors, "dense", "sparse"),
            **optional,
        )

    def _write_candidates(self, synonyms: Synonyms) -> None:
        sense_ids = self._block.sense_ids[synonyms.closest_senses]
        self._copy(
            "synonym_candidates",
            word=("text", self._words),
            candidates=self._texts(*synonyms.candidates),
            scores=(ENCODED, encode_arrays(*synonyms.word_scores, "float4")),
            sense_ids=(ENCODED, encode_arrays(sense_ids, synonyms.word_scores[1], "int8")),
        )
