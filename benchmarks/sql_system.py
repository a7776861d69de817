"""A published model, answering as it does in an evaluation."""

from collections.abc import Sequence
from typing import Any

import psycopg

import mpvsm_db
from mpvsm_db.evaluation.asking import Respondent


class SqlSystem(Respondent):
    """It keeps its connection, for the queries that are timed."""

    def __init__(self, connection: psycopg.Connection[Any], model: str) -> None:
        super().__init__(mpvsm_db.connect(connection).model(model))
        self.connection = connection

    def average_similarities(self, a: Sequence[str], b: Sequence[str]) -> list[float | None]:
        return Respondent(self.model, "avg_sim").similarities(a, b)
