"""A build's claim on names and versions, which ends with the build however it ends.

The locks belong to one idle transaction on a connection of their own. Unlike a session's locks they
work through a pooler, and since it writes nothing and keeps no snapshot, it holds back no vacuum.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg
from psycopg import sql

from .connection import lift_timeouts, open_connection
from .partitions import VersionKind

_NAME_LOCKS = 0x6D70766E
_POLL_SECONDS = 0.1

# The keepalives free the locks within two minutes if the build's machine vanishes.
_BEGIN = """
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL tcp_keepalives_idle = 60; SET LOCAL tcp_keepalives_interval = 10;
    SET LOCAL tcp_keepalives_count = 6
"""


class Lease:
    """Holds locks, and shows the build's progress in the view mpvsm.builds."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection
        self._announced = ""
        connection.execute(_BEGIN)
        lift_timeouts(connection)
        self.confirm()

    def hold(self, kind: VersionKind, version_id: int) -> None:
        """Keep sweeps and syncs away from a version. Waits for a sync that has begun."""
        self._ask("SELECT pg_advisory_xact_lock_shared({}, {})", kind.lock_space, version_id)

    def take_turn(self, kind: VersionKind, name: str, while_waiting: Callable[[], None]) -> None:
        """Wait until no other build is making a version of this name."""
        take = "SELECT pg_try_advisory_xact_lock({}, hashtext({}))"
        # A statement that waited would keep its snapshot for as long.
        while not self._ask(take, _NAME_LOCKS, f"{kind.catalog} {name}"):
            while_waiting()
            time.sleep(_POLL_SECONDS)

    def announce(self, step: str, done: float) -> None:
        if (name := f"mpvsm {done:.0%} {step}") != self._announced:
            self._ask("SELECT set_config('application_name', {}, true)", name)
            self._announced = name

    def confirm(self) -> None:
        """Raise if the locks have been lost."""
        self._ask("SELECT 1")

    def _ask(self, query: str, *values: object) -> object:
        # With parameters, the statement's portal would keep a snapshot until the next one.
        [(answer,)] = self._connection.execute(sql.SQL(query).format(*values))
        return answer


@contextmanager
def open_lease(url: str) -> Iterator[Lease]:
    """The locks are free by the time the block has ended."""
    with closing(open_connection(url)) as connection:
        try:
            yield Lease(connection)
        finally:
            with suppress(psycopg.OperationalError):
                connection.rollback()
