"""From a corpus's tokens to what is trained: its language, its original text and its terms."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import psycopg
from psycopg import sql

from ..algorithms import stream
from ..algorithms.arrays import Flags, Ints
from ..algorithms.languages import (
    RUN_ON_SCRIPTS,
    has_inflections,
    recognize_language,
    unsegmented_language,
)
from ..algorithms.lexicon import Lexicon, lemmas_of, lexicon_of
from ..algorithms.terms import find_terms, match_terms
from ..algorithms.tokens import key_of
from ..db.partitions import partition
from ..errors import BuildError
from ..language_names import UNKNOWN, unsegmented
from ..options import TrainingOptions
from .workers import Workers

LEAST_VOCABULARY = 10
_SAMPLED_WORDS = 50_000
_LEMMAS_A_TASK = 10_000


@dataclass(frozen=True, slots=True)
class TextOptions:
    """How a corpus is read. Models that agree in this can share one reading."""

    language: str | None = None
    terms: frozenset[str] = frozenset()
    finds: bool = True
    """Whether more terms are looked for."""
    keep_repeats: bool = False

    @classmethod
    def of(cls, options: TrainingOptions) -> Self:
        """A term among `words` counts as given, and with `words` no other would be trained."""
        keys = map(key_of, (*(options.terms or ()), *(options.words or ())))
        terms = frozenset(key for key in keys if " " in key)
        finds = options.find_terms and options.words is None
        return cls(options.language, terms, finds, options.keep_repeats)


@dataclass(frozen=True, slots=True)
class TextReport:
    """What reading found. A model records it."""

    language: str
    language_given: bool
    inflections: bool
    repeated_words: int
    """How many occurrences were set aside."""


class Vocabulary(NamedTuple):
    """Words that reach the minimum count, commonest first."""

    words: list[str]
    counts: Ints

    def recounted(self, tokens: Ints, kept: Flags, min_count: int) -> tuple["Vocabulary", Ints]:
        """That of the kept tokens, and its words' former ids. Renumbers `tokens` in place."""
        counts = stream.count_words(tokens, kept, len(self.words))
        former = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        new_ids = np.full(len(counts) + 1, len(former), np.int32)
        new_ids[former] = np.arange(len(former))
        stream.renumber(tokens, new_ids)
        return Vocabulary([self.words[i] for i in former.tolist()], counts[former]), former


def refuse_unsegmented(connection: psycopg.Connection[Any], corpus_id: int, size: int) -> None:
    """Stop if most of a corpus of `size` words is in a language that is written without spaces."""
    query = sql.SQL(
        "SELECT coalesce(string_agg(text, ' '), '') FROM {} WHERE mod(hashint8(address), %s) = 0"
    ).format(partition("passages", corpus_id))
    [(sample,)] = connection.execute(query, [1 + size // _SAMPLED_WORDS]).fetchall()
    if name := unsegmented_language(sample):
        raise unsegmented(f"Most of the corpus is {name}", spaces_help=name in RUN_ON_SCRIPTS)


def require_enough(vocabulary: Vocabulary, min_count: int, repeated: int = 0) -> None:
    """Refuse a vocabulary that nothing can be learnt from."""
    if len(vocabulary.words) < LEAST_VOCABULARY:
        raise BuildError(
            f"The corpus is too small to learn from: a model needs {LEAST_VOCABULARY} different "
            f"words that reach the minimum count of {min_count}, and it has {len(vocabulary.words)}"
            + (f" once {repeated:,} words of repeated text are set aside." if repeated else "."),
            "Add more text, or lower --min-count if you set it. "
            + "--keep-repeats learns from every copy. " * bool(repeated)
            + "Senses begin to show at a few hundred thousand words.",
        )


def single_words(
    vocabulary: Vocabulary,
    stored_counts: Ints,
    options: TextOptions,
    repeated: int,
    workers: Workers,
) -> tuple[Lexicon, TextReport]:
    """The lexicon in the given language, or else in the one that is recognised."""
    language = options.language or recognize_language(*vocabulary) or UNKNOWN
    report = TextReport(language, bool(options.language), has_inflections(language), repeated)
    words = vocabulary.words
    blocks = (words[i : i + _LEMMAS_A_TASK] for i in range(0, len(words), _LEMMAS_A_TASK))
    lemmas = list(chain.from_iterable(workers.map(partial(lemmas_of, language), blocks)))
    return replace(lexicon_of(*vocabulary, language, lemmas), stored_counts=stored_counts), report


def add_terms(
    lexicon: Lexicon,
    tokens: Ints,
    gaps: Ints,
    kept: Flags,
    options: TextOptions,
    min_count: int,
    threads: int,
) -> tuple[Lexicon, Ints, Ints]:
    """The lexicon with its terms, then the position and id of each kept use, in reading order."""
    given = [key.split(" ") for key in options.terms]
    ids = lexicon.ids if given else {}
    listed = {tuple(ids[w] for w in words) for words in given if all(w in ids for w in words)}
    found = find_terms(tokens, gaps, kept, lexicon, threads) if options.finds else ()
    terms = sorted(listed.union(found))
    if not terms:
        return lexicon, np.zeros(0, np.int64), np.zeros(0, np.int32)
    positions, which, stored = match_terms(tokens, gaps, kept, terms, lexicon.singles, threads)
    counts = np.bincount(which, minlength=len(terms))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    lexicon = lexicon.with_terms([terms[i] for i in order.tolist()], counts[order], stored[order])
    new_ids = np.full(len(terms), -1, np.int32)
    new_ids[order] = np.arange(lexicon.singles, len(lexicon.words))
    trained = new_ids[which] >= 0
    return lexicon, positions[trained], new_ids[which[trained]]


def warn_of_left_out(missing: Sequence[str], listed: int, noun: str, reason: str) -> None:
    """Name the first few of a user's words or terms that can't be trained."""
    if missing:
        message = "Left out %d of the %d listed %s, because %s: %s"
        logging.getLogger("mpvsm").warning(
            message, len(missing), listed, noun, reason, few(missing)
        )


def few(words: Sequence[str]) -> str:
    """The first few, quoted, for a message."""
    return ", ".join(f"{word!r:.70}" for word in words[:10]) + ", ..." * (len(words) > 10)
