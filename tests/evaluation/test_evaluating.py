"""Scoring real models, through the client and the command line."""

import json

import pytest
from click.testing import CliRunner
from scipy.stats import spearmanr

import mpvsm_db
from mpvsm_db import QueryError
from mpvsm_db.cli.program import mpvsm
from mpvsm_db.db.connection import open_connection
from mpvsm_db.evaluation import RatedPair, WordPairs, judgements

A = ["heron", "heron", "opera", "crane", "tower", "court"]
B = ["wing", "opera", "court", "heron", "crane", "appeal"]
RATINGS = [9, 1, 2, 7, 6, 8]
PAIRS = WordPairs("pairs", [RatedPair(*row) for row in zip(A, B, RATINGS, strict=True)])
BIRD = judgements.Use("crane", "the heron and the", "crane", "wing")
MACHINE = judgements.Use("crane", "the tower and the", "crane", "tower")
UNKNOWN = judgements.Use("qzxv", "a", "qzxv", "")


@pytest.fixture(scope="module")
def url(create_database, small_texts, no_worker_processes):
    url = create_database()
    with mpvsm_db.connect(url) as db:
        db.build(small_texts, name="many")
        db.train(corpus="many", name="one", clusters=1)
    return url


@pytest.fixture
def db(url):
    with mpvsm_db.connect(url) as db:
        db.sql("DELETE FROM mpvsm_store.evaluations")
        yield db


@pytest.mark.parametrize("measure", [None, "max_sim", "mixture_similarity"])
def test_the_measure_is_the_function_of_that_name(db, measure):
    model, name = db.model(), measure or "semantic_similarity"
    found = model.evaluate(PAIRS, measure=measure, resamples=50).result()
    assert (found.measure, found.coverage, found.items) == (name, 1, 6)
    assert found.value == pytest.approx(spearmanr(getattr(model, name)(A, B), RATINGS).statistic)


def test_senses_are_told_apart_only_by_a_model_that_has_them(db):
    pairs = [RatedPair(BIRD, BIRD, 1), RatedPair(BIRD, MACHINE, 0)]
    labelled = [judgements.LabelledUse(use, use.after) for use in (BIRD, MACHINE, BIRD)]
    found = db.evaluate(
        judgements.SameSensePairs("wic", pairs, training=pairs[::-1]),
        judgements.LabelledUses("wsd", labelled),
        models=["many", "one"],
        measure="max_sim_c",
        resamples=20,
    )
    for metric, without_senses in (("auc", 0.5), ("accuracy", 0.5), ("adjusted_rand", 0)):
        values = [found.result(metric, model=name).value for name in ("many", "one")]
        assert values == [1, without_senses]
    assert [remark[:22] for remark in found.remarks] == ["wsd: max_sim_c doesn't"]


def test_substitutes_and_texts(db):
    best = db.model().near_synonyms("crane", context=BIRD.marked)[0].synonym
    items = [judgements.Substitution(use, frozenset([best])) for use in (BIRD, UNKNOWN)]
    texts = [RatedPair("heron wing", "a heron", 5), RatedPair("heron wing", "opera", 1)]
    found = db.evaluate(judgements.Substitutions("s", items), judgements.TextPairs("t", texts))
    assert (found.result("hit_at_1").value, found.result("hit_at_1").coverage) == (0.5, 0.5)
    assert found.result("spearman").value == pytest.approx(1)


def test_intervals_follow_the_seed(db):
    first, again, other = (db.evaluate(PAIRS, resamples=50, seed=s).results for s in (1, 1, 2))
    assert first == again != other


def test_differences_are_paired_and_results_go_with_their_version(db):
    def stored():
        return db.sql("SELECT DISTINCT version FROM mpvsm.evaluations WHERE model = 'twin'")

    db.train(corpus="many", name="twin", clusters=1)
    found = db.evaluate(PAIRS, models=["one", "twin"], resamples=50)
    assert found.results[0].low < found.results[0].high
    assert {(d.model, d.difference, d.low, d.high) for d in found.differences} == {
        ("twin", 0, 0, 0)
    }
    assert stored() == [(1,)]
    db.train(corpus="many", name="twin", clusters=1)
    assert stored() == []
    db.roll_back_model("twin")
    assert stored() == [(1,)]
    db.drop_model("twin")
    assert db.sql("SELECT count(DISTINCT model_id) FROM mpvsm_store.evaluations") == [(1,)]


def test_a_later_run_replaces_stored_results_and_undefined_is_null(db):
    unknown = WordPairs("pairs", [RatedPair("qzxv", "heron", rating) for rating in (1, 2)])
    db.evaluate(PAIRS, resamples=0)
    db.evaluate(unknown, resamples=5)
    db.evaluate(PAIRS, resamples=0, store=False)
    assert db.sql("SELECT value, low, coverage FROM mpvsm.evaluations") == [(None, None, 0)] * 3


def test_a_read_only_user_gets_results_and_a_remark(url):
    with open_connection(url) as connection:
        connection.execute("SET default_transaction_read_only = on")
        found = mpvsm_db.connect(connection).evaluate(PAIRS, resamples=0)
    assert found.result().value > 0
    assert "were not stored" in found.remarks[0]


@pytest.mark.parametrize("options", [{"measure": "tokenize"}, {"seed": -1}, {"colour": "red"}])
def test_wrong_options(db, options):
    with pytest.raises(QueryError, match=next(iter(options))):
        db.evaluate(PAIRS, **options)


def test_the_command(url, write, tmp_path):
    def run(*options):
        arguments = ["evaluate", path, "--db", url, "--resamples", 20, *options]
        return CliRunner().invoke(mpvsm, list(map(str, arguments)), catch_exceptions=False)

    rows = (f"{p.a};{p.b};{p.rating};{p.rating * 2}\n" for p in PAIRS.items)
    path = write("$my_$/pairs.csv", "Our pairs\nw1;w2;r1;r2\n" + "".join(rows))
    shown = run("--model", "many", "--model", "one", "--plot", tmp_path / "plot.svg")
    assert all(word in shown.stdout for word in ("harmonic_mean", "difference", "undefined"))
    assert "took line 1" in shown.stderr
    assert "$my_$/pairs.csv: variance_spearman" in (tmp_path / "plot.svg").read_text()
    assert len(json.loads(run("--json").stdout)["results"]) == 5
    assert run("--list-words").stdout.split() == sorted({*A, *B})
    refused = run("--plot", tmp_path / "plot.doc")
    assert (refused.exit_code, refused.stdout) == (1, "")
