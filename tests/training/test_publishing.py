"""A build appears all at once or not at all, however it ends."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import psutil
import pytest

from mpvsm_db.db.versions import sweep
from mpvsm_db.errors import BuildError, DatabaseError, SourceError
from mpvsm_db.loaders import text_parts
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training import builds
from tests.building import build_texts, in_process, train
from tests.training.stored import footprint

SNAPSHOT = """
    SELECT (SELECT version FROM mpvsm.models) AS version,
           (SELECT count(*) FROM mpvsm.documents) AS documents,
           (SELECT sum(occurrences) FROM mpvsm.words) AS words,
           (SELECT sum(occurrences) FROM mpvsm.word_senses) AS senses,
           (SELECT count(*) FROM mpvsm.occurrences('crane')) AS uses,
           (SELECT sum(score) FROM mpvsm.near_synonyms('crane', context => 'heron')) AS scores
"""

STALLING_BUILD = """
import sys
from mpvsm_db.loaders import text_parts
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training.builds import build

def stall(step, done):
    if done > 0.3:
        print("training", flush=True)
        sys.stdin.read()

build(sys.argv[1], text_parts(sys.argv[2:]), "m", TrainingOptions(), workers=1, progress=stall)
"""


@dataclass(frozen=True)
class CutPart:
    share: float = 0

    def read(self):
        raise SourceError("The file is cut short.", "Fetch it again.")


@dataclass(frozen=True)
class FatalPart:
    share: float = 0

    def read(self):
        os._exit(1)


@pytest.fixture
def earlier(url, db, few_texts):
    """What a published model "m" answers, and the tables that it takes."""
    build_texts(url, few_texts, "m")
    return db.rows(SNAPSHOT), footprint(db)


def rebuild(url, texts, progress):
    with in_process():
        builds.build(url, text_parts(texts), "m", TrainingOptions(), progress=progress)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_a_reader_sees_the_old_model_and_then_the_new(url, db, earlier, small_texts):
    seen = []
    with ThreadPoolExecutor(1) as pool:
        build = pool.submit(build_texts, url, small_texts[:120], "m")
        while not build.done():
            seen += db.rows(SNAPSHOT)
        build.result()
    [old], [new] = earlier[0], db.rows(SNAPSHOT)
    assert (old.documents, new.documents, new.version) == (30, 120, 2)
    assert old in seen
    assert seen == [old] * seen.count(old) + [new] * seen.count(new)


def test_nothing_shows_or_is_swept_while_a_build_runs(url, db, earlier, small_texts):
    seen = set()

    def look(step, done):
        sweep(db.connection)
        seen.update(db.rows(SNAPSHOT))

    rebuild(url, small_texts[:60], look)
    assert seen == set(earlier[0])
    assert db.rows(SNAPSHOT)[0].documents == 60


def test_an_interrupted_build_leaves_no_trace(url, db, earlier, few_texts):
    for moment in (0.1, 0.4, 0.8, 0.999):

        def interrupt(step, done, moment=moment):
            if done >= moment:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            rebuild(url, few_texts[:20], interrupt)
        assert (db.rows(SNAPSHOT), footprint(db)) == earlier


@pytest.mark.parametrize(
    ("part", "error", "message"),
    [(CutPart(), SourceError, "cut short"), (FatalPart(), BuildError, "worker process died")],
    ids=["raises", "dies"],
)
def test_a_failed_worker_leaves_no_trace(url, db, earlier, few_texts, part, error, message):
    with pytest.raises(error, match=message) as raised:
        builds.build(url, [*text_parts(few_texts), part], "m", TrainingOptions(), workers=1)
    assert raised.value.remedy
    assert (db.rows(SNAPSHOT), footprint(db)) == earlier


def other_sessions(db):
    return db.column(
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
        " AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
    )


def test_a_lost_connection_is_explained(url, db, earlier, few_texts):
    def disconnect(step, done):
        if done > 0.5:
            for pid in other_sessions(db):
                db.value("SELECT pg_terminate_backend(%s, 10000)", pid)

    with pytest.raises(DatabaseError, match="Earlier models still answer"):
        rebuild(url, few_texts[:20], disconnect)
    sweep(db.connection)
    assert (db.rows(SNAPSHOT), footprint(db)) == earlier


def test_a_killed_build_is_swept_by_the_next(url, db, earlier, few_texts, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", STALLING_BUILD, url, *few_texts[:20]],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    ) as build:
        assert build.stdout.readline() == b"training\n"
        workers = psutil.Process(build.pid).children()
        assert list(tmp_path.glob("mpvsm-*"))
        build.send_signal(signal.SIGKILL)

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert eventually(lambda: all(map(has_ended, workers)) and not other_sessions(db))
    assert not list(tmp_path.glob("mpvsm-*"))
    assert db.rows(SNAPSHOT) == earlier[0]
    assert footprint(db) != earlier[1]
    with pytest.raises(BuildError, match="too small"):
        train(url, "m", "next", min_count=10**6)
    assert footprint(db) == earlier[1]


def test_two_builds_of_one_name_both_publish_in_turn(url, db, few_texts):
    others = [few_texts[:20]]

    def overtake(step, done):
        if done > 0.6 and others:
            build_texts(url, others.pop(), "m")

    rebuild(url, few_texts, overtake)
    assert db.rows(SNAPSHOT)[0][:2] == (2, 30)
