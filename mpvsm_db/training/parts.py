"""Sending a load's parts to the workers, except those that an earlier attempt stored."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from mpvsm_db.loaders import Part, Plan

from ..db.journal import Connection, Journal
from ..errors import SourceError
from ..progress import Progress
from .loading import load_part, unload_parts
from .recipes import digest
from .site import Site
from .wiki_staging import Staging

WIKI_JOINED, WIKI_FINISHED = "wiki joined", "wiki finished"
_STEP = "Loading text"


class _Task(NamedTuple):
    number: int
    part: Part
    digest: str | None
    """None if the corpus's recipe vouches for the part."""


def load_parts(
    site: Site,
    journal: Journal,
    parts: Iterable[Part],
    staging: Staging,
    min_words: int,
    progress: Progress,
) -> Counter[str]:
    """Make the corpus's tables hold exactly these parts, and return a tally of what they held."""
    are_vouched_for = isinstance(parts, Plan) and parts.stamp is not None
    recorded = journal.results(site.connection)
    is_finished = WIKI_JOINED in recorded or WIKI_FINISHED in recorded
    stored = {int(name[5:]): result for name, result in recorded.items() if name[:5] == "part "}
    tally: Counter[str] = Counter()
    done = 0.0

    def count(result: dict[str, Any]) -> None:
        nonlocal done
        tally.update(result["tally"])
        done += result["share"]
        progress(_STEP, min(done, 1))

    def forget_from(first: int) -> None:
        if is_finished or staging.files:
            raise _changed()
        # The parts that are unchanged have been taken off `stored`.
        with site.connection.transaction():
            unload_parts(site.connection, journal.version_id, first)
            journal.forget(site.connection, [f"part {number}" for number in stored])
        stored.clear()

    def still_to_do() -> Iterator[_Task]:
        total = 0
        for number, part in enumerate(staging.watch(parts)):
            task, total = _Task(number, part, None if are_vouched_for else digest(part)), number + 1
            if number in stored and stored[number]["digest"] == task.digest:
                count(stored.pop(number))
                continue
            if number in stored or is_finished:
                forget_from(number)
            yield task
        if stored:
            forget_from(total)

    progress(_STEP, 0)
    for result in site.workers.map(partial(_load, journal, min_words), still_to_do()):
        count(result)
    return tally


def _load(journal: Journal, min_words: int, task: _Task) -> Any:
    def work(connection: Connection) -> dict[str, Any]:
        tally = load_part(connection, journal.version_id, min_words, task.number, task.part)
        return {"digest": task.digest, "share": task.part.share, "tally": tally}

    result = journal.once(f"part {task.number}", work)
    # A worker of the stopped attempt may have outlived it.
    if result["digest"] != task.digest:
        raise _changed()
    return result


def _changed() -> SourceError:
    return SourceError(
        "The source has changed since the load that was stopped, whose work is now discarded.",
        "Run the command again.",
    )
