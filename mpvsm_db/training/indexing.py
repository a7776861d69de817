"""Indexing a version's tables once they are full, side by side."""

from functools import partial

from ..db.journal import Journal
from ..db.partitions import VersionKind, attach_partition
from ..progress import Progress
from .site import Site


def index_version(site: Site, kind: VersionKind, version_id: int, progress: Progress) -> None:
    """Attach every table of a version. Queries don't see it until it is published."""
    journal = Journal(site.url, kind.journal, version_id)
    site.workers.run(partial(_attach, journal), kind.tables, "Indexing", progress)


def _attach(journal: Journal, table: str) -> None:
    attach = partial(attach_partition, table=table, version_id=journal.version_id)
    journal.once(f"index {table}", attach)
