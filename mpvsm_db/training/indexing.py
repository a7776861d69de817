"""Indexing a version's tables once they are full, side by side."""

from functools import partial

from ..db.connection import open_connection
from ..db.partitions import VersionKind, attach_partition
from ..progress import Progress
from .site import Site


def index_version(site: Site, kind: VersionKind, version_id: int, progress: Progress) -> None:
    """Attach every table of a version. Queries don't see it until it is published."""
    site.workers.run(partial(_attach, site.url, version_id), kind.tables, "Indexing", progress)


def _attach(url: str, version_id: int, table: str) -> None:
    with open_connection(url) as connection:
        attach_partition(connection, table, version_id)
