"""Loading a corpus again, without losing the columns that dashboards read."""

import logging
import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mpvsm_db.loaders import LoadOptions, lasting_name

from .session import Session

logger = logging.getLogger("mpvsm")

_RECORDED = """
    SELECT source FROM mpvsm_store.corpus_versions
    WHERE name = %s AND is_current AND source IS NOT NULL
"""
# What it takes to find the columns and read them.
_TABLE_OPTIONS = ("text", "id", "date", "keep", "date_order", "sheet", "encoding")


def with_earlier_columns(
    session: Session, corpus: str, sources: Sequence[Any], options: LoadOptions
) -> LoadOptions:
    """The same sources keep their columns if none is named. Otherwise, say which are dropped."""
    found = session.fetch(_RECORDED, [corpus])
    if not found or not (earlier := LoadOptions(**found[0][0]["options"])).columns:
        return options
    if not options.columns and found[0][0]["sources"] == [
        isinstance(source, str | os.PathLike) and lasting_name(source, session.url)
        for source in sources
    ]:
        named = _flags(earlier, "text", "id", "date", "keep")
        logger.warning("Reading the same columns as before: %s", " ".join(named))
        kept = {name: getattr(options, name) or getattr(earlier, name) for name in _TABLE_OPTIONS}
        return replace(options, **kept)
    now = {flag.casefold() for flag in _flags(options, "id", "date", "keep")}
    if lost := [
        flag for flag in _flags(earlier, "id", "date", "keep") if flag.casefold() not in now
    ]:
        logger.warning(
            "Corpus %r was loaded with %s, which this load leaves out. Its views will differ.",
            corpus,
            " ".join(lost),
        )
    return options


def _flags(options: LoadOptions, *names: str) -> list[str]:
    values = ((name, getattr(options, name) or ()) for name in names)
    return [
        f"--{name} {shlex.quote(column)}"
        for name, value in values
        for column in ([value] if isinstance(value, str) else value)
    ]
