"""Where a build runs, and what it leaves behind."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from errno import EDQUOT, EFBIG, ENOSPC
from tempfile import gettempdir
from typing import Any

import psycopg

from ..db import unfinished
from ..db.connection import open_connection
from ..db.journal import Journal
from ..db.lease import Lease, open_lease
from ..db.partitions import VersionKind
from ..db.sweeping import sweep
from ..db.versions import catalog_change
from ..errors import RESUMING, BuildError, BuildStoppedError, DatabaseError, SourceError
from ..progress import Progress
from .scratch import scratch_folder
from .workers import Workers, open_workers
from .workspace import Workspace


@dataclass(frozen=True, slots=True)
class Site:
    """The build's own connection and locks, the URL that workers connect to, and their files."""

    connection: psycopg.Connection[Any]
    lease: Lease
    url: str = field(repr=False)
    workspace: Workspace
    workers: Workers
    begun: list[unfinished.Begun]

    @contextmanager
    def inner(self, version: unfinished.Begun | None = None) -> Iterator["Site"]:
        """The same site, with scratch files that last for one step towards `version`."""
        with self.workspace.inner() as workspace:
            if version:
                workspace = replace(workspace, journal=self.journal(version))
            if version and self.workers.are_remote:
                scratch = Journal(self.url, version.kind.scratch, version.id)
                scratch.create(self.connection, lasting=False)
                workspace = replace(workspace, scratch=scratch)
            yield replace(self, workspace=workspace)

    def announcing(self, progress: Progress) -> Progress:
        """Report also where the view mpvsm.builds reads it."""

        def report(step: str, done: float) -> None:
            self.lease.announce(step, done)
            progress(step, done)

        return report

    def take_turns(self, kind: VersionKind, names: Iterable[str], progress: Progress) -> None:
        """Wait for other builds of these names. Corpora come before models, so none deadlock."""
        for name in sorted(names):
            unfinished.check_name(name)
            self.lease.take_turn(kind, name, lambda: progress("Waiting for another build", 0))

    def begin(self, kind: VersionKind, name: str, recipe: str, **more: object) -> unfinished.Begun:
        """Start a version, or take up the one that an earlier build of this recipe left."""
        version = unfinished.begin(self.connection, self.lease, kind, name, recipe, **more)
        if version.is_resumed and not any(each.is_resumed for each in self.begun):
            logging.getLogger("mpvsm").warning("Resuming the unfinished build of %r.", name)
        self.begun.append(version)
        self.journal(version).create(self.connection)
        sweep(self.connection)
        return version

    def journal(self, version: unfinished.Begun) -> Journal:
        return Journal(self.url, version.kind.journal, version.id)

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """The transaction in which a build that still has its turn makes its work visible."""
        with catalog_change(self.connection):
            self.lease.confirm()
            yield

    def once(self, name: str, work: Callable[[psycopg.Connection[Any]], Any]) -> Any:
        """`Journal.once`, for this step's version."""
        journal = self.workspace.journal
        return journal.once(name, work) if journal else work(self.connection)

    def recorded(self) -> dict[str, Any]:
        """The results that this step's version has so far."""
        journal = self.workspace.journal
        return journal.results(self.connection) if journal else {}


@contextmanager
def open_site(url: str, workers: int | None, scheduler: str | None = None) -> Iterator[Site]:
    """Set up for a build. It leaves only what it publishes, or what would let it resume."""
    with (
        _explaining(),
        open_connection(url) as connection,
        _tidying(connection) as begun,
        open_lease(url) as lease,
        scratch_folder() as folder,
        open_workers(workers, scheduler, folder) as pool,
    ):
        yield Site(connection, lease, url, Workspace(folder), pool, begun)


@contextmanager
def _tidying(connection: psycopg.Connection[Any]) -> Iterator[list[unfinished.Begun]]:
    begun: list[unfinished.Begun] = []
    is_hopeless = False
    try:
        yield begun
    except (SourceError, BuildError) as error:
        is_hopeless = not isinstance(error, BuildStoppedError)
        raise
    finally:
        # If the server has gone, the build's own error says so, and the next build sweeps.
        with suppress(psycopg.Error):
            for kind, version_id, _ in begun:
                (unfinished.abandon if is_hopeless else unfinished.note_attempt)(
                    connection, kind, version_id
                )
            sweep(connection)


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except psycopg.errors.DiskFull as error:
        raise DatabaseError(
            f"The database's disk is full: {error.diag.message_primary}.",
            f"Free some space there. {RESUMING}",
        ) from error
    except psycopg.errors.ReadOnlySqlTransaction as error:
        raise DatabaseError(
            "This connection is read-only.", "Make changes on the primary server, or as a builder."
        ) from error
    except psycopg.errors.InsufficientPrivilege as error:
        raise DatabaseError(
            f"The database stopped the build: {error.diag.message_primary}",
            "Ask its owner for the builder role. `mpvsm db doctor` checks your rights.",
        ) from error
    except psycopg.OperationalError as error:
        raise DatabaseError(f"The database stopped the build: {error}", RESUMING) from error
    except psycopg.Error as error:
        raise DatabaseError(
            f"The database stopped the build: {error}",
            "Earlier models still answer. `mpvsm db doctor` checks the server and your rights.",
        ) from error
    except OSError as error:
        if error.errno not in (ENOSPC, EDQUOT, EFBIG):
            raise
        raise BuildStoppedError(
            f"There is no room for scratch files: {error.strerror}.",
            f"Free some space in {gettempdir()} or the workers' folders, or set TMPDIR.",
        ) from error
