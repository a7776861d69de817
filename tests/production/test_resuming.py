"""Work is resumed when it is still right, and only then."""

import io
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import mpvsm_db
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.journal import Journal
from mpvsm_db.errors import BuildError
from mpvsm_db.loaders import Document
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training import builds, packing, parts
from tests.building import Documents, dump_of, in_process
from tests.production.job import Job, at, stored
from tests.wikis import apple_pages

LATE = "Ranking synonyms", 2


def interrupt():
    raise KeyboardInterrupt


@pytest.fixture
def loaded(monkeypatch):
    """The numbers of the parts that are read, with tasks run in this process."""
    numbers, load_part = [], parts.load_part

    def counting(connection, corpus_id, min_words, number, part):
        numbers.append(number)
        return load_part(connection, corpus_id, min_words, number, part)

    monkeypatch.setattr(parts, "load_part", counting)
    with in_process():
        yield numbers


@pytest.mark.parametrize("change", ["edited", "longer", "shorter"])
def test_a_stream_is_reloaded_from_where_it_differs(database_url, job, undisturbed, loaded, change):
    job.prepare(database_url)
    final = job.parts()
    first = {
        "edited": final[:9] + Job([text.upper() for text in job.texts]).parts()[9:],
        "longer": final[:9],
        "shorter": [*final, Documents([Document("extra", None, "An extra heron.")])],
    }[change]
    with pytest.raises(KeyboardInterrupt):
        builds.build(database_url, first, "m", TrainingOptions(), progress=at(LATE, interrupt))
    loaded.clear()
    job.run(database_url)
    assert loaded == ([] if change == "shorter" else [9, 10, 11])
    with open_connection(database_url) as connection:
        assert stored(connection) == undisturbed


def test_other_options_keep_the_load_and_train_afresh(database_url, job, undisturbed, loaded):
    job.prepare(database_url)
    options = TrainingOptions(seed=1)
    with pytest.raises(KeyboardInterrupt):
        builds.build(database_url, job.parts(), "m", options, progress=at(LATE, interrupt))
    loaded.clear()
    job.run(database_url)
    assert loaded == []
    with open_connection(database_url) as connection:
        assert stored(connection) == undisturbed


def test_files_are_read_again_only_if_they_have_changed(database_url, tmp_path, loaded, caplog):
    dump = tmp_path / "wiki.xml"
    dump.write_text(dump_of(apple_pages()))
    with mpvsm_db.connect(database_url) as db:

        def build(**options):
            return db.build(dump, name="m", method="sasa", **options)

        for reads in (True, False):
            loaded.clear()
            with pytest.raises(KeyboardInterrupt):
                build(progress=at(("Ranking synonyms", 1), interrupt))
            assert bool(loaded) == reads
        assert "Resuming the unfinished build of 'm'" in caplog.text
        resumed = build()
        senses = resumed.senses("apple")
        with pytest.raises(KeyboardInterrupt):
            build(progress=at(("Ranking synonyms", 1), interrupt))
        os.utime(dump, (0, 0))
        loaded.clear()
        assert build().load_report == resumed.load_report
        assert loaded
        assert [s.label for s in db.model("m").senses("apple")] == [s.label for s in senses]


def test_a_task_that_runs_twice_at_once_takes_effect_once(database_url):
    journal, runs = Journal(database_url, "model_journal", 99), []
    mpvsm_db.connect(database_url).close()
    with open_connection(database_url) as connection:
        journal.create(connection)

    def work(connection):
        connection.execute("SELECT pg_sleep(0.2)")
        runs.append(1)
        return {"rows": len(runs)}

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: journal.once("task", work), range(3))) == [{"rows": 1}] * 3


@pytest.mark.parametrize("value", [os.getcwd, builds.build, Journal, io.BytesIO, pickle.Unpickler])
def test_a_recorded_value_can_hold_only_data(tmp_path, value):
    with open(tmp_path / "value", "wb") as file:
        packing.pack(value, file)
    with pytest.raises(BuildError, match="not one of mpvsm's values"):
        packing.unpack(tmp_path / "value")
