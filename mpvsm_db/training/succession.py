"""What a version of a model takes over from the one that it replaces: sense ids, and edits."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

import numpy as np
from psycopg import sql

from ..algorithms.arrays import Floats, Ints
from ..algorithms.cluster_settings import ClusterSettings
from ..algorithms.heritage import Heritage, Precedent
from ..algorithms.inventory import Inventory
from ..db import versions
from ..db.partitions import partition
from ..options import TrainingOptions
from .reading import ReadCorpus
from .site import Site
from .stored_model import Prototypes, StoredModel
from .workspace import Shared

# Merged and hidden senses are trained as before, and added ones not at all. The edits are then
# replayed, so that each can still be undone.
_TRAINED_SENSES = """
    SELECT s.word, s.sense_id, s.uses::bigint, s.share, s.sense_id IN (
        SELECT unnest(ARRAY[e.sense_id, coalesce(e.into_sense, e.sense_id)])
        FROM mpvsm_store.sense_edits e JOIN mpvsm_store.model_versions v ON v.name = e.model
        WHERE v.model_id = %s)
    FROM (SELECT word, coalesce(trained_sense, sense_id) AS sense_id, sum(share) AS share,
                 sum(occurrences) AS uses
          FROM {} WHERE bias IS NULL GROUP BY 1, 2) s
    ORDER BY s.word, s.share DESC, s.sense_id
"""
_RESERVE_IDS = """
    UPDATE mpvsm_store.model_versions SET numbered_by = mpvsm_store.numbering(%(previous)s)
    WHERE model_id = %(id)s RETURNING mpvsm_store.reserve_sense_ids(name, %(wanted)s)
"""
_RECORD_CHANGES = """
    INSERT INTO mpvsm_store.sense_changes
        (model_id, change, sense_id, word, label, share, occurrences)
    SELECT %(id)s, 'new', sense_id, word, label, share, occurrences
    FROM {new} WHERE sense_id = ANY (%(new_ids)s::bigint[])
    UNION ALL
    SELECT %(id)s, 'retired', sense_id, word, label, share, occurrences
    FROM {old} old
    WHERE NOT EXISTS (SELECT FROM {new} new WHERE new.sense_id = old.sense_id)
"""

_CHOICES = ("clusters", "clustering", "random_clusters")
_SASA_CHOICES = ("variant", "merge_threshold", "context_share", "random_clusters")
_LEAST_DIVIDED = 2 * ClusterSettings().least_sense_size

# Its id, occurrences and share, and whether it is edited. Tuples pickle far faster than arrays.
_SenseRow = tuple[int, int, float, bool]


def with_edited_terms(site: Site, name: str, options: TrainingOptions) -> TrainingOptions:
    """Ask for a model's edited and tagged terms by name, since they mightn't be found again."""
    edited = site.connection.execute(
        "SELECT word FROM mpvsm_store.sense_edits WHERE model = %(name)s AND word ~ ' '"
        " UNION SELECT word FROM mpvsm_store.tag_requests"
        " WHERE model = %(name)s AND word ~ ' ' AND min_probability IS NOT NULL ORDER BY 1",
        {"name": name},
    ).fetchall()
    terms = [*(options.terms or ()), *(term for (term,) in edited)]
    return replace(options, terms=terms) if edited else options


@dataclass(frozen=True, slots=True)
class Legacy:
    """What the workers need of the previous version. It is empty in a first build."""

    corpus: ReadCorpus
    fresh: bool = False
    previous: Shared[tuple[dict[int, list[_SenseRow]], StoredModel]] | None = None

    def heritage(self, words: Ints, clustering: ClusterSettings) -> Heritage:
        """For one run of words."""
        lexicon, tokens = self.corpus.lexicon.kept(), self.corpus.stream.kept().tokens
        counts = dict(zip(words.tolist(), lexicon.counts[words].tolist(), strict=True))
        listed, model = self.previous.kept() if self.previous else ({}, None)
        precedents = {word: _precedent(listed[word]) for word in counts if word in listed}

        def judge(word: int, positions: Ints) -> tuple[Ints, Floats]:
            text = lexicon.words[word]
            if model is None or text not in model.prototypes:
                return np.zeros(len(positions), np.int64), np.ones(len(positions), np.float32)
            fits = model.fits(text, tokens, positions)
            return _trained_senses(model.prototypes[text], fits, precedents[word].sense_ids)

        return Heritage(counts, precedents, judge, clustering, fresh=self.fresh)


def _precedent(senses: list[_SenseRow]) -> Precedent:
    sense_ids, occurrences, shares, edited = map(np.array, zip(*senses, strict=True))
    return Precedent(int(occurrences.sum()), sense_ids, shares, edited)


def _trained_senses(prototypes: Prototypes, fits: Floats, sense_ids: Ints) -> tuple[Ints, Floats]:
    """Each context's likeliest of `sense_ids`, and how well its nearest prototype fits it."""
    log_odds, trained = prototypes.log_odds(fits), ~prototypes.added
    odds = np.exp(log_odds[:, trained] - log_odds[:, trained].max(axis=1, keepdims=True))
    by_sense = odds @ (prototypes.trained_ids[trained, None] == sense_ids).astype(np.float32)
    # The uses of an added sense mustn't be found again as a new one.
    claimed = prototypes.added[log_odds.argmax(axis=1)]
    return by_sense.argmax(axis=1), np.where(claimed, 1, fits[:, trained].max(axis=1))


class Succession:
    """One new version's dealings with the version that was published when its training began."""

    def __init__(self, site: Site, model_id: int) -> None:
        self._site, self._model_id = site, model_id
        self._previous_id = versions.hold_predecessor(site.connection, site.lease, model_id)
        self._new_ids: list[int] = []

    def legacy(
        self,
        corpus: ReadCorpus,
        words: Ints,
        options: TrainingOptions,
        settings: Mapping[str, object],
    ) -> Legacy:
        """Read the previous version's senses of `words`, and what it disambiguates them by."""
        if self._previous_id is None:
            return Legacy(corpus)
        connection, lexicon = self._site.connection, corpus.lexicon.load()
        query = sql.SQL(_TRAINED_SENSES).format(partition("prototypes", self._previous_id))
        wanted = {lexicon.words[word]: word for word in words.tolist()}
        precedents, judged = {}, []
        for text, rows in groupby(connection.execute(query, [self._model_id]), itemgetter(0)):
            if (word := wanted.get(text)) is not None:
                precedents[word] = senses = [row[1:] for row in rows]
                if len(senses) > 1 or lexicon.counts[word] >= _LEAST_DIVIDED:
                    judged.append(text)
        model = StoredModel(connection, self._previous_id, judged, lexicon.words)
        fresh = options.fresh or options.random_clusters or self._differs(options.method, settings)
        return Legacy(corpus, fresh, self._site.workspace.share("legacy", (precedents, model)))

    def _differs(self, method: str, settings: Mapping[str, object]) -> bool:
        """Whether senses are to be found in another way, which the old ones mustn't override."""
        [(old_method, old)] = self._site.connection.execute(
            "SELECT method, settings FROM mpvsm_store.model_versions WHERE model_id = %s",
            [self._previous_id],
        ).fetchall()
        keys = _SASA_CHOICES if method == "sasa" else _CHOICES
        return old_method != method or any(
            json.dumps(old.get(key)) != json.dumps(settings.get(key)) for key in keys
        )

    def sense_ids(self, inventories: list[Shared[Inventory]]) -> list[Ints]:
        """For each inventory: the ids that its senses keep, and unused ones for the rest."""
        inherited = [shared.load().inherited_ids.copy() for shared in inventories]
        ids = np.concatenate(inherited)
        new, first = ids == 0, None
        if self._previous_id is not None:
            values = {"id": self._model_id, "previous": self._previous_id, "wanted": int(new.sum())}
            [[first]] = self._site.once(
                "sense ids", lambda connection: connection.execute(_RESERVE_IDS, values).fetchall()
            )
        # With no name to reserve them under, as when it was dropped meanwhile, they just go on.
        ids[new] = (first or ids.max() + 1) + np.arange(new.sum())
        self._new_ids = ids[new].tolist()
        return np.split(ids, np.cumsum([len(own) for own in inherited])[:-1])

    def take_over(self) -> None:
        """Replay the edits onto the stored version, and list what has changed."""
        if self._previous_id is None:
            return
        connection = self._site.connection
        new, old = partition("senses", self._model_id), partition("senses", self._previous_id)
        # So that no edit is made between the two, and is then taken for a change.
        with connection.transaction():
            connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            versions.replay_edits(connection, self._model_id)
            # An attempt that was stopped just after this has listed them too.
            connection.execute(
                "DELETE FROM mpvsm_store.sense_changes WHERE model_id = %s", [self._model_id]
            )
            connection.execute(
                sql.SQL(_RECORD_CHANGES).format(new=new, old=old),
                {"id": self._model_id, "new_ids": self._new_ids},
            )
