"""What the figures were measured on."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import loky
import psutil
import psycopg

from .markdown import section

_PACKAGES = ("mpvsm", "gensim", "numpy", "scipy", "numba", "psycopg", "scikit-learn")


def usable_cores() -> int:
    """The cores that this process may use, within any container's limit."""
    return int(loky.cpu_count())


def environment_section(
    connection: psycopg.Connection[Any], dumps: Sequence[Path], load_before: float
) -> str:
    """The hardware, the versions and the corpus."""
    [(postgres, pgvector)] = connection.execute(
        "SELECT current_setting('server_version'), extversion FROM pg_extension"
        " WHERE extname = 'vector'"
    )
    megabytes = sum(dump.stat().st_size for dump in dumps) / 1e6
    folder = Path(os.path.commonpath([dump.resolve() for dump in dumps]))
    rows = {
        "Corpus": f"{folder.name}: {megabytes:.1f} MB compressed, files: {len(dumps)}",
        "Processor": f"{_processor()}, cores: {usable_cores()}",
        "Memory": f"{psutil.virtual_memory().total / 1e9:.0f} GB",
        "Load average before the run": f"{load_before:.2f}",
        "System": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        "Database": f"PostgreSQL {postgres}, pgvector {pgvector}",
        "Packages": ", ".join(f"{name} {version(name)}" for name in _PACKAGES),
    }
    return section("Setting", ["Part", "Used"], rows.items())


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.+)", info.read_text())
    return named[1] if named else platform.processor() or platform.machine()
