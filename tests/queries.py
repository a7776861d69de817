"""Asking a database, briefly."""

import json

import numpy as np
from psycopg.rows import namedtuple_row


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
        return np.array([json.loads(row.dense) for row in self.call("prototypes", word, model)])
