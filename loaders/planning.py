"""Checking sources and dividing them into parts for workers."""

import os
from collections.abc import Iterator, Sequence

from .discovery import discover
from .formats import Options
from .records import Part
from .wikipedia.dump import MEDIAWIKI_DUMP


def plan_parts(sources: Sequence[str | os.PathLike[str]], *, lines: bool = False) -> Iterator[Part]:
    """Check all the sources now, and return their parts lazily, in a stable order."""
    found = [source for source, _ in discover([os.fspath(source) for source in sources])]
    dumps = [source for source in found if MEDIAWIKI_DUMP.recognizes(source, source.head())]
    options = Options(lines, sum(source.size for source in dumps))
    for source in dumps:
        MEDIAWIKI_DUMP.check(source, source.head(), options)
    return MEDIAWIKI_DUMP.plan(dumps, options)
