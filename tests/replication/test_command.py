"""One run of every part, on a corpus whose senses are planted."""

import csv
from statistics import median

import pytest
from click.testing import CliRunner
from scipy.stats import spearmanr

import mpvsm_db
from mpvsm_db.cli.program import mpvsm
from mpvsm_db.evaluation import read_judgements
from mpvsm_db.evaluation.replication.settings import PARTS
from mpvsm_db.evaluation.scoring import columns
from tests.planted import TOPICS

pytestmark = pytest.mark.usefixtures("no_worker_processes")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("replication") / "new"


@pytest.fixture(scope="module")
def replicate(planted_url, judgements, out):
    def replicate(*arguments, sets=judgements, corpus="planted"):
        fixed = ["--db", planted_url, "--corpus", corpus, "--judgements", sets, "--out", out]
        words = ["replicate", *fixed, "--workers", 1, *arguments]
        return CliRunner().invoke(mpvsm, list(map(str, words)), catch_exceptions=False)

    return replicate


@pytest.fixture(scope="module")
def result(replicate):
    result = replicate(
        "--clusters", "2,5", "--targets", "crane,zebra", "--halvings", 1, "--seed", 3
    )
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture
def records(result, out):
    def records(part, **wanted):
        with (out / f"{part}.csv").open(encoding="utf-8") as file:
            return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]

    return records


def test_each_part_is_printed_written_and_timed(result, out):
    for part in PARTS:
        assert f"{part} took " in result.stderr
        assert (out / f"{part}.md").read_text("utf-8").partition("\n![")[0] in result.stdout
    assert {path.stem for path in out.glob("*.png")} == {"figure2", "figure4", "size"}


def test_a_warning_that_every_model_gives_is_shown_once(result):
    assert (
        result.stderr.count("13 listed words, because the corpus has them fewer than 2 times") == 1
    )


def test_no_model_is_left(result, planted_url):
    with mpvsm_db.connect(planted_url) as db:
        assert db.models() == []


def test_table_1_has_the_papers_models_and_their_controls(records):
    rows = records("table1", method="chi2", quantity="score")
    assert {(row["model"], row["random"]) for row in rows} == {
        *((model, "False") for model in ("prototype", "exemplar", "K=5", "combined")),
        *((model, "True") for model in ("K=5", "combined")),
    }


@pytest.mark.parametrize(
    ("part", "measure", "cells", "options"),
    [
        ("table1", "avg_sim", {"quantity": "score"}, {"random_clusters": True}),
        ("figure2", "max_sim", {"measure": "max_sim"}, {"random_clusters": False}),
        (
            "size",
            "avg_sim",
            {"corpus_share": "0.5"},
            {"random_clusters": False, "corpus_share": 0.5},
        ),
    ],
)
def test_a_score_is_that_of_a_model_trained_by_hand(
    records, db, judgements, part, measure, cells, options
):
    [pairs] = read_judgements(judgements / "ws353/combined.csv")
    a, b, ratings = columns(pairs.items)
    fixed = {"method": "tfidf", "clusters": 5, "words": pairs.words(), "seed": 3, "workers": 1}
    model = db.train(corpus="planted", name="by hand", **fixed, **options)
    *known, unknown = getattr(model, measure)(a, b)
    assert unknown is None
    expected = spearmanr([*known, median(known)], ratings).statistic

    random = str(options["random_clusters"])
    [row] = records(part, method="tfidf", model="K=5", random=random, **cells)
    assert float(row["spearman"]) == pytest.approx(expected, abs=1e-4)
    assert float(row["low"]) < expected < float(row["high"])
    assert float(row["coverage"]) == pytest.approx(len(known) / len(ratings), abs=1e-4)


def test_a_gain_is_the_difference_from_its_control(records):
    def value(quantity, model="K=5", random="False"):
        [row] = records("table1", method="chi2", model=model, random=random, quantity=quantity)
        return float(row["spearman"])

    assert value("gain over one prototype") == pytest.approx(
        value("score") - value("score", model="prototype"), abs=2e-4
    )
    assert value("gain over random clusters") == pytest.approx(
        value("score") - value("score", random="True"), abs=2e-4
    )


def test_figure_4_scores_all_pairs_and_the_outer_ones(records):
    rows = records("figure4", method="tfidf", model="K=2", random="False")
    assert [row["pairs"] for row in rows] == ["all pairs", "outer quartiles"]
    assert rows[0]["spearman"] != rows[1]["spearman"]
    assert len(records("figure4", method="tfidf", model="prototype")) == 2


def test_table_3_finds_both_planted_senses_and_names_the_missing_word(records, result):
    firsts = {row["synonym"] for row in records("table3", model="K=5", random="False", rank="1")}
    assert firsts & set(TOPICS["birds"].split())
    assert firsts & set(TOPICS["building"].split())
    assert "Too rare in this corpus: zebra." in result.stdout


def test_planted_senses_tell_uses_apart(records):
    [row] = records("usim", weights="probability", measure="avg_sim_c", random="False")
    assert float(row["spearman"]) > 0.7


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        (["--only", "table2"], {}, "Choose: table1, figure2"),
        (["--clusters", "5"], {}, "two or more values of K"),
        (["--clusters", "5,many"], {}, "can't be 'many'"),
        (["--only", "table3"], {"corpus": "absent"}, "The corpora are: planted"),
    ],
)
def test_a_mistake_is_explained(replicate, arguments, keywords, message):
    failed = replicate(*arguments, **keywords)
    assert failed.exit_code == 1
    assert message in failed.stderr


def test_a_part_asked_for_by_name_needs_its_judgements(replicate, judgements):
    failed = replicate("--only", "figure4", sets=judgements / "ws353/combined.csv")
    assert failed.exit_code == 1
    assert "figure4 needs each rater's scores" in failed.stderr
