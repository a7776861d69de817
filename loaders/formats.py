"""What the reader of a format provides."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from .records import Part
from .sources import Source


@dataclass(frozen=True, slots=True)
class Options:
    """What holds for all the sources of one load."""

    lines: bool
    total_bytes: int = 0
    """The sources' size as stored, or 0 where it isn't known."""

    def share(self, stored_bytes: int) -> float:
        return stored_bytes / self.total_bytes if self.total_bytes else 0.0


@dataclass(frozen=True, slots=True)
class Format:
    recognizes: Callable[[Source, bytes], bool]
    """Tell whether a source is in this format, given its first bytes, decompressed."""
    check: Callable[[Source, bytes, Options], None]
    """Raise SourceError for any fault that can be found quickly, before anything is loaded."""
    plan: Callable[[Iterable[Source], Options], Iterator[Part]]
    """Divide a run of sources in this format into parts; small ones may share a part."""
