"""Reading a stored corpus back as a lexicon and a stream of tokens."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import loky
import numpy as np
import psycopg
from psycopg import sql

from ..algorithms import stream
from ..algorithms.arrays import Flags, Ints, bounds_of
from ..algorithms.lexicon import Lexicon
from ..algorithms.repeats import footer_phrases, original_text
from ..algorithms.stream import Stream
from ..db.partitions import partition
from ..progress import Progress
from . import addresses
from .batch_reading import read_batch
from .site import Site
from .vocabulary import (
    TextOptions,
    TextReport,
    Vocabulary,
    add_terms,
    refuse_unsegmented,
    require_enough,
    single_words,
)
from .workspace import Shared, Workspace

# Counts from more occurrences than this no longer change a word's vector.
_INDEXED_OCCURRENCES = 20_000
_MAPPED_PLACES = 50_000_000
_DEFAULT_TEXT = TextOptions()
_READING = "Reading occurrences"


@dataclass(frozen=True, slots=True)
class Locator:
    """Leads from a position in the stream back to the stored text."""

    places: Ints
    batches: Ints
    batch_bounds: Ints

    def locate(self, positions: Ints) -> Ints:
        """Each position's batch and place, as one number."""
        firsts = stream.firsts_of(positions)
        lasts = firsts + stream.lengths_at(positions) - 1
        batches = self.batches[np.searchsorted(self.batch_bounds, firsts, "right") - 1]
        places = addresses.stretched(self.places[firsts], self.places[lasts])
        return addresses.locations(batches, places)

    def positions_from(self, ordered_addresses: Ints) -> Ints:
        """The first position at or after each address."""
        positions = np.zeros(len(ordered_addresses), np.int64)
        firsts = ordered_addresses.searchsorted(self.batches << addresses.OFFSET_BITS)
        for i, (first, last) in enumerate(pairwise([*firsts.tolist(), len(positions)])):
            if first == last:
                continue
            start, end = self.batch_bounds[i : i + 2]
            offsets = ordered_addresses[first:last] - addresses.address(self.batches[i], 0)
            found = addresses.offsets_of(self.places[start:end]).searchsorted(offsets)
            positions[first:last] = start + found
        return positions


@dataclass(frozen=True, slots=True)
class ReadCorpus:
    """What every method trains from."""

    corpus_id: int
    lexicon: Shared[Lexicon]
    stream: Shared[Stream]
    locator: Shared[Locator]
    min_count: int
    report: TextReport
    set_aside: Shared[list[str]]
    """Words that reach the minimum count only with repeated text."""
    footers: list[int]
    """Digests of their phrases."""

    def locate(self, positions: Ints) -> Ints:
        """As `Locator.locate`, with only a stretch of the corpus's places in memory at a time."""
        stretches = stream.firsts_of(positions) // _MAPPED_PLACES
        if not stretches.any():
            return self.locator.kept().locate(positions)
        locations = np.empty(len(positions), np.int64)
        for stretch in np.unique(stretches):
            own = stretches == stretch
            locations[own] = self.locator.load().locate(positions[own])
        return locations


@dataclass(frozen=True, slots=True)
class _Text:
    """Parallel scratch arrays, with an element for each word of the corpus."""

    tokens: Ints
    places: Ints
    gaps: Ints
    batch_bounds: Ints

    def bounds_among(self, kept: Flags) -> Ints:
        """Where the batches would start with only these words."""
        spans = pairwise(self.batch_bounds)
        return bounds_of(np.array([np.count_nonzero(kept[start:end]) for start, end in spans]))

    def only(self, kept: Flags) -> "_Text":
        """Move these words to the front, in place."""
        bounds, arrays = self.bounds_among(kept), (self.tokens, self.places, self.gaps)
        for (start, end), to in zip(pairwise(self.batch_bounds), pairwise(bounds), strict=True):
            for array in arrays:
                array[slice(*to)] = array[start:end][kept[start:end]]
        tokens, places, gaps = (array[: bounds[-1]] for array in arrays)
        return _Text(tokens, places, gaps, bounds)


def min_count_for(occurrences: int) -> int:
    """How often a word must occur to be learnt: a small corpus can't afford to be choosy."""
    for size, least in ((2_000, 1), (100_000, 2), (2_000_000, 3)):
        if occurrences < size:
            return least
    return max(5, occurrences // 20_000_000)


def read_corpus(
    site: Site,
    corpus_id: int,
    min_count: int | None,
    share: float,
    progress: Progress,
    text: TextOptions = _DEFAULT_TEXT,
) -> ReadCorpus:
    """Count the vocabulary in the database, then have the workers put each batch in order."""
    connection, workspace = site.connection, site.workspace
    progress(_READING, 0)
    occurrences = partition("occurrences", corpus_id)
    sizes = sql.SQL("SELECT batch, sum(occurrences) FROM {} GROUP BY batch ORDER BY batch")
    counted = connection.execute(sizes.format(occurrences)).fetchall()
    batches, batch_sizes = np.array(counted, np.int64).reshape(-1, 2).T
    total = int(batch_sizes.sum())
    chosen = min_count is not None
    min_count = min_count or min_count_for(int(total * share))
    refuse_unsegmented(connection, corpus_id, total)
    vocabulary = _count_words(connection, occurrences, min_count)

    with site.inner() as scratch:
        read = _read_text(scratch, corpus_id, vocabulary, batches, bounds_of(batch_sizes), progress)
        if share < 1:
            kept = stream.evenly_spaced_documents(read.tokens, share)
            vocabulary, _ = vocabulary.recounted(read.tokens, kept, min_count)
            require_enough(vocabulary, min_count)
            read = read.only(kept)

        progress("Finding repeated text and terms", 0.7)
        tokens = read.tokens
        if text.keep_repeats:
            kept = np.ones(len(tokens), np.bool_)
        else:
            kept = original_text(tokens, read.gaps, vocabulary.words)
        footers = footer_phrases(tokens, read.gaps, vocabulary.words, kept).tolist()
        batch_bounds = read.bounds_among(kept)
        size = int(batch_bounds[-1])
        repeated = len(tokens) - size
        # A corpus that is nearly all copies is a small one.
        least = min_count if chosen or repeated < size else min_count_for(size)
        original, former = vocabulary.recounted(tokens, kept, least)
        require_enough(original, least, repeated)
        stored_counts = vocabulary.counts[former]
        lexicon, report = single_words(original, stored_counts, text, repeated, site.workers)
        threads = min(site.workers.count, loky.cpu_count())
        lexicon, uses, terms = add_terms(lexicon, tokens, read.gaps, kept, text, least, threads)
        stream.close_up(tokens, read.places, kept, uses)
        locator = workspace.share(
            "locator", Locator(read.places[:size], batches.copy(), batch_bounds)
        )
        del read, kept  # to make room for the index
        return ReadCorpus(
            corpus_id,
            workspace.share("lexicon", replace(lexicon)),  # without what it has cached
            workspace.share(
                "stream", _indexed(scratch.workspace, tokens[:size], lexicon, uses, terms)
            ),
            locator,
            min_count,
            report,
            workspace.share("set-aside", sorted(set(vocabulary.words).difference(original.words))),
            footers,
        )


def _read_text(
    site: Site,
    corpus_id: int,
    vocabulary: Vocabulary,
    batches: Ints,
    bounds: Ints,
    progress: Progress,
) -> _Text:
    workspace = site.workspace
    ids = workspace.share("ids", {word: i for i, word in enumerate(vocabulary.words)})
    tokens = workspace.scratch_array("tokens", bounds[-1], np.int32)
    places = workspace.scratch_array("places", bounds[-1], np.int32)
    gaps = workspace.scratch_array("gaps", bounds[-1], np.uint8)
    read = partial(read_batch, site.url, corpus_id, ids)
    spans = pairwise([*batches.tolist(), int(batches[-1]) + 1])
    carried = stream.STARTS_SENTENCE | stream.STARTS_DOCUMENT
    for i, (*arrays, left_over) in enumerate(site.workers.map(read, spans)):
        own = slice(bounds[i], bounds[i + 1])
        tokens[own], places[own], gaps[own] = arrays
        tokens[own.start] |= carried
        carried = left_over
        progress(_READING, 0.7 * (i + 1) / len(batches))
    return _Text(tokens, places, gaps, bounds)


def _indexed(
    workspace: Workspace, tokens: Ints, lexicon: Lexicon, uses: Ints, terms: Ints
) -> Stream:
    """Index the words and the uses of terms. The id for unknown words moves past the terms'."""
    singles = lexicon.singles
    stream.renumber(tokens, np.append(np.arange(singles), len(lexicon.words)).astype(np.int32))
    bounds = bounds_of(np.minimum(lexicon.counts, _INDEXED_OCCURRENCES))
    positions = workspace.scratch_array("positions", bounds[-1], np.int64)
    stream.index_positions(tokens, lexicon.counts, bounds, positions)
    stream.index_positions(terms << stream.FLAG_BITS, lexicon.counts, bounds, positions)
    positions[bounds[singles] :] = uses[positions[bounds[singles] :]]
    return Stream(tokens, positions, bounds, stream.document_starts(tokens))


def _count_words(
    connection: psycopg.Connection[Any], occurrences: sql.Identifier, min_count: int
) -> Vocabulary:
    with connection.transaction():
        # Walking the index on word would visit the table at random.
        connection.execute("SET LOCAL enable_indexscan = off; SET LOCAL work_mem = '128MB'")
        counted = connection.execute(
            sql.SQL(
                "SELECT word, sum(occurrences) FROM {} GROUP BY word"
                " HAVING sum(occurrences) >= %s ORDER BY 2 DESC, 1"
            ).format(occurrences),
            [min_count],
        ).fetchall()
    vocabulary = Vocabulary([word for word, _ in counted], np.array([n for _, n in counted]))
    require_enough(vocabulary, min_count)
    return vocabulary
