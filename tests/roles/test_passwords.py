"""A password is in no process's arguments, and in nothing that is printed or stored."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from subprocess import PIPE, STDOUT

import psutil
import pytest

MPVSM = [sys.executable, "-m", "mpvsm_db"]


def output_of(*arguments):
    return subprocess.run([*MPVSM, *arguments], stdout=PIPE, stderr=STDOUT, text=True).stdout


def test_a_load_and_its_workers_hide_it(office):
    url, password = office.url_of(office.builder), office.builder[::-1]
    command = [*MPVSM, "load", "-", "--corpus", "piped", "--workers", "1", f"--db={url}"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, text=True) as started:
        process, seen = psutil.Process(started.pid), set()
        # Just after it starts, a process shows no arguments at all.
        while "(hidden-" not in str(process.cmdline()) and started.poll() is None:
            time.sleep(0.01)
        started.stdin.write("A few words.")
        started.stdin.close()
        while started.poll() is None:
            with suppress(psutil.Error):
                for each in (process, *process.children(recursive=True)):
                    seen.add((each.pid, *each.cmdline()))
            time.sleep(0.02)
        printed = started.stdout.read()
    assert "Loaded corpus 'piped'" in printed
    assert len({pid for pid, *_ in seen}) > 1
    stored = office.admin.column("SELECT c::text FROM mpvsm_store.corpus_versions c")
    assert password not in f"{seen} {printed} {stored}"
    with office.client(office.builder) as db:
        assert password not in repr([db, db.model("tickets")])
        db.drop_corpus("piped")


def test_the_doctor_hides_it(office):
    printed = output_of("db", "doctor", "--db", office.url_of(office.owner))
    assert "pgvector" in printed
    assert office.owner[::-1] not in printed


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["models", "list", "--db", "postgresql://ann:hunter2@/w?host={}"], "Can't connect"),
        (["models", "list", "--db", "postgresql://ann:hunter2%zz@/w?host={}"], "malformed"),
        (["models", "list", "postgresql://ann:hunter2@/w?host={}"], "Put --db before it"),
    ],
)
def test_mistakes_hide_it(arguments, said, tmp_path):
    printed = output_of(*(argument.format(os.fspath(tmp_path)) for argument in arguments))
    assert said in printed
    assert "hunter2" not in printed
