"""A real scheduler, and worker processes that share no folder with the command or each other."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import distributed
import psutil
import pytest
from click.testing import CliRunner

import mpvsm_db
from mpvsm_db.cli.program import mpvsm
from mpvsm_db.db.connection import open_connection, parse_url, url_of
from mpvsm_db.errors import BuildError, SourceError
from mpvsm_db.training import dask_pool, tagging
from mpvsm_db.training.corpus import load
from tests.building import CutPart, dump_of, in_process
from tests.production.job import at, eventually, stored
from tests.wikis import planted_pages


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    root, processes = tmp_path_factory.mktemp("cluster"), []

    def start(name, *arguments):
        (folder := root / name).mkdir()
        own = {"TMPDIR": str(folder), "HOME": str(folder), "PYTHONPATH": str(Path.cwd())}
        with open(root / f"{name}.log", "w") as log:
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
            command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            processes.append(
                subprocess.Popen(command, cwd=folder, env=os.environ | own, stdout=log, stderr=log)
            )

    found = root / "scheduler.json"
    start("scheduler", "scheduler", "--port", "0", "--scheduler-file", found)
    for name, threads in (("one", "1"), ("two", "2")):
        start(name, "worker", "--scheduler-file", found, "--nthreads", threads, "--memory-limit=0")
    try:
        assert eventually(lambda: found.exists() and found.read_text().endswith("}"))
        address = json.loads(found.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield SimpleNamespace(address=address, root=root, client=client)
    finally:
        for process in processes:
            for each in [*psutil.Process(process.pid).children(recursive=True), process]:
                each.kill()
            process.wait()


def copies(cluster):
    return list(cluster.root.glob("*/**/mpvsm/*/*"))


def test_the_model_equals_the_local_one_though_a_worker_dies(
    cluster, database_url, job, undisturbed
):
    def kill_a_worker():
        assert copies(cluster)
        psutil.Process(min(cluster.client.run(os.getpid).values())).kill()

    job.prepare(database_url)
    killing = at(("Clustering occurrences", 1), kill_a_worker)
    job.run(database_url, scheduler=cluster.address, progress=killing)
    with open_connection(database_url) as connection:
        assert stored(connection) == undisturbed
    assert eventually(lambda: len(cluster.client.nthreads()) == 2 and not copies(cluster))


def test_a_build_begun_here_is_finished_there(cluster, database_url, job, undisturbed):
    def interrupt():
        raise KeyboardInterrupt

    job.prepare(database_url)
    with pytest.raises(KeyboardInterrupt), in_process():
        job.run(database_url, progress=at(("Clustering occurrences", 2), interrupt))
    job.run(database_url, scheduler=cluster.address)
    with open_connection(database_url) as connection:
        assert stored(connection) == undisturbed


@pytest.mark.parametrize("method", ["tfidf", "sasa"])
def test_each_command_runs_there(
    cluster, create_database, small_texts, tmp_path, method, monkeypatch
):
    dump = tmp_path / "wiki.xml"
    dump.write_text(dump_of(planted_pages(small_texts[:120])))
    monkeypatch.setattr(tagging, "FEW", 0)
    sent, submit = set(), dask_pool.DaskPool.submit

    def noting(pool, task, item):
        sent.add(getattr(task, "func", task).__module__.rpartition(".")[2])
        return submit(pool, task, item)

    def run(url, *where):
        for command in (
            ["load", str(dump), "--corpus", "m"],
            ["train", "--corpus", "m", "--name", "m", "--method", method],
            ["tag", "crane"],
        ):
            result = CliRunner().invoke(mpvsm, [*command, "--db", url, *where])
            assert result.exit_code == 0, result.output
        with open_connection(url) as connection:
            return stored(connection)

    with in_process():
        local = run(create_database())
    monkeypatch.setattr(dask_pool.DaskPool, "submit", noting)
    assert run(create_database(), "--scheduler", cluster.address) == local
    assert sent >= {"parts", "indexing", "batch_reading", "model", "tagging"}


def test_a_failed_task_is_explained_and_logs_no_password(cluster, database_url):
    mpvsm_db.connect(database_url).close()
    with open_connection(database_url) as connection:
        url = url_of(connection)
    with pytest.raises(SourceError, match="cut short"):
        load(url, [CutPart()], "m", scheduler=cluster.address)
    logs = "".join(log.read_text() for log in cluster.root.glob("*.log"))
    assert "cut short" in logs
    assert parse_url(url).get("password", url) not in logs


def test_a_wrong_address_or_other_code_is_refused(cluster, database_url, small_texts, monkeypatch):
    with mpvsm_db.connect(database_url) as db:
        with pytest.raises(BuildError, match="Can't reach a Dask scheduler"):
            db.load(small_texts, corpus="m", scheduler="nonsense://x")
        with pytest.raises(BuildError, match="either --workers or --scheduler"):
            db.load(small_texts, corpus="m", scheduler=cluster.address, workers=2)
        monkeypatch.setattr(dask_pool, "code_digest", str)
        with pytest.raises(BuildError, match="has other code"):
            db.load(small_texts, corpus="m", scheduler=cluster.address)
