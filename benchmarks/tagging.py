"""The command: python -m benchmarks.tagging DATA."""

import csv
import gzip
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import click

import mpvsm_db
from mpvsm_db.algorithms.tokens import TOKEN
from mpvsm_db.db.connection import open_connection

from .building import EXCERPT
from .comparison import private_server
from .environment import environment_section
from .markdown import section
from .minilm import minilm_rate

TIMES_MINILM = 500
SHARE_OF_BUILD = 0.05

_WORDS = ("interest", "stock", "plant", "strike")
_COLUMNS = ("--text", "body", "--id", "id", "--date", "published", "--keep", "topics")
_SAMPLE = 960
_SYNCS = 2

_CONTEXTS = """
    SELECT mpvsm.document_text(document), start_char, end_char FROM (
        SELECT document, start_char, end_char FROM mpvsm.sense_tags
        ORDER BY hashtext(document || ':' || start_char) LIMIT %s) sampled
"""


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    """Time tagging beside all-MiniLM-L6-v2, and a sync beside a build. Print Markdown.

    DATA is reuters21578.csv.gz, or a folder that holds it somewhere.
    """
    table = next(data.rglob("reuters21578.csv.gz"), None) if data.is_dir() else data
    if table is None:
        raise click.UsageError(f"Found no reuters21578.csv.gz under {data}.")
    with gzip.open(table, "rt", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    load_before = os.getloadavg()[0]
    with private_server() as (server, folder):
        del os.environ["NUMBA_CACHE_DIR"]  # compiling happens once after an install
        url, source = server.start(), folder / "news.csv"

        def grow(hundredths: int) -> None:
            size = len(rows) * hundredths // (100 + 2 * _SYNCS)
            with source.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([header, *rows[:size]])

        def run(*arguments: object) -> float:
            command = [sys.executable, "-m", "mpvsm_db", "--db", url, *map(str, arguments)]
            # Their messages go to standard error, which leaves the report alone.
            return _timed(lambda: subprocess.run(command, check=True, stdout=sys.stderr))

        with mpvsm_db.connect(url) as db:
            warm = db.build(EXCERPT, name="warm-up", gives_way=True)
            warm.tag(all=True)
            db.drop_model("warm-up")
            grow(100)
            build = run("build", source, "--name", "news", *_COLUMNS)
            model = db.model("news")

            def tag(*words: str) -> tuple[int, float]:
                seconds = run("tag", *words)
                return db.sql("SELECT count(*) FROM mpvsm.sense_tags")[0][0], seconds

            everything = tag("--all")
            [(window,)] = db.sql(
                "SELECT (settings::json ->> 'context_width')::int FROM mpvsm.models"
            )
            contexts = [_context(text, a, b, window) for text, a, b in db.sql(_CONTEXTS, [_SAMPLE])]
            model.untag(all=True)
            four = tag(*_WORDS)
            commands, calls = [], []
            for step in range(_SYNCS):
                grow(101 + 2 * step)
                commands.append(run("sync", "news"))
                grow(102 + 2 * step)
                calls.append(_timed(lambda: db.sync("news")))
        with open_connection(url) as connection:
            setting = environment_section(connection, [table], load_before)
    tagging = _tagging_section(everything, four, minilm_rate(contexts), window)
    click.echo("\n".join([setting, tagging, _sync_section(build, commands, calls)]), nl=False)


def _timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def _context(text: str, start: int, end: int, window: int) -> str:
    """The stretch of a document that a tag is made from."""
    before = [word.start() for word in TOKEN.finditer(text, 0, start)][-window:]
    after = [word.end() for word in TOKEN.finditer(text, end)][:window]
    return text[min(before, default=start) : max(after, default=end)]


def _tagging_section(
    everything: tuple[int, float], four: tuple[int, float], minilm: float, window: int
) -> str:
    rows = [
        [job, f"{count:,}", f"{seconds:.2f}", f"{count / seconds:,.0f}"]
        for job, (count, seconds) in {
            "`mpvsm tag --all`": everything,
            f"`mpvsm tag {' '.join(_WORDS)}`": four,
            "all-MiniLM-L6-v2, ONNX Runtime": (_SAMPLE, _SAMPLE / minilm),
        }.items()
    ]
    times = everything[0] / everything[1] / minilm
    return section(
        "Tagging",
        ["Job", "Occurrences", "Seconds", "A second"],
        rows,
        f"Tagging in bulk is {times:,.0f} times as fast as MiniLM. The target is {TIMES_MINILM}.",
        "Commands are timed whole, with their start-up and their writes. MiniLM only embeds a "
        f"sample of the same contexts, {window} words on each side, with its weights loaded.",
    )


def _sync_section(build: float, commands: list[float], calls: list[float]) -> str:
    jobs = {
        "`mpvsm build`": [build],
        "`mpvsm sync`, 1% new rows": commands,
        "`Database.sync`, 1% new rows": calls,
    }
    rows = [
        [job, ", ".join(f"{s:.2f}" for s in runs), ", ".join(f"{s / build:.1%}" for s in runs)]
        for job, runs in jobs.items()
    ]
    return section(
        "Syncing",
        ["Job", "Seconds, each run", "Of the build"],
        rows,
        f"Four words are tagged. The target is under {SHARE_OF_BUILD:.0%}. The second run of "
        "`Database.sync` or of the command may include a periodic measure of drift.",
    )


if __name__ == "__main__":
    main()
