"""Models that last only as long as a run, under names that no other model has."""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import count
from typing import Any

from ...client import Database, Model
from ...errors import DatabaseError, UnknownModelError
from ...progress import Progress
from .recipes import Recipe

_NAME = re.compile(r"replicate-scratch-([0-9a-f]{15})-\d+")


class ScratchModels:
    """Trains each model once, however many experiments ask for it."""

    def __init__(self, db: Database, corpus: str, options: Mapping[str, Any], run: str) -> None:
        self._db = db
        self._corpus = corpus
        self._options = options
        self._names = (f"replicate-scratch-{run}-{number}" for number in count(1))
        self._trained: dict[frozenset[str], dict[Recipe, Model]] = {}

    def train(
        self, recipes: Sequence[Recipe], words: Sequence[str], progress: Progress
    ) -> dict[Recipe, Model]:
        """A model of these words for each recipe, in the same order."""
        trained = self._trained.setdefault(frozenset(words), {})
        if missing := [recipe for recipe in dict.fromkeys(recipes) if recipe not in trained]:
            # The paper learns from all of its text.
            shared = {**self._options, "words": list(words), "keep_repeats": True}
            workers = shared.pop("workers", None)
            plans = {next(self._names): {**shared, **asdict(recipe)} for recipe in missing}
            models = self._db.train_each(self._corpus, plans, workers=workers, progress=progress)
            trained.update(zip(missing, models, strict=True))
        return {recipe: trained[recipe] for recipe in recipes}


@contextmanager
def scratch_models(
    db: Database, corpus: str, options: Mapping[str, Any]
) -> Iterator[ScratchModels]:
    """Drop the models at the end, however it comes.

    A run holds an advisory lock, which goes when its process does. So a later run can tell the
    models of one that was killed from those of one still at work, and drops them too.
    """
    run = secrets.token_hex(8)[:15]
    _drop_abandoned(db)
    try:
        with db._session.holding_lock(int(run, 16)):
            yield ScratchModels(db, corpus, options, run)
    finally:
        # If the server has gone, the run's own error says so.
        with suppress(DatabaseError):
            _drop_abandoned(db)


def _drop_abandoned(db: Database) -> None:
    for row in db.models():
        if (named := _NAME.fullmatch(row.model)) and _has_ended(db, named[1]):
            # Another run may be clearing up too.
            with suppress(UnknownModelError):
                db.drop_model(row.model)


def _has_ended(db: Database, run: str) -> bool:
    [(unlocked,)] = db.sql("SELECT pg_try_advisory_xact_lock_shared(%s)", [int(run, 16)])
    return bool(unlocked)
