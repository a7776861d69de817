"""What only a real process shows: signals, pipes, terminals and psql."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

import pytest
from psycopg.conninfo import make_conninfo

import mpvsm_db
from mpvsm_db.db.connection import open_connection

MPVSM = [sys.executable, "-m", "mpvsm_db"]
MANY_ROWS = [*MPVSM, "sql", "SELECT generate_series(1, 50000)"]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full or /proc")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_build_cleanly(database_url, small_texts, tmp_path, number):
    source, scratch = tmp_path / "notes.txt", tmp_path / "scratch"
    source.write_text("\n".join(small_texts))
    scratch.mkdir()
    with subprocess.Popen(
        [*MPVSM, "build", source, "--name", "cut", "--workers", "1", "--db", database_url],
        stderr=PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(scratch)},
        # A shell's background job would hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert "Loading text" in process.stderr.readline()
        process.stderr.readline()
        process.send_signal(number)
        said = process.stderr.read()
    assert process.returncode == 128 + number
    assert f"Interrupted by {number.name}" in said
    assert "Traceback" not in said
    assert list(scratch.iterdir()) == []
    with mpvsm_db.connect(database_url) as db:
        assert db.corpora() == db.models() == []


@pytest.mark.usefixtures("on_demo")
@pytest.mark.parametrize("options", [[], ["--csv"]])
def test_a_closed_pipe_is_quiet(options):
    with subprocess.Popen([*MANY_ROWS, *options], stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1


@linux_only
@pytest.mark.usefixtures("on_demo")
def test_a_full_disk_is_explained():
    with open("/dev/full", "w") as full:
        result = subprocess.run(MANY_ROWS, stdout=full, stderr=PIPE, text=True)
    assert result.returncode == 1
    cause, remedy = result.stderr.splitlines()
    assert cause == "Error: No space left on device."
    assert remedy.startswith("Free some space")


def test_a_terminal_gets_a_bar_and_stdout_only_the_result(database_url):
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*MPVSM, "load", "-", "--corpus", "c", "--workers", "1", "--db", database_url],
        stdin=PIPE,
        stdout=PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "100"},
    ) as process:
        os.close(terminal)
        process.stdin.write(b"a few words")
        process.stdin.close()
        drawn = b""
        with suppress(OSError), open(screen, "rb", buffering=0) as output:
            while chunk := output.read(4096):
                drawn += chunk
        assert process.stdout.read() == b"Loaded corpus 'c': 1 document, 3 words.\n"
    assert "━" in drawn.decode()


@linux_only
def test_psql_gets_the_password_but_not_as_an_argument(demo_url):
    with open_connection(demo_url) as connection:
        password = connection.info.password or "unused"
    url = make_conninfo(demo_url, password=password, passfile=os.devnull + ".absent")
    with subprocess.Popen(
        [*MPVSM, "sql", "--model", "demo", "--db", url], stdin=PIPE, stdout=PIPE, text=True
    ) as process:
        process.stdin.write("SHOW mpvsm.model \\g (format=unaligned tuples_only)\n")
        process.stdin.flush()
        assert process.stdout.readline() == "demo\n"
        arguments = Path(f"/proc/{process.pid}/cmdline").read_text()
    assert "psql" in arguments
    assert password not in arguments
