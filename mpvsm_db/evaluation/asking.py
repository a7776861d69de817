"""Putting a set's items to a model, a whole set in one round trip."""

from collections.abc import Sequence
from typing import Any

from ..client import Model
from ..errors import QueryError
from .judgements import Use

_OF_WORDS = ("avg_sim", "max_sim", "avg_jaccard", "max_jaccard", "mixture_similarity")
_OF_USES = ("avg_sim_c", "max_sim_c")
_RANKINGS = ("avg_sim", "max_sim", *_OF_USES)
MEASURES = ("semantic_similarity", "similarity_in_context", *_OF_USES, *_OF_WORDS)


class Respondent:
    """A model that answers by one measure, or by its best. None is an unknown word's answer."""

    def __init__(self, model: Model, measure: str | None = None) -> None:
        if measure not in (None, *MEASURES):
            raise QueryError(
                f"There is no measure named {measure!r}.",
                f"The measures are: {', '.join(MEASURES)}.",
            )
        self.model = model
        self.measure = measure

    @property
    def word_measure(self) -> str:
        return self.measure or "semantic_similarity"

    @property
    def use_measure(self) -> str:
        return self.measure or "similarity_in_context"

    @property
    def ranking(self) -> str | None:
        """The measure, if near-synonyms can be ranked by it."""
        return self.measure if self.measure in _RANKINGS else None

    def similarities(self, a: Sequence[str], b: Sequence[str]) -> list[float | None]:
        return self._compare(self.word_measure, a, None, b, None)

    def similarities_in_context(self, a: Sequence[Use], b: Sequence[Use]) -> list[float | None]:
        return self._compare(self.use_measure, *_columns(a), *_columns(b))

    def synonyms(self, words: Sequence[str], n: int = 10) -> list[list[str] | None]:
        return self._synonyms(words, None, n)

    def synonyms_in_context(self, uses: Sequence[Use], n: int = 10) -> list[list[str] | None]:
        return self._synonyms(*_columns(uses), n)

    def disambiguate(self, uses: Sequence[Use]) -> list[int | None]:
        """The likeliest sense of each use."""
        answers = self.model.disambiguate(*_columns(uses))
        return [senses[0].sense_id if senses else None for senses in answers]

    def sense_count(self, word: str) -> int | None:
        [senses] = self.model.senses([word])
        return len(senses) if senses else None

    def _compare(
        self, measure: str, a: Sequence[str], context_a: Any, b: Sequence[str], context_b: Any
    ) -> list[float | None]:
        method = getattr(self.model, measure)
        if measure in ("similarity_in_context", *_OF_USES):
            return list(method(a, context_a, b, context_b))
        return list(method(a, b))

    def _synonyms(
        self, words: Sequence[str], contexts: Sequence[str] | None, n: int
    ) -> list[list[str] | None]:
        answers = self.model.near_synonyms(words, n, contexts, measure=self.ranking)
        return [[row.synonym for row in rows] if rows else None for rows in answers]


def _columns(uses: Sequence[Use]) -> tuple[list[str], list[str]]:
    return [use.word for use in uses], [use.marked for use in uses]
