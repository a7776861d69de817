"""How fast queries answer, and what their shortcut misses."""

import math
import random
import time
from collections.abc import Callable, Collection, Container, Sequence
from statistics import median
from typing import Any, TypeVar

from psycopg import sql

from mpvsm_db.evaluation.judgements import Use

from .sql_system import SqlSystem

Item = TypeVar("Item")

SAMPLE_SIZE = 200
# Short turns spread a machine's changing speed evenly. With single calls, each side would instead
# always run just after the other had emptied the processor's caches.
TURN = 20


def sample_uses(system: SqlSystem, shared: Container[str]) -> dict[str, list[Use]]:
    """Common and rare words that both sides know, each in one of its sentences in the corpus."""
    generator = random.Random(0)
    words = [word for word in vocabulary(system) if word in shared]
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


def median_seconds(jobs: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Run every job in each round."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            started = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - started)
    return {name: median(times) for name, times in seconds.items()}


def recalls(system: SqlSystem, uses: Sequence[Use]) -> tuple[float, float]:
    """The share of an exact scan's top ten that near_synonyms finds, without and with contexts."""
    # Asking for more than are stored makes it scan, under the same ranking.
    scanning = version_column(system, "stored_synonyms") + 1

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


def vocabulary(system: SqlSystem) -> list[str]:
    """The model's words, commonest first."""
    rows = system.connection.execute(
        "SELECT word FROM mpvsm.words WHERE model = %s ORDER BY occurrences DESC, word",
        [system.model.name],
    )
    return [word for (word,) in rows]


def version_column(system: SqlSystem, column: str) -> int:
    """A number that is recorded for the model's published version."""
    query = sql.SQL(
        "SELECT {} FROM mpvsm_store.model_versions WHERE model_id = mpvsm_store.model_id(%s)"
    )
    [(value,)] = system.connection.execute(
        query.format(sql.Identifier(column)), [system.model.name]
    )
    return int(value)
