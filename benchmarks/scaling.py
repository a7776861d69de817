"""How a build grows with its corpus and its workers: python -m benchmarks.scaling DATA."""

import math
import os
import resource
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
import psycopg
from psycopg import sql

from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.db.partitions import CORPUS, MODEL, STORE
from mpvsm_db.errors import MpvsmError

from . import building
from .copies import make_copies
from .disk import PeakDisk
from .environment import environment_section
from .markdown import section
from .targets import Target

_MOST_TIME_A_COPY, _MOST_GIGABYTES, _LEAST_SPEED_UP = 1.1, 8, 1.7

_SIZES = """
    SELECT sum(pg_table_size(relid))::bigint, sum(pg_total_relation_size(relid))::bigint
    FROM unnest(%s::regclass[]) parent, pg_partition_tree(parent) WHERE isleaf
"""
_COUNTS = """
    SELECT (settings ->> 'repeated_words')::bigint, min_count, senses, prototypes,
           (SELECT count(*) FROM (SELECT DISTINCT word FROM mpvsm_store.occurrences) words)
    FROM mpvsm_store.model_versions
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One build into an empty database."""

    build: building.Build
    cpu_seconds: float
    """Of the command and its workers, without the server."""
    sizes: dict[str, int]
    set_aside: int
    distinct_words: int
    counts: dict[str, int]
    setting: str


def measure(dumps: Sequence[Path], workers: int, server: LocalServer, folder: Path) -> Run:
    """Build on a server that is started for this, and leave it stopped and empty."""
    scratch, data, load = folder / "scratch", server.files.data, os.getloadavg()[0]
    scratch.mkdir(exist_ok=True)
    with open_connection(server.start()) as connection:
        connection.execute("CREATE DATABASE scaling")
    watched = {
        "Peak scratch files": scratch,
        "Peak database, with its temporary files": data / "base",
        "Peak write-ahead log": data / "pg_wal",
    }
    cpu_before = _cpu_of_children()
    with patch.dict(os.environ, TMPDIR=str(scratch)), PeakDisk(watched) as disk:
        build = building.build_with_mpvsm(dumps, server, folder, workers, "scaling")
    cpu_seconds = _cpu_of_children() - cpu_before
    with open_connection(building.url_of(server, "scaling")) as connection:
        [(set_aside, min_count, senses, prototypes, distinct)] = connection.execute(_COUNTS)
        run = Run(
            build=build,
            cpu_seconds=cpu_seconds,
            sizes=dict(_stored_sizes(connection)) | disk.peak_bytes,
            set_aside=set_aside,
            distinct_words=distinct,
            counts={"Minimum count": min_count, "Senses": senses, "Prototypes": prototypes},
            setting=environment_section(connection, dumps, load),
        )
    with open_connection(server.start()) as connection:
        connection.execute("DROP DATABASE scaling WITH (FORCE)")
    server.stop()
    return run


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _stored_sizes(connection: psycopg.Connection[Any]) -> Iterator[tuple[str, int]]:
    for name, kind in (("Corpus", CORPUS), ("Model", MODEL)):
        tables = [sql.Identifier(STORE, table).as_string(connection) for table in kind.tables]
        [(bare, indexed)] = connection.execute(_SIZES, [tables])
        yield f"{name} without indexes", bare
        yield f"{name} with indexes", indexed


def run_section(title: str, run: Run) -> str:
    """What a build cost, in all and for each million words."""
    build, millions = run.build, run.build.tokens / 1e6
    seconds = build.steps | {
        "Start and exit": build.seconds - sum(build.steps.values()),
        "Whole build": build.seconds,
        "CPU time of the command and its workers": run.cpu_seconds,
    }
    sizes = {"Peak memory": build.memory.peak_bytes} | run.sizes
    counts = {
        "Words": build.tokens,
        "Words set aside as repeated": run.set_aside,
        "Distinct words": run.distinct_words,
        "Vocabulary": build.words,
    } | run.counts
    return section(
        title,
        ["Measure", "In all", "For each million words"],
        [
            *([name, f"{n:,.1f} s", f"{n / millions:.3f} s"] for name, n in seconds.items()),
            *(
                [name, f"{n / 1e6:,.0f} MB", f"{n / 1e6 / millions:.2f} MB"]
                for name, n in sizes.items()
            ),
            *([name, f"{n:,}", ""] for name, n in counts.items()),
        ],
        f"Memory is the {'RSS' if build.memory.used_rss else 'PSS'} of the command, its workers "
        "and the server, with the scratch files that they map. "
        f"It peaked in this step: {build.fullest_step}.",
    )


def targets_section(small: Run, alone: Run, large: Run, copies: int) -> str:
    """The targets, and the evidence that the copies behave like more text."""
    growth = large.build.seconds / small.build.seconds
    speed_up = alone.build.seconds / small.build.seconds
    targets = [
        Target(f"Time of {copies} copies over one", growth, "<=", _MOST_TIME_A_COPY * copies),
        Target("Peak memory, GB", large.build.memory.peak_bytes / 1e9, "<", _MOST_GIGABYTES),
        Target("Speed of two workers over one", speed_up, ">=", _LEAST_SPEED_UP),
    ]
    words = large.build.tokens / small.build.tokens
    distinct = large.distinct_words / small.distinct_words
    return section(
        "Targets",
        ["Measure", "Measured", "Target", "Met"],
        [
            [t.name, f"{t.measured:.2f}", f"{t.relation} {t.bound:g}", "yes" if t.met else "no"]
            for t in targets
        ],
        f"{words:.1f} times the words have {distinct:.1f} times the distinct words, an exponent of "
        f"{math.log(distinct, words):.2f} in Heaps' law. Set aside as repeated: "
        f"{small.set_aside / small.build.tokens:.1%} of one copy, and "
        f"{large.set_aside / large.build.tokens:.1%} of {copies}.",
    )


def _report(dumps: Sequence[Path], copies: int, kept: Path | None) -> Iterator[str]:
    from .comparison import private_server

    with private_server() as (server, folder):
        click.echo("Making the copies and warming numba's cache...", err=True)
        made = make_copies(dumps, copies, kept or folder / "copies")
        building.warm_up(server, folder)
        small = measure(made[0], 2, server, folder)
        yield small.setting
        yield run_section("One copy, two workers", small)
        alone = measure(made[0], 1, server, folder)
        yield run_section("One copy, one worker", alone)
        large = measure([dump for copy in made for dump in copy], 2, server, folder)
        yield run_section(f"{copies} copies, two workers", large)
        yield targets_section(small, alone, large, copies)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--copies", default=10, show_default=True, type=click.IntRange(2, 999))
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the copies here, and use those that are here already.",
)
def main(data: Path, copies: int, folder: Path | None) -> None:
    """Build from one varied copy of the dumps and from many, and print the costs as Markdown.

    DATA holds enwiki-sample/, a folder of MediaWiki dumps that end in .xml.bz2.
    """
    dumps = sorted(data.glob("enwiki-sample/*.xml.bz2"))
    if not dumps:
        raise click.UsageError(f"Found no .xml.bz2 dump in {data / 'enwiki-sample'}.")
    try:
        for finished in _report(dumps, copies, folder):
            click.echo(finished)
    except (MpvsmError, psycopg.Error, OSError) as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
