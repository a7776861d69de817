"""Widening full-text queries, and approving and blocking synonyms."""

import logging
from abc import ABC, abstractmethod
from datetime import datetime
from typing import Any, NamedTuple

from .arguments import checked
from .functions import LOOKUP, Function, ValueFunction, one_or_many
from .results import Rows
from .session import Session


class SynonymEdit(NamedTuple):
    edit_id: int
    word: str
    synonym: str
    decision: str
    sense_id: int | None
    label: str | None
    edited_at: datetime
    edited_by: str


_DECISION = ("word", "synonym", "sense")
_EXPAND_QUERY = ValueFunction("expand_query", ("query", "config"))
_APPROVE = ValueFunction("approve_synonym", _DECISION)
_BLOCK = ValueFunction("block_synonym", _DECISION)
_UNDO = ValueFunction("undo_synonym_edit", _DECISION)
_EDITS = f"""
    SELECT {", ".join(SynonymEdit._fields)} FROM mpvsm.synonym_edits
    WHERE model = %(model)s AND (%(word)s::text IS NULL OR word = mpvsm_store.key(%(word)s))
    ORDER BY edit_id
"""


# mypy: disable-error-code="no-any-return"
class Search(ABC):
    """Methods of Model. A batch of decisions is made whole or not at all."""

    _session: Session
    name: str

    @abstractmethod
    def _call(self, function: Function, *values: Any) -> Any: ...

    @one_or_many
    def expand_query(self, query: str, config: str | None = None) -> str:
        """A search box's text as a tsquery, with the synonyms of the senses that it uses."""
        return self._call(_EXPAND_QUERY, query, config)

    @one_or_many
    def approve_synonym(self, word: str, synonym: str, sense: int | None = None) -> int:
        """Give a word, or one of its senses, a synonym. Returns the edit's id."""
        edit_id = self._call(_APPROVE, word, synonym, sense)
        if isinstance(word, str) and not (found := self._call(LOOKUP, word)).known:
            logging.getLogger("mpvsm").warning(
                "Model %r doesn't know %r, so only searches will use this synonym.%s",
                self.name,
                word,
                f" Did you mean: {', '.join(found.suggestions)}?" if found.suggestions else "",
            )
        return edit_id

    @one_or_many
    def block_synonym(self, word: str, synonym: str, sense: int | None = None) -> int:
        """Keep a synonym from a word, or from one of its senses. Returns the edit's id."""
        return self._call(_BLOCK, word, synonym, sense)

    @one_or_many
    def undo_synonym_edit(self, word: str, synonym: str, sense: int | None = None) -> int:
        """Take back the latest decision about a word and a synonym. Returns that edit's id."""
        return self._call(_UNDO, word, synonym, sense)

    def synonym_edits(self, word: str | None = None) -> Rows[SynonymEdit]:
        """The approvals and blocks, of one word or of all, oldest first."""
        values = {"model": self.name, "word": checked("word", word)}
        rows = self._session.fetch(_EDITS, values)
        return Rows(map(SynonymEdit._make, rows), SynonymEdit._fields)
