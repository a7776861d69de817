"""Whatever stops a build, the old model answers, and running it again gives the same new one."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

import mpvsm_db
from mpvsm_db.db.connection import open_connection, parse_url
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.errors import BuildStoppedError, DatabaseError
from mpvsm_db.training import model
from tests.building import in_process
from tests.production.job import ANSWERS, STAGES, at, eventually, stored

# It imports once, forks a command for each line of its input, and prints how that ended.
COMMANDS = """
import os, pickle, signal, sys
from mpvsm_db.training import model
from tests.production.job import at

for line in sys.stdin:
    url, job, stage, model._BLOCK_COST = pickle.loads(bytes.fromhex(line))
    if not os.fork():
        os.setsid()
        job.run(url, workers=1, progress=at(stage, lambda: os.killpg(0, signal.SIGKILL)))
        sys.exit()
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def answers(url):
    with open_connection(url) as connection:
        return connection.execute(ANSWERS).fetchone()


def finish(job, url, scratch):
    """Run it to the end, and return the steps that were left and what it stored."""
    steps = set()
    with in_process():
        job.run(url, progress=lambda step, _: steps.add(step))
    assert not list(scratch.iterdir())
    with open_connection(url) as connection:
        return steps, stored(connection)


def test_killing_the_command_with_its_workers(database_url, job, undisturbed, scratch):
    before = answers(job.prepare(database_url))
    how = {"cwd": Path(__file__).parents[2], "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", COMMANDS], text=True, **how) as commands:
        for stage in STAGES:
            request = pickle.dumps((database_url, job, stage, model._BLOCK_COST))
            print(request.hex(), file=commands.stdin, flush=True)
            assert int(commands.stdout.readline()) == -signal.SIGKILL, stage
            assert answers(database_url) == before
            assert len(list(scratch.iterdir())) == 1
    steps, result = finish(job, database_url, scratch)
    assert result == undisturbed
    assert steps - {"Waiting for another build"} == {"Loading text", "Indexing", "Tagging"}


def test_killing_a_worker(database_url, job, undisturbed, scratch, monkeypatch):
    def kill_workers():
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                if "LokyProcess" in " ".join(child.cmdline()):
                    child.kill()

    before = answers(job.prepare(database_url))
    # A job this small is tagged by the command itself.
    for stage in STAGES[:-1]:
        with pytest.raises(BuildStoppedError, match=r"(?s)worker process died.*resume"):
            job.run(database_url, workers=1, progress=at((stage[0], stage[1] - 1), kill_workers))
        assert answers(database_url) == before
    assert finish(job, database_url, scratch)[1] == undisturbed


def test_killing_the_server(tmp_path, job, undisturbed, scratch, request):
    server = LocalServer(tmp_path / "home")
    request.addfinalizer(server.remove)

    def kill_server():
        pid = int((server.files.data / "postmaster.pid").read_text().split()[0])
        processes = [psutil.Process(pid), *psutil.Process(pid).children()]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        assert eventually(lambda: not server.url())

    url = job.prepare(server.start())
    with open_connection(url) as connection:
        # Only processes die here, so recovery needn't flush every file.
        connection.execute("ALTER SYSTEM SET fsync = off")
    before = answers(url)
    for stage in STAGES:
        with pytest.raises(DatabaseError), in_process():
            job.run(url, progress=at(stage, kill_server))
        assert answers(server.start()) == before
    assert finish(job, url, scratch)[1] == undisturbed


@contextmanager
def small_disk(folder):
    """Mount 64 MB at a folder, and give functions that fill it and free it."""
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "small", folder])
    if mount.returncode:
        pytest.skip("only root can mount a small file system")
    ballast = Path(folder, "ballast")

    def fill():
        with suppress(OSError):
            ballast.write_bytes(bytes(64 << 20))

    try:
        yield fill, ballast.unlink
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_filling_the_scratch_disk(database_url, job, undisturbed, scratch):
    before = answers(job.prepare(database_url))
    with small_disk(scratch) as (fill, free):
        # Later stages write nothing there.
        for stage in STAGES[:5]:
            with pytest.raises(BuildStoppedError, match=r"(?s)no room.*TMPDIR"), in_process():
                job.run(database_url, progress=at(stage, fill))
            free()
            assert answers(database_url) == before
        assert finish(job, database_url, scratch)[1] == undisturbed


@pytest.fixture
def cramped(server_url, create_database):
    """A database on a small disk."""
    if os.environ.get("MPVSM_TEST_DATABASE_URL"):
        pytest.skip("the server must be on this machine")
    with (
        tempfile.TemporaryDirectory() as folder,
        small_disk(folder) as (fill, free),
        open_connection(server_url) as admin,
    ):
        (space := Path(folder, "space")).mkdir()
        os.chown(space, LocalServer().files.data.stat().st_uid, -1)
        admin.execute(f"CREATE TABLESPACE small LOCATION '{space}'")
        url = create_database("TABLESPACE small")
        yield url, fill, free
        admin.execute(f"DROP DATABASE {parse_url(url)['dbname']} WITH (FORCE)")
        admin.execute("DROP TABLESPACE small")


def test_filling_the_databases_disk(cramped, job, undisturbed, scratch):
    url, fill, free = cramped
    before = answers(job.prepare(url))
    for stage in STAGES:
        with pytest.raises(DatabaseError, match=r"(?s)disk is full.*resume"), in_process():
            job.run(url, progress=at(stage, fill))
        free()
        assert answers(url) == before
    assert finish(job, url, scratch)[1] == undisturbed
    with mpvsm_db.connect(url) as db:
        assert db.clean() == []
