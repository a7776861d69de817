"""A replication leaves a user's models as they were, however it ends."""

import pytest

import mpvsm_db
from mpvsm_db.evaluation.replication.recipes import Recipe
from mpvsm_db.evaluation.replication.scratch_models import scratch_models
from mpvsm_db.progress import ignore_progress

pytestmark = pytest.mark.usefixtures("no_worker_processes")

OPTIONS = {"workers": 1}


def train_one(models):
    [model] = models.train([Recipe("tfidf", 1)], ["crane", "heron"], ignore_progress).values()
    return model


def test_an_interruption_leaves_even_a_default_that_gives_way(db, small_texts):
    options = {"method": "tfidf", "words": ["crane", "heron"], **OPTIONS}
    db.build(small_texts[:60], name="mine", gives_way=True, **options)
    before = db.models()

    def interrupted():
        with scratch_models(db, "planted", OPTIONS) as models:
            train_one(models)
            assert db.model().name == "mine"
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert db.models() == before


def test_a_model_is_trained_once(db):
    with scratch_models(db, "planted", OPTIONS) as models:
        assert train_one(models) is train_one(models)


def test_a_run_drops_a_killed_runs_models_but_not_a_live_ones(db, planted_url):
    with mpvsm_db.connect(planted_url) as other, scratch_models(other, "planted", OPTIONS) as live:
        name = train_one(live).name
        with scratch_models(db, "planted", OPTIONS):
            assert [row.model for row in db.models()] == [name]

        [(backend,)] = db.sql(
            "SELECT pid FROM pg_locks JOIN pg_stat_activity USING (pid)"
            " WHERE locktype = 'advisory' AND datname = current_database()"
        )
        db.sql("SELECT pg_terminate_backend(%s, 10000)", [backend])
        with scratch_models(db, "planted", OPTIONS):
            assert db.models() == []
