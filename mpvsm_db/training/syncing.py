"""Catching a corpus up with its source, in one transaction that holds up no reader."""

import logging
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from psycopg import sql

from mpvsm_db.loaders import LoadOptions, Plan, TablePart, XmlPart, fingerprints, only

from ..algorithms.segmentation import blank_control_characters
from ..algorithms.tokens import has_words
from ..db.connection import lift_timeouts
from ..db.corpus_views import refresh_corpus_view
from ..db.partitions import CORPUS, partition
from ..db.versions import find_corpus
from ..errors import NoRowsError, SourceError
from ..progress import Progress
from . import addresses
from .corpus import record_source
from .drift import Drift, measure_drift
from .labelling import Connection
from .loading import BatchWriter
from .removal import remove_documents
from .tagging import tag_new_text

Opener = Callable[[list[str] | None, LoadOptions], AbstractContextManager[Plan]]
"""Plans the load of a corpus's recorded sources, or of what the user gave in their place."""

# Past both of these, a cut or mistaken source is likelier than so many deletions.
_SUSPECT_SHARE = 0.25
_SUSPECT_COUNT = 10

_VERSIONS = """
    SELECT corpus_id, source, coalesce(next_batch, (SELECT (max(a) >> %(bits)s) + 1 FROM (VALUES
               ((SELECT max(address) FROM mpvsm_store.passages WHERE corpus_id = c.corpus_id)),
               ((SELECT max(document_id) FROM mpvsm_store.documents WHERE corpus_id = c.corpus_id))
           ) AS last (a)), 0),
           ARRAY(SELECT model_id FROM mpvsm_store.model_versions v
                 WHERE v.corpus_id = c.corpus_id AND model_id IN (
                     SELECT unnest(ARRAY[model_id, previous_id]) FROM mpvsm_store.model_names)
                 ORDER BY 1)
    FROM mpvsm_store.corpus_versions c WHERE corpus_id = ANY(%(ids)s) ORDER BY NOT is_current
"""
_IN_USE = """
    SELECT corpus_id FROM mpvsm_store.corpus_versions c
    WHERE name = %s AND (is_current OR corpus_id IN (
        SELECT v.corpus_id FROM mpvsm_store.model_versions v
        JOIN mpvsm_store.model_names n ON v.model_id IN (n.model_id, n.previous_id)))
    ORDER BY 1
"""

logger = logging.getLogger("mpvsm")


@dataclass(frozen=True, slots=True)
class SyncReport:
    """What a sync changed, in documents, and how each published model suits the new text."""

    corpus: str
    added: int
    changed: int
    deleted: int
    unchanged: int
    tagged: int
    """How many occurrences the published models tagged in the new text."""
    drift: list[Drift]

    @property
    def should_retrain(self) -> bool:
        """Whether the text has drifted from the senses of any model."""
        return any(drift.should_retrain for drift in self.drift)


@dataclass(slots=True)
class _Version:
    """One version of the corpus, as the sync compares it with the source."""

    corpus_id: int
    source: dict[str, Any] | None
    first_batch: int
    model_ids: list[int]
    unseen: dict[str, int | None] = field(default_factory=dict)
    """The digests of the documents that the source hasn't shown yet."""
    changed: list[str] = field(default_factory=list)
    writer: BatchWriter | None = None
    """None for a version that was loaded in another way, which can only lose documents."""


def sync(
    connection: Connection,
    name: str,
    open_sources: Opener,
    *,
    force: bool,
    check_drift: bool,
    progress: Progress,
) -> SyncReport:
    """Apply the source's changes to every version of the corpus that a name or a rollback needs."""
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off")
        lift_timeouts(connection)
        current, *older = versions = _lock_versions(connection, name, progress)
        source = _require_syncable(connection, name, current)
        options = LoadOptions(**source["options"])
        for version in versions:
            digests = sql.SQL("SELECT document, digest FROM {}")
            documents = partition("documents", version.corpus_id)
            version.unseen = dict(
                connection.execute(digests.format(documents), binary=True).fetchall()
            )
            if version.source == source:
                version.writer = BatchWriter(connection, version.corpus_id, version.first_batch)
        before = len(current.unseen)
        plan, seen = None, set[str]()
        with suppress(NoRowsError), open_sources(source["sources"], options) as opened:
            plan, seen = opened, _write_changes(opened, versions, options.min_words, progress)
        if not force:
            _refuse_mass_deletion(name, before, len(current.unseen), len(seen))
        if plan and plan.reading.bad_rows:
            logger.warning("Left out %d rows that can't be read.", plan.reading.bad_rows)

        published = dict(
            connection.execute("SELECT model_id, name FROM mpvsm_store.model_names").fetchall()
        )
        for version in older:
            if not version.writer:
                _follow_deletions(version, current, published)
        tagged = sum(_finish(connection, version, plan, published) for version in versions)
        refresh_corpus_view(connection, name)
        progress("Checking for drift", 0.9)
        model_ids = [i for version in versions for i in version.model_ids if i in published]
        drift = [measure_drift(connection, i, always=check_drift) for i in model_ids]
    changed, deleted = len(current.changed), len(current.unseen)
    written = current.writer.tally["documents"] if current.writer else 0
    unchanged = before - changed - deleted
    return SyncReport(
        name, written - changed, changed, deleted, unchanged, tagged, list(filter(None, drift))
    )


def _lock_versions(connection: Connection, name: str, progress: Progress) -> list[_Version]:
    """Wait for other syncs, and for whatever trains or tags on the corpus. Current one first."""
    locked: list[int] = []
    while (ids := [i for (i,) in connection.execute(_IN_USE, [name])]) != locked:
        for corpus_id in ids:
            key = [CORPUS.lock_space, corpus_id]
            [(free,)] = connection.execute("SELECT pg_try_advisory_xact_lock(%s, %s::integer)", key)
            if not free:
                progress("Waiting for other work on the corpus", 0)
                connection.execute("SELECT pg_advisory_xact_lock(%s, %s::integer)", key)
        locked = ids
    find_corpus(connection, name)
    rows = connection.execute(_VERSIONS, {"ids": ids, "bits": addresses.OFFSET_BITS})
    return [_Version(*row) for row in rows]


def _require_syncable(connection: Connection, name: str, version: _Version) -> dict[str, Any]:
    pages = sql.SQL("SELECT FROM {} LIMIT 1").format(partition("wiki_pages", version.corpus_id))
    if connection.execute(pages).rowcount:
        raise SourceError(
            f"Corpus {name!r} is a wiki, whose links and categories a sync can't follow.",
            "Build it again from a newer dump.",
        )
    if version.source is None:
        raise SourceError(
            f"Corpus {name!r} has no record of how it was loaded.",
            "Build it once more, and it can be synced from then on.",
        )
    return version.source


def _write_changes(
    plan: Plan, versions: list[_Version], min_words: int, progress: Progress
) -> set[str]:
    """Add the documents that are new or differ, and return every id that the source has."""
    seen: set[str] = set()
    done = 0.0
    for part in plan:
        progress("Comparing with the source", 0.7 * min(done, 1))
        if isinstance(part, XmlPart | TablePart):
            raise SourceError("A wiki's dump can't be synced.", "Build a corpus from it.")
        ids, digests = fingerprints(part)
        names = [i if i.isprintable() else blank_control_characters(i)[0] for i in ids]
        for stored in names:
            if stored in seen:
                raise SourceError(
                    f"Two documents have the id {stored!r:.80}.", "Leave out sources that overlap."
                )
            seen.add(stored)
        for version in versions:
            if version.writer:
                wanted = {}
                for given, stored, digest in zip(ids, names, digests, strict=True):
                    if version.unseen.get(stored) == digest:
                        del version.unseen[stored]
                    else:
                        wanted[given] = stored
                for document in only(part, wanted).read() if wanted else ():
                    # One that has become too short stays unseen, and so is deleted.
                    if has_words(document.text, min_words):
                        version.writer.add(document)
                        if version.unseen.pop(wanted[document.id], None) is not None:
                            version.changed.append(wanted[document.id])
        done += part.share
    return seen


def _refuse_mass_deletion(name: str, before: int, deleted: int, offered: int) -> None:
    if deleted == before > 0 or deleted > max(_SUSPECT_COUNT, _SUSPECT_SHARE * before):
        raise SourceError(
            f"This would delete {deleted:,} of the {before:,} documents of {name!r}: "
            f"the source has {offered:,}. Nothing was changed.",
            "A sync needs the whole source, not only its new rows. If it is whole, add --force "
            "(in Python, force=True).",
        )


def _follow_deletions(version: _Version, current: _Version, published: dict[int, str]) -> None:
    for model_id in published.keys() & version.model_ids:
        logger.warning(
            "Model %r is of text that was loaded from other sources or with other options. "
            "It loses changed and deleted documents, but gains none until it is trained again.",
            published[model_id],
        )
    version.unseen = dict.fromkeys(version.unseen.keys() & {*current.unseen, *current.changed})


def _finish(
    connection: Connection, version: _Version, plan: Plan | None, published: dict[int, str]
) -> int:
    """Remove the old text and tag the new. Count the tags of published models."""
    corpus_id, first, writer = version.corpus_id, version.first_batch, version.writer
    for model_id in version.model_ids:
        connection.execute("SELECT mpvsm_store.lock_tags(%s::integer)", [model_id])
    gone = connection.execute(
        sql.SQL(
            "SELECT document_id FROM {} WHERE document = ANY(%b::text[]) AND document_id < %s"
        ).format(partition("documents", corpus_id)),
        [[*version.unseen, *version.changed], addresses.address(first, 0)],
    ).fetchall()
    if writer and writer.tally["documents"]:
        writer.flush()
    lost = remove_documents(connection, corpus_id, version.model_ids, [i for (i,) in gone])
    tally = writer.tally if writer else Counter[str]()
    connection.execute(
        "UPDATE mpvsm_store.corpus_versions SET documents = documents + %s,"
        " occurrences = occurrences + %s, next_batch = %s WHERE corpus_id = %s",
        [
            tally["documents"] - len(gone),
            tally["occurrences"] - lost,
            writer.batch if writer else first,
            corpus_id,
        ],
    )
    if writer and plan:
        # A pipe or a DataFrame stands in for the recorded sources only this once.
        recorded = plan.sources or (version.source or {}).get("sources")
        record_source(connection, corpus_id, replace(plan, sources=recorded), tally)
    connection.execute(
        "UPDATE mpvsm_store.model_versions SET first_new_batch = coalesce(first_new_batch, %s),"
        " unchecked_occurrences = unchecked_occurrences + %s WHERE model_id = ANY(%s)",
        [first, max(tally["occurrences"], lost), version.model_ids],
    )
    if not tally["occurrences"]:
        return 0
    counts = {i: tag_new_text(connection, i, corpus_id, first) for i in version.model_ids}
    return sum(count for model_id, count in counts.items() if model_id in published)
