"""Bringing a model's tags into line with what was asked for, in one transaction."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import accumulate, compress
from typing import TYPE_CHECKING

import numpy as np
from psycopg import sql

from ..algorithms.segmentation import PASSAGE_LENGTH
from ..db.connection import lift_timeouts, open_connection
from ..db.copy import copy_rows, word_array
from ..db.partitions import CORPUS, MODEL, partition
from ..db.tables import analyze
from ..progress import Progress, ignore_progress
from .addresses import OFFSET_BITS, address
from .labelling import COLUMNS, Connection, Labelling, Row, label_batches
from .trends import count_tags

if TYPE_CHECKING:
    from .site import Site

# In uses. Below the first, loading numba takes longer than SQL does; below the second, starting
# the workers takes longer than they save.
FEW = 600
MANY = 200_000
# In characters, each of which takes a few tens of bytes while it is tagged.
_TASK_LENGTH = 10_000_000

# Each batch's uses, and about how much of its text lies in the passages around them.
_WORK = f"""
    SELECT batch, sum(occurrences), least(sum(occurrences) * {3 * PASSAGE_LENGTH}, (
        SELECT max(address) - (batch << {OFFSET_BITS}) + {PASSAGE_LENGTH} FROM {{}}
        WHERE address < (batch + 1) << {OFFSET_BITS}))
    FROM {{}} WHERE batch >= %s AND word = ANY(%s::text[]) GROUP BY batch ORDER BY batch
"""


def refresh_tags(site: "Site", model_id: int, progress: Progress = ignore_progress) -> list[str]:
    """Tag the words that are due, untag those no longer wanted, and return the first."""
    connection, tags = site.connection, partition("tags", model_id)
    [(corpus_id,)] = connection.execute("SELECT mpvsm_store.corpus_id(%s::integer)", [model_id])
    site.lease.hold(CORPUS, corpus_id)
    site.lease.hold(MODEL, model_id)
    with connection.transaction():
        lift_timeouts(connection)
        connection.execute("SELECT mpvsm_store.lock_tags(%s::integer)", [model_id])
        due = connection.execute("SELECT * FROM mpvsm_store.tags_due(%s::integer)", [model_id])
        bars = dict(due.fetchall())
        if not bars:
            return []
        connection.execute(
            sql.SQL("DELETE FROM {} WHERE word = ANY(%s)").format(tags), [list(bars)]
        )
        connection.execute(
            "DELETE FROM mpvsm_store.tagged_words WHERE model_id = %s AND word = ANY(%s)",
            [model_id, list(bars)],
        )
        bars = {word: bar for word, bar in bars.items() if bar is not None}
        connection.execute(
            "INSERT INTO mpvsm_store.tagged_words (model_id, word, min_probability)"
            " SELECT %s, * FROM unnest(%s::text[], %s::real[])",
            [model_id, list(bars), list(bars.values())],
        )
        _tag(connection, model_id, corpus_id, bars, 0, site, progress)
        analyze(connection, "tags", model_id, ["shard", "model_id", "word"])
        count_tags(connection, model_id, words=list(bars))
    return list(bars)


def tag_new_text(connection: Connection, model_id: int, corpus_id: int, first_batch: int) -> int:
    """Tag text that only this connection's transaction can see yet, and count the tags."""
    bars = connection.execute(
        "SELECT word, min_probability FROM mpvsm_store.tagged_words WHERE model_id = %s", [model_id]
    ).fetchall()
    tagged = _tag(connection, model_id, corpus_id, dict(bars), first_batch, None, ignore_progress)
    if tagged:
        new = sql.SQL("SELECT array_agg(document_id) FROM {} WHERE document_id >= %s")
        [(documents,)] = connection.execute(
            new.format(partition("documents", corpus_id)), [address(first_batch, 0)]
        )
        count_tags(connection, model_id, documents=documents)
    return tagged


def window_of(connection: Connection, model_id: int) -> int:
    """How many words on each side of a use are its context."""
    [(window,)] = connection.execute(
        "SELECT cardinality(distance_weights) FROM mpvsm_store.model_versions WHERE model_id = %s",
        [model_id],
    )
    return int(window)


def _tag(
    connection: Connection,
    model_id: int,
    corpus_id: int,
    bars: Mapping[str, float],
    first_batch: int,
    site: "Site | None",
    progress: Progress,
) -> int:
    if not bars:
        return 0
    # A term can be only where its first word is.
    sizes = connection.execute(
        sql.SQL(_WORK).format(
            partition("passages", corpus_id), partition("occurrences", corpus_id)
        ),
        [first_batch, word_array({word.partition(" ")[0] for word in bars})],
        prepare=False,
    ).fetchall()
    uses = sum(size for _, size, _ in sizes)
    # A cluster's workers have started already.
    is_spread = site is not None and uses > (FEW if site.workers.are_remote else MANY)
    workers = site.workers.count if site and is_spread else 1
    tasks = _grouped([batch for batch, _, _ in sizes], [length for *_, length in sizes], workers)
    window = window_of(connection, model_id)
    [(footers,)] = connection.execute(
        "SELECT footers FROM mpvsm_store.model_versions WHERE model_id = %s", [model_id]
    )
    slight = function_words_of(connection, model_id)
    job = Labelling(model_id, corpus_id, window, slight, np.array(footers or [], np.int64), bars)
    results: Iterable[tuple[int, list[Row]]]
    if site and is_spread and (site.workers.are_remote or min(workers, len(tasks)) > 1):
        results = site.workers.map(partial(_label_apart, site.url, job), tasks)
    else:
        results = map(partial(label_batches, connection, replace(job, in_sql=uses <= FEW)), tasks)
    progress("Tagging", 0)
    tagged = 0
    for done, (count, rows) in enumerate(results, start=1):
        copy_rows(connection, partition("tags", model_id), COLUMNS, rows)
        tagged += count
        progress("Tagging", done / len(tasks))
    return tagged


def _grouped(batches: list[int], lengths: list[int], workers: int) -> list[list[int]]:
    """Tasks of about equal text, and as many for each worker. Each has to read the model."""
    total = sum(lengths)
    count = workers * (total // (workers * _TASK_LENGTH) + 1)
    tasks = defaultdict(list)
    for batch, length, end in zip(batches, lengths, accumulate(lengths), strict=True):
        tasks[(end - length / 2) * count // total].append(batch)
    return list(tasks.values())


def function_words_of(connection: Connection, model_id: int) -> frozenset[str]:
    """Kept once found, so that a sync needn't load the lists of every language."""
    [(found, language)] = connection.execute(
        "SELECT function_words, settings ->> 'language' FROM mpvsm_store.model_versions"
        " WHERE model_id = %s",
        [model_id],
    )
    if found is None:
        from ..algorithms.languages import function_words

        commonest = sql.SQL("SELECT word FROM {} ORDER BY word_id LIMIT 5000")
        words = [w for (w,) in connection.execute(commonest.format(partition("words", model_id)))]
        found = list(compress(words, function_words(words, language or "en")))
        connection.execute(
            "UPDATE mpvsm_store.model_versions SET function_words = %s WHERE model_id = %s",
            [found, model_id],
        )
    return frozenset(found)


def _label_apart(url: str, job: Labelling, batches: list[int]) -> tuple[int, list[Row]]:
    with open_connection(url) as connection:
        return label_batches(connection, job, batches)
