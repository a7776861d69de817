"""Tagging a model's corpus by sense, and keeping a corpus up with its source."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import QueryError, SourceError
from ..options import MIN_PROBABILITY
from ..progress import Progress, ignore_progress
from .arguments import checked, is_many
from .failures import explained_connection
from .functions import require_known
from .results import Rows
from .session import Session

if TYPE_CHECKING:
    from mpvsm_db.loaders import LoadOptions, Plan

    from ..training.syncing import SyncReport


class TaggedWord(NamedTuple):
    word: str
    occurrences: int
    unsure: int
    untagged_forms: list[str]


_EVERY_AMBIGUOUS_WORD = "*"
_KEYS = """
    SELECT given, w.word, ARRAY(
        SELECT f.word FROM unnest(w.forms) AS form, mpvsm_store.word_of(id, form) f)
    FROM unnest(%b::text[]) AS given CROSS JOIN mpvsm_store.model_id(%b::text) AS id
    LEFT JOIN LATERAL mpvsm_store.word_of(id, mpvsm_store.key(given)) w ON true
"""
_REQUEST = """
    INSERT INTO mpvsm_store.tag_requests SELECT DISTINCT %s, unnest(%s::text[]), %s::real
    ON CONFLICT (model, word) DO UPDATE SET min_probability = excluded.min_probability
"""
_SUMMARY = """
    SELECT t.word, coalesce(c.occurrences, 0), coalesce(c.unsure, 0), ARRAY(
        SELECT form FROM mpvsm_store.word_of(t.model_id, t.word) w, unnest(w.forms) AS form
        WHERE EXISTS (SELECT FROM mpvsm_store.word_of(t.model_id, form))
          AND NOT EXISTS (SELECT FROM mpvsm_store.tagged_words o
                          WHERE o.model_id = t.model_id AND o.word = form))
    FROM mpvsm_store.tagged_words t LEFT JOIN (
        SELECT word, sum(cardinality(sense_ids)) AS occurrences,
               sum(cardinality(array_positions(sense_ids, 0))) AS unsure
        FROM mpvsm_store.tags
        WHERE model_id = %(id)s AND (%(every)s OR word = ANY(%(words)s::text[]))
        GROUP BY word) c USING (word)
    WHERE t.model_id = %(id)s AND (%(every)s OR t.word = ANY(%(words)s::text[])) ORDER BY 2 DESC, 1
"""


class Tagging:
    """Methods of Model. What is tagged stays so, through syncs, retraining and rollback."""

    _session: Session
    name: str

    def tag(
        self,
        *words: str | Iterable[str],
        all: bool = False,
        forms: bool = False,
        min_probability: float = MIN_PROBABILITY,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Rows[TaggedWord]:
        """Label every occurrence of `words`, or of `all` ambiguous words, with its sense.

        Each inflection has senses of its own, and `forms` tags them too. A tag is unsure below
        `min_probability`, or with next to no known word around it; with 0, none is.
        """
        if not 0 <= min_probability <= 1:
            raise QueryError(f"min_probability can't be {min_probability}.", "Give 0 to 1.")
        keys = self._keys(words, all, forms, must_know=True)
        with explained_connection(self._session.url) as connection, connection.transaction():
            if all:
                connection.execute(
                    "DELETE FROM mpvsm_store.tag_requests"
                    " WHERE model = %s AND min_probability IS NULL",
                    [self.name],
                )
            connection.execute(_REQUEST, [self.name, keys, min_probability])
        refresh_tags(self._session, self.name, workers, scheduler, progress)
        return self._summary(keys)

    def untag(self, *words: str | Iterable[str], all: bool = False, forms: bool = False) -> None:
        """Remove the tags of `words`, or `all` tags, and stop making them."""
        keys = self._keys(words, all, forms, must_know=False)
        with explained_connection(self._session.url) as connection, connection.transaction():
            if all:
                connection.execute(
                    "DELETE FROM mpvsm_store.tag_requests WHERE model = %s", [self.name]
                )
            else:
                connection.execute(_REQUEST, [self.name, keys, None])
        refresh_tags(self._session, self.name)

    def refresh_tags(
        self,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Rows[TaggedWord]:
        """Tag again the words whose senses have been edited."""
        return self._summary(refresh_tags(self._session, self.name, workers, scheduler, progress))

    def _keys(
        self, words: Iterable[Any], every: bool, forms: bool, *, must_know: bool
    ) -> list[str]:
        given = [checked("word", w) for each in words for w in (each if is_many(each) else [each])]
        if not given and not every:
            raise QueryError("No word was given.", "Name some words, or ask for all.")
        keys = [_EVERY_AMBIGUOUS_WORD] * every
        for word, key, inflections in self._session.fetch(_KEYS, [given, self.name]):
            if key is None:
                # A word that retraining has dropped can still be untagged.
                requested = self._session.fetch(
                    "SELECT word FROM mpvsm_store.tag_requests"
                    " WHERE model = %s AND word = mpvsm_store.key(%s) AND word <> '*'",
                    [self.name, word],
                )
                if must_know or not requested:
                    require_known(self._session, self.name, word)
                keys += [key for (key,) in requested]
            else:
                keys += [key, *inflections] if forms else [key]
        return keys

    def _summary(self, keys: list[str]) -> Rows[TaggedWord]:
        [(model_id,)] = self._session.fetch("SELECT mpvsm_store.model_id(%s)", [self.name])
        values = {"id": model_id, "words": keys, "every": _EVERY_AMBIGUOUS_WORD in keys}
        rows = self._session.fetch(_SUMMARY, values)
        return Rows(map(TaggedWord._make, rows), TaggedWord._fields)


def refresh_tags(
    session: Session,
    model: str,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[str]:
    """Bring the published version's tags into line, and return the words that were tagged."""
    with explained_connection(session.url) as connection:
        [(model_id, is_due)] = connection.execute(
            "SELECT id, EXISTS (SELECT FROM mpvsm_store.tags_due(id))"
            " FROM mpvsm_store.model_id(%s) AS id",
            [model],
        )
    if not is_due:
        return []
    from ..training import tagging
    from ..training.site import open_site

    with open_site(session.url, workers, scheduler) as site:
        return tagging.refresh_tags(site, model_id, progress or ignore_progress)


class Syncing:
    """Methods of Database."""

    _session: Session

    def sync(
        self,
        name: str,
        *sources: Any,
        force: bool = False,
        check_drift: bool = False,
        progress: Progress | None = None,
    ) -> "SyncReport":
        """Catch up with the new, changed and deleted documents of a corpus's source, and tag them.

        `name` is a corpus's or its model's. `sources` stand for the recorded ones, and hold every
        document. `force` allows most of the corpus to be deleted. `check_drift` measures the fit
        of new uses now, however little text has come since it was last measured.
        """
        from ..db.roles import refuse_builders_sources
        from ..training.syncing import sync
        from .inputs import planned

        url = self._session.url

        def open_sources(
            recorded: list[str] | None, options: "LoadOptions"
        ) -> AbstractContextManager["Plan"]:
            if not (given := sources or recorded):
                raise SourceError(
                    f"Corpus {corpus!r} came from a pipe or Python, and can't be read again.",
                    "Give all of its documents as they are now, after its name.",
                )
            if not sources:
                refuse_builders_sources(connection, corpus, recorded or [])
            return planned(given, options, url)

        with explained_connection(url) as connection:
            [(corpus,)] = connection.execute(
                "SELECT coalesce((SELECT corpus FROM mpvsm.corpora WHERE corpus = %(name)s),"
                " (SELECT corpus FROM mpvsm.models WHERE model = %(name)s), %(name)s)",
                {"name": checked("name", name)},
            )
            report = sync(
                connection,
                corpus,
                open_sources,
                force=force,
                check_drift=check_drift,
                progress=progress or ignore_progress,
            )
            models = connection.execute(
                "SELECT model FROM mpvsm.models WHERE corpus = %s", [corpus]
            ).fetchall()
        for (model,) in models:
            refresh_tags(self._session, model, progress=progress)
        return report
