"""Renaming, merging, hiding and adding senses, and seeing what a retrain changed."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from .arguments import checked, is_many
from .functions import Function, ValueFunction, one_or_many
from .results import Rows
from .session import Session


class SenseEdit(NamedTuple):
    edit_id: int
    word: str
    action: str
    sense_id: int
    into_sense: int | None
    label: str | None
    examples: str | None
    applies: bool
    problem: str | None
    edited_by: str
    edited_at: datetime


class SenseChange(NamedTuple):
    word: str
    change: str
    sense_id: int
    label: str
    share: float
    occurrences: int


_RENAME = ValueFunction("rename_sense", ("sense", "label"))
_MERGE = ValueFunction("merge_senses", ("sense", "into_sense"))
_HIDE = ValueFunction("hide_sense", ["sense"])
_UNDO = ValueFunction("undo_sense_edit", ["edit"])
_ADD = "SELECT mpvsm.add_sense(%b::text, %b::text, %b::text[], %b::text)"


# mypy: disable-error-code="no-any-return"
class SenseEditing:
    """Methods of Model. A batch of edits is made whole or not at all."""

    _session: Session
    name: str

    def _edit(self, function: Function, *values: Any) -> Any:
        return function.call(self._session, self.name, *values)

    @one_or_many
    def rename_sense(self, sense: int, label: str) -> int:
        """Give a sense a label of your own. Returns its id."""
        return self._edit(_RENAME, sense, label)

    @one_or_many
    def merge_senses(self, sense: int, into_sense: int) -> int:
        """Make a sense part of another of its word, whose id is returned."""
        return self._edit(_MERGE, sense, into_sense)

    @one_or_many
    def hide_sense(self, sense: int) -> int:
        """Leave a sense out of every answer. Its uses go to no other sense. Returns its id."""
        return self._edit(_HIDE, sense)

    def add_sense(self, word: str, label: str, examples: Iterable[str] | str) -> int:
        """Give a word a sense that takes the uses like these sentences. Returns its id."""
        listed = [checked("example", e) for e in (examples if is_many(examples) else [examples])]
        values = [checked("word", word), checked("label", label), listed, self.name]
        return self._session.fetch(_ADD, values)[0][0]

    @one_or_many
    def undo_sense_edit(self, edit: int | None = None) -> int:
        """Take back an edit, by default the latest. Returns its edit_id."""
        return self._edit(_UNDO, edit)

    def sense_edits(self, word: str | None = None) -> Rows[SenseEdit]:
        """The edits of every word or of one, oldest first, and whether each still applies."""
        return self._history("sense_edits", SenseEdit, word, "edit_id")

    def sense_changes(self, word: str | None = None) -> Rows[SenseChange]:
        """The senses that were new or retired when this version was trained, largest first."""
        return self._history("sense_changes", SenseChange, word, "occurrences DESC, sense_id")

    def _history(self, view: str, row: Any, word: str | None, order: str) -> Rows[Any]:
        statement = f"""
            SELECT {", ".join(row._fields)} FROM mpvsm.{view}
            WHERE model = %s AND word = coalesce(mpvsm_store.key(%s) COLLATE "C", word)
            ORDER BY {order}
        """
        found = self._session.fetch(statement, [self.name, checked("word", word)])
        return Rows(map(row._make, found), row._fields)
