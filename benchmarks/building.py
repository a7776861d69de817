"""Running each side's build as a fresh process, under a clock and a memory sampler."""

import json
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import mpvsm_db
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.errors import BuildError

from . import gensim_build
from .environment import usable_cores
from .memory import PeakMemory

MODEL = "benchmark"
EXCERPT = Path(mpvsm_db.__file__).parent / "demo" / "wikipedia-excerpt.xml.bz2"


@dataclass(frozen=True, slots=True, kw_only=True)
class Build:
    """What one side's build cost and made."""

    seconds: float
    steps: dict[str, float]
    memory: PeakMemory
    stored_bytes: int
    tokens: int
    words: int
    starts: Sequence[tuple[float, str]] = ()
    """When each step began, by the wall clock."""

    @property
    def fullest_step(self) -> str:
        """The one in which memory peaked."""
        begun = [step for start, step in self.starts if start <= self.memory.peaked_at]
        return begun[-1] if begun else "Starting"


@dataclass(frozen=True, slots=True)
class WarmUp:
    """Seconds to build the demo's excerpt with numba's cache empty, and then full."""

    cold: float
    warm: float


def build_with_gensim(dumps: Sequence[Path], folder: Path) -> Build:
    """Leave gensim's text and vectors in `folder`."""
    folder.mkdir()
    return _run_gensim(dumps, folder, gensim_build.VECTORS)


def build_skip_gram(default: Build, folder: Path) -> Build:
    """Train on the text of gensim's default build, and count its time for parsing."""
    trained = _run_gensim([], folder, gensim_build.SKIP_GRAM_VECTORS)
    steps = default.steps | trained.steps
    return replace(trained, seconds=trained.seconds + steps["WikiCorpus"], steps=steps)


def _run_gensim(dumps: Sequence[Path], folder: Path, vectors: str) -> Build:
    seconds, memory = _run("benchmarks.gensim_build", [folder, usable_cores(), *dumps])
    return Build(
        seconds=seconds,
        memory=memory,
        stored_bytes=sum(file.stat().st_size for file in folder.glob(f"{vectors}*")),
        **json.loads((folder / gensim_build.REPORT).read_text()),
    )


def warm_up(server: LocalServer, folder: Path) -> WarmUp:
    """Fill numba's cache, leaving the server stopped and empty."""
    seconds = []
    with open_connection(server.start()) as connection:
        for _ in range(2):
            connection.execute("CREATE DATABASE warm_up")
            url = url_of(server, "warm_up")
            seconds.append(
                _run("benchmarks.mpvsm_build", _arguments([EXCERPT], url, folder / "warm-up"))[0]
            )
            connection.execute("DROP DATABASE warm_up WITH (FORCE)")
    server.stop()
    return WarmUp(*seconds)


def url_of(server: LocalServer, database: str) -> str:
    """The URL of one of the server's databases."""
    return server.start().replace("/postgres?", f"/{database}?", 1)


def build_with_mpvsm(
    dumps: Sequence[Path],
    server: LocalServer,
    folder: Path,
    workers: int | None = None,
    database: str = "postgres",
) -> Build:
    """Publish MODEL in an empty database."""
    url, report = url_of(server, database), folder / "steps.json"
    arguments = _arguments(dumps, url, report, workers)
    seconds, memory = _run("benchmarks.mpvsm_build", arguments, beside=[_postmaster(server)])
    with open_connection(url) as connection:
        [(size, tokens, words)] = connection.execute(
            """SELECT pg_database_size(current_database()), c.occurrences, m.words
               FROM mpvsm.models m JOIN mpvsm.corpora c USING (corpus)"""
        )
    return Build(
        seconds=seconds,
        memory=memory,
        stored_bytes=size,
        tokens=tokens,
        words=words,
        **json.loads(report.read_text()),
    )


def measure_command(arguments: Sequence[object], server: LocalServer) -> tuple[float, PeakMemory]:
    """The seconds and memory of an mpvsm command on the server."""
    command = [*arguments, "--db", server.start(), "--workers", usable_cores()]
    return _run("mpvsm_db", command, beside=[_postmaster(server)])


def _postmaster(server: LocalServer) -> int:
    return int(server.files.pid_file.read_text().partition("\n")[0])


def _arguments(
    dumps: Sequence[Path], url: str, report: Path, workers: int | None = None
) -> list[object]:
    options = ["--name", MODEL, "--db", url, "--workers", workers or usable_cores()]
    return [report, "build", *dumps, *options]


def _run(
    module: str, arguments: Sequence[object], beside: Sequence[int] = ()
) -> tuple[float, PeakMemory]:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    started = time.perf_counter()
    with (
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=sys.stderr) as process,
        PeakMemory([process.pid, *beside]) as memory,
    ):
        try:
            process.wait()
            seconds = time.perf_counter() - started
        except KeyboardInterrupt:
            # Let it clear up before its server and its folder go.
            process.send_signal(signal.SIGINT)
            process.wait()
            raise
    if process.returncode:
        raise BuildError(f"{module} failed with status {process.returncode}.", "See above.")
    return seconds, memory
