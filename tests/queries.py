"""Asking a database, briefly."""

import numpy as np
from pgvector import SparseVector, Vector
from psycopg.rows import namedtuple_row


def to_array(text):
    """A pgvector value of any type, from its text."""
    if text.startswith("{"):
        return SparseVector.from_text(text).to_coo().toarray().ravel().astype(float)
    return Vector.from_text(text).to_numpy().astype(float)


class Asker:
    """Runs SQL on a connection, and calls the public functions by name."""

    def __init__(self, connection):
        self.connection = connection

    def rows(self, query, *values):
        cursor = self.connection.cursor(row_factory=namedtuple_row)
        return cursor.execute(query, values or None).fetchall()

    def column(self, query, *values):
        return [row[0] for row in self.rows(query, *values)]

    def value(self, query, *values):
        [value] = self.column(query, *values)
        return value

    def call(self, function, /, *arguments, **named):
        """The rows of a function in the schema mpvsm."""
        slots = ["%s"] * len(arguments) + [f"{name} => %s" for name in named]
        query = f"SELECT * FROM mpvsm.{function}({', '.join(slots)})"
        return self.rows(query, *arguments, *named.values())

    def scalar(self, function, /, *arguments, **named):
        [(value,)] = self.call(function, *arguments, **named)
        return value

    def prototypes(self, word, model=None):
        """A word's prototypes, as the rows of a matrix."""
        rows = self.call("prototypes", word, model)
        return np.array([to_array(row.dense or row.sparse) for row in rows])

    def all_prototypes(self):
        """Each word, with its prototypes as the rows of a matrix."""
        rows = self.rows(
            "SELECT word, array_agg(coalesce(dense::text, sparse::text) ORDER BY prototype_id)"
            " FROM mpvsm_store.prototypes WHERE model_id = mpvsm_store.model_id(NULL) GROUP BY word"
        )
        return ((word, np.array(list(map(to_array, vectors)))) for word, vectors in rows)
