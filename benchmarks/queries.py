"""How fast queries answer, and what their shortcut misses."""

import math
import random
import time
from collections.abc import Callable, Collection, Container, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, TypeVar

from psycopg import sql

from mpvsm_db.evaluation.judgements import Use

from .sql_system import SqlSystem

Item = TypeVar("Item")

SAMPLE_SIZE = 200
JOIN_ROWS = 100_000
JOIN_ROUNDS = 3
# Short turns spread a machine's changing speed evenly. With single calls, each side would instead
# always run just after the other had emptied the processor's caches.
TURN = 20


@dataclass(frozen=True, slots=True)
class JoinTimes:
    """Median seconds to score every pair."""

    function: float
    plain: float


def sample_uses(system: SqlSystem, shared: Container[str]) -> dict[str, list[Use]]:
    """Common and rare words that both sides know, each in one of its sentences in the corpus."""
    generator = random.Random(0)
    words = [word for word in _vocabulary(system) if word in shared]
    bands = {"common": words[: len(words) // 20 + 1], "rare": words[len(words) // 2 :]}

    def use_of(word: str) -> Use:
        rows = system.connection.execute(
            "SELECT left_context, match, right_context FROM mpvsm.concordance(%s, model => %s)",
            [word, system.model.name],
        ).fetchall()
        return Use(word, *generator.choice(rows))

    return {
        name: [use_of(word) for word in generator.sample(band, min(SAMPLE_SIZE, len(band)))]
        for name, band in bands.items()
    }


def time_in_turns(
    calls: dict[str, Callable[[Item], object]], items: Sequence[Item]
) -> dict[str, list[float]]:
    """Seconds for each call on each item. The calls take turns, and take turns to go first."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    order = list(calls)
    for start in range(0, len(items), TURN):
        for name in order:
            for item in items[start : start + TURN]:
                started = time.perf_counter()
                calls[name](item)
                seconds[name].append(time.perf_counter() - started)
        order = [*order[1:], order[0]]
    return seconds


def recalls(system: SqlSystem, uses: Sequence[Use]) -> tuple[float, float]:
    """The share of an exact scan's top ten that near_synonyms finds, without and with contexts."""
    # Asking for more than are stored makes it scan, under the same ranking.
    scanning = _version(system, "stored_synonyms") + 1

    def recall(ask: Callable[[Any, int], list[list[str] | None]], items: Sequence[Any]) -> float:
        found, exact = ([(words or [])[:10] for words in ask(items, n)] for n in (10, scanning))
        return recall_of(found, exact)

    return (
        recall(system.synonyms, [use.word for use in uses]),
        recall(system.synonyms_in_context, uses),
    )


def recall_of(found: Sequence[Collection[str]], exact: Sequence[Collection[str]]) -> float:
    """The share of the exact lists' words that the found lists hold."""
    held = sum(len(set(ours) & set(theirs)) for ours, theirs in zip(found, exact, strict=True))
    total = sum(map(len, exact))
    return held / total if total else math.nan


def time_join(system: SqlSystem) -> JoinTimes:
    """Score random pairs of words with semantic_similarity, and straight from their vectors."""
    connection, generator, words = system.connection, random.Random(0), _vocabulary(system)
    queries = [
        sql.SQL("SELECT sum(mpvsm.semantic_similarity(a, b, {})) FROM pairs").format(
            system.model.name
        ),
        sql.SQL(
            """SELECT sum(mpvsm_store.dot(x.vector, y.vector)) FROM pairs
               JOIN mpvsm_store.words x ON x.model_id = {0} AND x.word = a
               JOIN mpvsm_store.words y ON y.model_id = {0} AND y.word = b"""
        ).format(_version(system, "model_id")),
    ]
    connection.execute('CREATE TEMPORARY TABLE pairs (a text COLLATE "C", b text COLLATE "C")')
    connection.execute(
        "INSERT INTO pairs SELECT * FROM unnest(%s::text[], %s::text[])",
        [generator.choices(words, k=JOIN_ROWS) for _ in range(2)],
    )
    connection.execute("ANALYZE pairs")
    seconds: list[list[float]] = [[], []]
    for _ in range(JOIN_ROUNDS):
        for query, times in zip(queries, seconds, strict=True):
            started = time.perf_counter()
            connection.execute(query)
            times.append(time.perf_counter() - started)
    connection.execute("DROP TABLE pairs")
    return JoinTimes(*map(median, seconds))


def _vocabulary(system: SqlSystem) -> list[str]:
    rows = system.connection.execute(
        "SELECT word FROM mpvsm.words WHERE model = %s ORDER BY occurrences DESC, word",
        [system.model.name],
    )
    return [word for (word,) in rows]


def _version(system: SqlSystem, column: str) -> int:
    query = sql.SQL(
        "SELECT {} FROM mpvsm_store.model_versions WHERE model_id = mpvsm_store.model_id(%s)"
    )
    [(value,)] = system.connection.execute(
        query.format(sql.Identifier(column)), [system.model.name]
    )
    return int(value)
