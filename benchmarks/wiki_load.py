"""The command: python -m benchmarks.wiki_load DATA."""

import bz2
import operator
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import click
import psycopg

from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.db.partitions import CORPUS
from mpvsm_db.errors import MpvsmError

from .building import EXCERPT
from .environment import environment_section, usable_cores
from .markdown import section

TARGET = 3

_BYTES = """
    SELECT (SELECT coalesce(sum(octet_length(text)), 0) FROM mpvsm_store.passages p
            WHERE p.corpus_id = c.corpus_id),
           (SELECT sum(pg_table_size(format('mpvsm_store.%%s_%%s', stem, corpus_id)))::bigint
            FROM unnest(%s::text[]) stem)
    FROM mpvsm_store.corpus_versions c WHERE name = %s AND is_current
"""
_MPVSM = ("-m", "mpvsm_db")
_WIKIPEDIA2VEC = ("-c", "from wikipedia2vec.cli import cli; cli()")


class Figures(NamedTuple):
    """Three wall-clock times in seconds, then two sizes in bytes."""

    bz2: float
    wikipedia2vec: float
    mpvsm: float
    text: int
    tables: int


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    """Time `mpvsm load` beside `wikipedia2vec build-dump-db`, and print Markdown.

    DATA is a .bz2 dump, a folder of them, or a folder that holds enwiki-sample/.
    """
    if (data / "enwiki-sample").is_dir():
        data /= "enwiki-sample"
    dumps = sorted(data.glob("*.bz2")) if data.is_dir() else [data]
    if not dumps or dumps[0].suffix != ".bz2":
        raise click.UsageError(f"Found no .bz2 dump at {data}, and wikipedia2vec needs one.")
    if not (find_spec("wikipedia2vec") and find_spec("gensim")):
        raise click.ClickException("Install requirements/benchmark.txt, as `make benchmark` does.")
    try:
        click.echo("\n".join(_compare(dumps)), nl=False)
    except (MpvsmError, psycopg.Error, subprocess.CalledProcessError) as error:
        raise click.ClickException(str(error)) from error


def _compare(dumps: Sequence[Path]) -> list[str]:
    from .comparison import private_server

    load_before = os.getloadavg()[0]
    with private_server() as (server, folder), open_connection(server.start()) as connection:
        first_load = _load([EXCERPT], "warm-up", server)
        # Every load comes last, so that the server's work after one can't slow the others.
        others = {dump: (_decompress(dump), _build_dump_db(dump, folder)) for dump in dumps}

        def measure(corpus: str, files: Sequence[Path]) -> Figures:
            bz2_alone, peer = map(sum, zip(*(others[file] for file in files), strict=True))
            seconds = _load(files, corpus, server)
            [(text, tables)] = connection.execute(_BYTES, [list(CORPUS.tables), corpus])
            return Figures(bz2_alone, peer, seconds, text, tables)

        figures = {dump.name: measure(f"dump {n}", [dump]) for n, dump in enumerate(dumps)}
        if len(dumps) > 1:
            figures["All, in one command"] = measure("all", dumps)
        [(articles, links, categories)] = connection.execute(
            "SELECT "
            + ", ".join(
                f"(SELECT count(*) FROM mpvsm.{view} WHERE corpus LIKE 'dump %')"
                for view in ("documents", "wiki_links", "wiki_categories")
            )
        )
        setting = environment_section(connection, dumps, load_before)
    stored = f"{articles:,} articles, {links:,} links and {categories:,} category links"
    return [setting, loading_section(figures, stored, first_load, version("wikipedia2vec"))]


def loading_section(
    figures: Mapping[str, Figures], stored: str, first_load: float, peer_version: str
) -> str:
    """Each load's figures, and its three ratios against their targets."""
    return section(
        "Loading",
        [
            *("Input", "mpvsm", f"wikipedia2vec {peer_version}", f"Speed-up (at least {TARGET}x)"),
            *("bz2 alone", f"mpvsm / bz2 (at most {TARGET}x)"),
            *("Text", "Tables", f"Tables / text (at most {TARGET}x)"),
        ],
        [[name, *_cells(each)] for name, each in figures.items()],
        f"mpvsm stored and indexed {stored}, with the place of every word. Text is the cleaned "
        "text in UTF-8, and tables are all of the corpus's, without indexes (`pg_table_size`).",
        "Times are wall-clock. bz2 is Python's module, on one core; mpvsm uses a faster decoder. "
        "Each tool runs as a fresh process with a worker for each core, and mpvsm shares the cores "
        "with PostgreSQL. wikipedia2vec takes one file a run, so its time for several is their "
        "sum. A first load of the demo's excerpt, which creates the tables and compiles, took "
        f"{first_load:.1f} s and isn't counted.",
    )


def _cells(figures: Figures) -> list[str]:
    def judged(ratio: float, is_met: Callable[[float, float], bool]) -> str:
        return f"{ratio:.2f}x, {'met' if is_met(ratio, TARGET) else 'missed'}"

    return [
        f"{figures.mpvsm:.1f} s",
        f"{figures.wikipedia2vec:.1f} s",
        judged(figures.wikipedia2vec / figures.mpvsm, operator.ge),
        f"{figures.bz2:.1f} s",
        judged(figures.mpvsm / figures.bz2, operator.le),
        f"{figures.text / 1e6:.1f} MB",
        f"{figures.tables / 1e6:.1f} MB",
        judged(figures.tables / figures.text, operator.le) if figures.text else "",
    ]


def _decompress(dump: Path) -> float:
    started = time.perf_counter()
    with bz2.open(dump) as stream:
        while stream.read(1 << 20):
            pass
    return time.perf_counter() - started


def _build_dump_db(dump: Path, folder: Path) -> float:
    output = folder / f"{dump.name}.db"
    return _time(*_WIKIPEDIA2VEC, "build-dump-db", dump, output, "--pool-size", usable_cores())


def _load(dumps: Sequence[Path], corpus: str, server: LocalServer) -> float:
    options = ["--corpus", corpus, "--db", server.start(), "--workers", usable_cores()]
    return _time(*_MPVSM, "load", *dumps, *options)


def _time(*arguments: object) -> float:
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
