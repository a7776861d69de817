"""How long a query takes from the shell, beside the least that any such program could."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory

from .queries import median_seconds
from .sql_system import SqlSystem

COMMAND_ROUNDS = 15

SENSES = "`mpvsm senses WORD`"
BARE_START = '`python -c "import psycopg"`'


def time_commands(system: SqlSystem, url: str = "") -> dict[str, float]:
    """Median seconds for each whole process. With no `url`, it finds the running local server."""
    [(word,)] = system.connection.execute(
        "SELECT word FROM mpvsm.words WHERE model = %s"
        " ORDER BY senses DESC, occurrences DESC, word LIMIT 1",
        [system.model.name],
    )
    commands = {
        SENSES: ["-m", "mpvsm_db", "senses", word, "--model", system.model.name],
        BARE_START: ["-c", "import psycopg"],
    }
    with TemporaryDirectory() as bytecode:
        # Both get compiled modules, as an install leaves them, from a first run that isn't timed.
        environment = os.environ | {
            "PYTHONPYCACHEPREFIX": bytecode,
            "PYTHONDONTWRITEBYTECODE": "",
            "MPVSM_DATABASE_URL": url,
        }
        run = partial(subprocess.run, env=environment, stdout=subprocess.DEVNULL, check=True)
        jobs: dict[str, Callable[[], object]] = {
            name: partial(run, [sys.executable, *arguments]) for name, arguments in commands.items()
        }
        median_seconds(jobs, 1)
        return median_seconds(jobs, COMMAND_ROUNDS)
