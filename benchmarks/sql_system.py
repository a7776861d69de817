"""A published model, answering only through the public SQL functions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, LiteralString

import psycopg

from .judgements import Use


@dataclass(frozen=True, slots=True)
class SqlSystem:
    """Asks about a whole set in one round trip."""

    connection: psycopg.Connection[Any]
    model: str

    def similarities(self, a: Sequence[str], b: Sequence[str]) -> list[float | None]:
        return self._each("mpvsm.semantic_similarity(a, b, %(model)s)", a, b)

    def average_similarities(self, a: Sequence[str], b: Sequence[str]) -> list[float | None]:
        return self._each("mpvsm.avg_sim(a, b, %(model)s)", a, b)

    def similarities_in_context(self, a: Sequence[Use], b: Sequence[Use]) -> list[float | None]:
        call = "mpvsm.similarity_in_context(a, b, c, d, %(model)s)"
        return self._each(call, *_columns(a), *_columns(b))

    def synonyms(self, words: Sequence[str], n: int = 10) -> list[list[str] | None]:
        return self._synonyms(words, (), n)

    def synonyms_in_context(self, uses: Sequence[Use], n: int = 10) -> list[list[str] | None]:
        return self._synonyms(*_columns(uses), n)

    def disambiguate(self, uses: Sequence[Use]) -> list[int | None]:
        call = "SELECT sense_id FROM mpvsm.disambiguate(a, b, %(model)s) LIMIT 1"
        return self._each(call, *_columns(uses))

    def sense_count(self, word: str) -> int | None:
        return self._each("SELECT count(*) FROM mpvsm.senses(a, %(model)s)", [word])[0] or None

    def _synonyms(
        self, words: Sequence[str], contexts: Sequence[str], n: int
    ) -> list[list[str] | None]:
        call = """SELECT array_agg(synonym ORDER BY rank)
                  FROM mpvsm.near_synonyms(a, %(n)s, b, model => %(model)s)"""
        return self._each(call, words, contexts, n=n)

    def _each(
        self,
        call: LiteralString,
        a: Sequence[str],
        b: Sequence[str] = (),
        c: Sequence[str] = (),
        d: Sequence[str] = (),
        n: int | None = None,
    ) -> list[Any]:
        """Evaluate `call` on each row of the columns a to d. Those not given are NULL."""
        rows = self.connection.execute(
            f"""SELECT ({call})
                FROM unnest(%(a)s::text[], %(b)s::text[], %(c)s::text[], %(d)s::text[])
                     WITH ORDINALITY AS item (a, b, c, d, place)
                ORDER BY place""",
            {"a": list(a), "b": list(b), "c": list(c), "d": list(d), "n": n, "model": self.model},
        )
        return [answer for (answer,) in rows]


def _columns(uses: Sequence[Use]) -> tuple[list[str], list[str]]:
    return [use.word for use in uses], [use.marked for use in uses]
