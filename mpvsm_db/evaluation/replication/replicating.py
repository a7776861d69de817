"""Running the experiments in turn."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

from ...client import Database
from ...errors import SourceError
from ...progress import Progress, ignore_progress, portion
from ..reading import Judgements
from .corpus_size import corpus_size
from .figure2 import figure2
from .figure4 import figure4
from .findings import Finding
from .run import Run
from .scratch_models import scratch_models
from .sets import Sets, read_sets
from .settings import ReplicationSettings
from .table1 import table1
from .table3 import table3
from .usim import usim

Report: TypeAlias = Callable[[str, Finding, float], None]
"""Called with each part's name, its finding and its seconds, once its files are written."""

_EXPERIMENTS = {
    "table1": table1,
    "figure2": figure2,
    "figure4": figure4,
    "table3": table3,
    "usim": usim,
    "size": corpus_size,
}

_log = logging.getLogger("mpvsm")


def replicate(
    db: Database,
    corpus: str,
    judgements: Sequence[Judgements],
    out: str | os.PathLike[str],
    settings: ReplicationSettings | None = None,
    *,
    progress: Progress = ignore_progress,
    report: Report | None = None,
) -> dict[str, Finding]:
    """Rerun Reisinger and Mooney's experiments on a loaded corpus, and write each to `out`."""
    settings = settings or ReplicationSettings()
    sets = read_sets(judgements, **settings.reading)
    for remark in sets.remarks:
        _log.warning(remark)
    parts = _possible_parts(settings.only, sets)
    folder = Path(out)
    folder.mkdir(parents=True, exist_ok=True)

    findings = {}
    with scratch_models(db, corpus, settings.training) as models:
        run = Run(db, corpus, sets, settings, models)
        for place, part in enumerate(parts):
            started = time.monotonic()
            own = portion(progress, place / len(parts), (place + 1) / len(parts))
            findings[part] = _EXPERIMENTS[part](run, own)
            findings[part].write(folder, part)
            if report:
                report(part, findings[part], time.monotonic() - started)
    return findings


def _possible_parts(only: Sequence[str], sets: Sets) -> list[str]:
    """A part that can't be run is an error if it was asked for by name."""
    parts = []
    for part in _EXPERIMENTS:
        if only and part not in only:
            continue
        if (lack := sets.lack(part)) is None:
            parts.append(part)
        elif only:
            raise SourceError(f"{part} needs {lack}.", "Add that to the judgements.")
        else:
            _log.warning("Leaving out %s, which needs %s.", part, lack)
    return parts
