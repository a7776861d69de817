"""A build appears all at once or not at all, however it ends."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import mpvsm_db
from mpvsm_db.db.sweeping import sweep
from mpvsm_db.errors import DatabaseError, SourceError
from mpvsm_db.loaders import text_parts
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training import builds
from tests.building import CutPart, build_texts, in_process
from tests.training.stored import footprint

SNAPSHOT = """
    SELECT (SELECT version FROM mpvsm.models) AS version,
           (SELECT count(*) FROM mpvsm.documents) AS documents,
           (SELECT sum(occurrences) FROM mpvsm.words) AS words,
           (SELECT sum(occurrences) FROM mpvsm.word_senses) AS senses,
           (SELECT count(*) FROM mpvsm.occurrences('crane')) AS uses,
           (SELECT sum(score) FROM mpvsm.near_synonyms('crane', context => 'heron')) AS scores
"""


@pytest.fixture
def earlier(url, db, few_texts):
    """What a published model "m" answers, and the tables that it takes."""
    build_texts(url, few_texts, "m")
    return db.rows(SNAPSHOT), footprint(db)


def rebuild(url, texts, progress):
    with in_process():
        builds.build(url, text_parts(texts), "m", TrainingOptions(), progress=progress)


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


def test_an_interrupted_build_can_be_discarded(url, db, earlier, few_texts):
    for moment in (0.1, 0.4, 0.999):

        def interrupt(step, done, moment=moment):
            if done >= moment:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            rebuild(url, few_texts[:20], interrupt)
        assert db.rows(SNAPSHOT) == earlier[0]
        with mpvsm_db.connect(url) as client:
            assert client.clean() == ["m"]
        assert footprint(db) == earlier[1]


def test_work_that_nobody_resumes_is_swept_in_time(url, db, earlier, few_texts):
    def interrupt(step, done):
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rebuild(url, few_texts[:20], interrupt)
    sweep(db.connection)
    assert footprint(db) != earlier[1]
    for catalog in ("corpus_versions", "model_versions"):
        db.connection.execute(
            f"UPDATE mpvsm_store.{catalog} SET attempted_at = now() - interval '8 days'"
        )
    sweep(db.connection)
    assert (db.rows(SNAPSHOT), footprint(db)) == earlier


def test_a_bad_source_leaves_no_trace(url, db, earlier, few_texts):
    with pytest.raises(SourceError, match="cut short"):
        builds.build(url, [*text_parts(few_texts), CutPart()], "m", TrainingOptions(), workers=1)
    assert (db.rows(SNAPSHOT), footprint(db)) == earlier


def test_a_build_that_has_lost_its_locks_does_not_publish(url, db, earlier, few_texts):
    def disconnect(step, done):
        if done == 1:
            db.rows("SELECT pg_terminate_backend(pid, 10000) FROM mpvsm.builds")

    with pytest.raises(DatabaseError, match="Earlier models still answer"):
        rebuild(url, few_texts[:20], disconnect)
    assert db.rows(SNAPSHOT) == earlier[0]


def test_two_builds_of_one_name_take_turns(url, db, few_texts):
    is_waiting, steps = threading.Event(), []

    def second(step, done):
        steps.append(step)
        is_waiting.set()

    with ThreadPoolExecutor(1) as pool, in_process():
        started = []

        def first(step, done):
            if done > 0.3 and not started:
                parts, options = text_parts(few_texts[:20]), TrainingOptions()
                started.append(pool.submit(builds.build, url, parts, "m", options, progress=second))
                assert is_waiting.wait(60)
            assert set(steps) <= {"Waiting for another build"}

        builds.build(url, text_parts(few_texts), "m", TrainingOptions(), progress=first)
        started[0].result()
    assert db.rows(SNAPSHOT)[0][:2] == (2, 20)


def test_a_version_outlasts_a_snapshot_that_has_not_touched_it_yet(url, db, earlier, few_texts):
    with db.connection.transaction():
        db.connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        for _ in range(2):
            build_texts(url, few_texts[:20], "m")
        assert db.rows(SNAPSHOT) == earlier[0]
    sweep(db.connection)
    assert [len(ids) for ids in footprint(db)[1:]] == [2, 2]
