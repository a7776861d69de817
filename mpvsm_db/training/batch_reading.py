"""The workers' side of reading a corpus: one stored batch, put back in reading order."""

import numpy as np
from psycopg import sql

from ..algorithms import stream
from ..algorithms.arrays import Ints
from ..algorithms.gaps import SPACED, gaps_before
from ..db.connection import open_connection
from ..db.copy import decode_int_arrays
from ..db.partitions import partition
from . import addresses
from .workspace import Shared


def read_batch(
    url: str, corpus_id: int, word_ids_of: Shared[dict[str, int]], span: tuple[int, int]
) -> tuple[Ints, Ints, Ints, int]:
    """A batch's tokens, places and gaps in reading order, and the flags owed to the next token.

    `span` is the batch and the next one that has any words.
    """
    batch, start, end = span[0], addresses.address(span[0], 0), addresses.address(span[1], 0)
    with open_connection(url) as connection:
        cursor = connection.cursor(binary=True)
        [(words, sizes, packed)] = cursor.execute(
            sql.SQL(
                "SELECT array_agg(word), array_agg(occurrences), string_agg(array_send(places), '')"
                " FROM {} WHERE batch = %s"
            ).format(partition("occurrences", corpus_id)),
            [batch],
        ).fetchall()
        [(sentences, documents)] = cursor.execute(
            sql.SQL(
                "SELECT array_agg(address - %(start)s + sentence),"
                "       array_agg(address - %(start)s) FILTER (WHERE start_char + sentence = 0)"
                " FROM {}, unnest(sentence_starts) sentence"
                " WHERE address >= %(start)s AND address < %(end)s"
            ).format(partition("passages", corpus_id)),
            {"start": start, "end": end},
        ).fetchall()
        passages = cursor.execute(
            sql.SQL(
                "SELECT address - %(start)s, text FROM {}"
                " WHERE address >= %(start)s AND address < %(end)s ORDER BY address"
            ).format(partition("passages", corpus_id)),
            {"start": start, "end": addresses.address(batch + 1, 0)},
        ).fetchall()

    ids = word_ids_of.kept()
    word_ids = np.repeat([ids.get(word, len(ids)) for word in words], sizes)
    ordered = np.sort(decode_int_arrays(packed, np.array(sizes)).astype(np.int64) << 32 | word_ids)
    places = (ordered >> 32).astype(np.int32)
    tokens = np.append(ordered, 0).astype(np.int32) << stream.FLAG_BITS
    tokens[:-1][addresses.are_capitalized(places)] |= stream.CAPITALIZED
    offsets = addresses.offsets_of(places)
    for starts, flag in ((sentences, stream.STARTS_SENTENCE), (documents, stream.STARTS_DOCUMENT)):
        tokens[np.searchsorted(offsets, starts or [])] |= flag
    return tokens[:-1], places, _gaps(passages, places), int(tokens[-1])


def _gaps(passages: list[tuple[int, str]], places: Ints) -> Ints:
    """What comes before each word of a batch. No term reaches from one passage into the next."""
    pieces, end = [], 0
    for start, text in passages:
        pieces.append("\n" * (start - end) + text)
        end = start + len(text)
    offsets = addresses.offsets_of(places)
    gaps = gaps_before("".join(pieces), offsets, addresses.lengths_of(places))
    firsts = offsets.searchsorted([start for start, _ in passages])
    gaps[firsts[firsts < len(gaps)]] &= ~np.uint8(SPACED)
    return gaps
