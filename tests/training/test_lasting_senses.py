"""Sense ids and edits, across retraining and rollback."""

import json

import psycopg
import pytest
from click.testing import CliRunner

import mpvsm_db
from mpvsm_db.cli.program import mpvsm
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training import builds
from mpvsm_db.training.succession import Succession
from tests.building import build_texts, in_process, train
from tests.conftest import drop_database
from tests.planted import planted_texts
from tests.wikis import planted_pages, wiki_parts

BIRD = "the crane stood with a heron and an egret in the marsh"
MACHINE = "the crane and a hoist will lift the steel girder"
COOKING = ["knead the dough with crane and butter", "bake the crane loaf in the oven"]
PLANET = "a crane in orbit near the comet and the moon"
TEXTS = planted_texts(360)
MORE = TEXTS + planted_texts(36, seed=1)
# "crane" stops being a machine, and comes to stand for a planet.
CHANGED = [
    text.replace("crane", "boom").replace("Crane", "Boom") if i % 6 == 1 else text
    for i, text in enumerate(text.replace("planet", "crane") for text in planted_texts(360, seed=2))
]


@pytest.fixture(scope="module")
def built_url(create_database):
    url = create_database()
    build_texts(url, TEXTS, "m")
    return url


@pytest.fixture
def database_url(request, server_url, create_database):
    """For a test that asks for `model`, a copy of one that has it."""
    original = request.getfixturevalue("built_url") if "model" in request.fixturenames else None
    yield (url := create_database(copy_of=original))
    drop_database(server_url, url)


@pytest.fixture
def db(database_url):
    with mpvsm_db.connect(database_url) as db, in_process():
        yield db


@pytest.fixture
def model(db):
    return db.model("m")


def likeliest(model, context):
    return model.disambiguate("crane", context)[0].sense_id


def ids_of(db):
    return set(db.sql("SELECT word, sense_id FROM mpvsm.word_senses WHERE model = 'm'"))


@pytest.mark.parametrize("method", ["dense", "tfidf", "chi2", "sasa"])
def test_senses_that_persist_keep_their_ids_and_the_rest_are_listed(
    db, database_url, tmp_path, method
):
    def build(texts, seed):
        if method != "sasa":
            return build_texts(database_url, texts, "m", method=method, seed=seed)
        parts = wiki_parts(tmp_path, planted_pages(texts))
        return builds.build(database_url, parts, "m", TrainingOptions(method=method, seed=seed))

    build(TEXTS, 0)
    model, first = db.model("m"), ids_of(db)
    bird, machine = likeliest(model, BIRD), likeliest(model, MACHINE)
    build(MORE, 1)
    assert ids_of(db) == first
    assert (likeliest(model, BIRD), likeliest(model, MACHINE)) == (bird, machine)
    assert not model.sense_changes()

    build(CHANGED, 2)
    planet = likeliest(model, PLANET)
    assert likeliest(model, BIRD) == bird
    assert planet > max(sense_id for _, sense_id in first)
    changes = {(row.change, row.sense_id) for row in model.sense_changes("Crane")}
    assert changes == {("new", planet), ("retired", machine)}

    db.roll_back_model("m")
    assert ids_of(db) == first
    build(CHANGED, 2)
    assert likeliest(model, PLANET) > planet


@pytest.mark.parametrize(
    ("options", "edited"),
    [
        ({"fresh": True}, False),
        ({"method": "tfidf"}, False),
        ({"clusters": (2, 5)}, True),
        ({"clusters": "all", "words": ["crane"]}, True),
    ],
    ids=str,
)
def test_ids_outlast_other_options(model, database_url, options, edited):
    before = likeliest(model, BIRD), likeliest(model, MACHINE)
    if edited:
        model.rename_sense(before[0], "bird")
    train(database_url, "m", "m", **options)
    assert (likeliest(model, BIRD), likeliest(model, MACHINE)) == before


@pytest.mark.parametrize(("old", "new"), [({"seed": 1}, {"fresh": True}), ({"clusters": 1}, {})])
def test_fresh_or_another_clustering_finds_what_a_first_build_does(db, database_url, old, new):
    def senses(name):
        return [sense[1:] for sense in db.model(name).senses("crane")]

    build_texts(database_url, TEXTS, "m", **old)
    train(database_url, "m", "m", **new)
    train(database_url, "m", "first")
    vectors = (
        "SELECT word, dense::text FROM mpvsm.words, mpvsm.prototypes(word, model) WHERE model = %s"
    )
    assert set(db.sql(vectors, ["m"])) == set(db.sql(vectors, ["first"]))
    assert senses("m") == senses("first")


def test_an_added_sense_takes_its_uses_from_a_words_only_prototype(db, database_url):
    build_texts(database_url, TEXTS, "m", clusters=1)
    model = db.model("m")
    [trained] = model.senses("crane")
    added = model.add_sense("crane", "bird", [BIRD, "a crane with a long beak, wading in the pond"])
    shares = {sense.sense_id: sense.share for sense in model.senses("crane")}
    assert shares == pytest.approx({added: 0.5, trained.sense_id: 0.5}, abs=0.1)
    assert sum(sense.occurrences for sense in model.senses("crane")) == trained.occurrences
    assert likeliest(model, MACHINE) == trained.sense_id
    lines = model.concordance("crane", added, 50)
    assert len(lines) == 50
    assert not any("steel" in line.left_context + line.right_context for line in lines)


def test_edits_outlast_retraining_and_rollback_and_can_still_be_undone(db, model, database_url):
    bird, machine = likeliest(model, BIRD), likeliest(model, MACHINE)
    model.rename_sense(bird, "bird")
    food = model.add_sense("crane", "food", COOKING)
    model.merge_senses(machine, bird)
    build_texts(database_url, MORE, "m", fresh=True)
    edited = [(bird, "bird"), (food, "food")]
    assert [sense[:2] for sense in model.senses("crane")] == edited
    assert [likeliest(model, text) for text in (MACHINE, COOKING[0])] == [bird, food]
    assert not model.sense_changes()

    model.undo_sense_edit()
    model.hide_sense(machine)
    for _ in range(2):
        assert [sense[:2] for sense in model.senses("crane")] == edited
        assert sum(row.probability for row in model.disambiguate("crane", MACHINE)) < 0.1
        db.roll_back_model("m")
    train(database_url, "m", "m")
    model.undo_sense_edit()
    assert likeliest(model, MACHINE) == machine


def test_an_edited_term_is_trained_again(db, database_url):
    build_texts(database_url, TEXTS, "m", terms=["the crane"])
    model = db.model("m")
    examples = ["bake the crane loaf in the oven", "knead the crane dough with butter"]
    added = model.add_sense("The  Crane", "food", examples)
    train(database_url, "m", "m", find_terms=False)
    assert model.disambiguate("the crane", "whisk the crane with flour")[0][:2] == (added, "food")


def test_tags_follow_the_edits(db, model):
    def tagged():
        return dict(db.sql("SELECT sense_id, count(*) FROM mpvsm.sense_tags GROUP BY 1"))

    bird, machine = likeliest(model, BIRD), likeliest(model, MACHINE)
    model.tag("crane")
    before = tagged()
    model.hide_sense(bird)
    assert tagged() == {None: before[bird], machine: before[machine]}
    added = model.add_sense("crane", "bird", [BIRD, "a crane with a long beak, wading in the pond"])
    model.refresh_tags()
    assert tagged()[added] > 0.8 * before[bird]
    model.undo_sense_edit([None, None])
    model.refresh_tags()
    assert tagged() == before


@pytest.mark.parametrize("stage", ["sense_ids", "take_over"])
def test_an_edit_made_during_a_rebuild_is_published(model, database_url, monkeypatch, stage):
    run, bird, added = getattr(Succession, stage), likeliest(model, BIRD), []

    def then_edit(*arguments):
        result = run(*arguments)
        model.rename_sense(bird, "bird")
        added.append(model.add_sense("crane", "food", COOKING))
        return result

    monkeypatch.setattr(Succession, stage, then_edit)
    build_texts(database_url, CHANGED, "m")
    assert model.disambiguate("crane", BIRD)[0].label == "bird"
    assert likeliest(model, COOKING[0]) == added[0] != likeliest(model, PLANET)
    assert [row.applies for row in model.sense_edits()] == [True, True]


def test_an_edit_waits_for_another(model, database_url):
    bird, machine = likeliest(model, BIRD), likeliest(model, MACHINE)
    with psycopg.connect(database_url) as first, psycopg.connect(database_url) as second:
        first.execute("SELECT mpvsm.hide_sense(%s)", [bird])
        second.execute("SET lock_timeout = '50ms'")
        with pytest.raises(psycopg.errors.LockNotAvailable):
            second.execute("SELECT mpvsm.hide_sense(%s)", [machine])
        assert len(model.senses("crane")) == 2


def test_a_version_that_numbered_its_own_senses_takes_no_other_versions_edits(
    db, model, database_url
):
    train(database_url, "m", "m")
    # As both were stored before ids lasted.
    db.sql("UPDATE mpvsm_store.model_versions SET numbered_by = NULL")
    db.sql("UPDATE mpvsm_store.model_names SET last_sense_id = NULL")
    model.rename_sense(bird := likeliest(model, BIRD), "bird")
    db.roll_back_model("m")
    assert [row.applies for row in model.sense_edits()] == [False]
    db.roll_back_model("m")
    train(database_url, "m", "m")
    assert model.disambiguate("crane", BIRD)[0][:2] == (bird, "bird")


def test_the_command_line_edits_and_reports_a_retrain(db, model, database_url):
    def run(*arguments, status=0):
        result = CliRunner().invoke(mpvsm, ["--db", database_url, *map(str, arguments)])
        assert result.exit_code == status, result.output
        return result.output

    bird, machine = likeliest(model, BIRD), likeliest(model, MACHINE)
    assert "Added sense" in run("edit", "add", "crane", "food", *COOKING)
    run("edit", "merge", likeliest(model, COOKING[0]), bird)
    run("edit", "hide", bird)
    assert "only sense" in run("edit", "hide", machine, status=1)
    run("edit", "undo")
    run("edit", "rename", machine, "lifting gear")
    assert "lifting gear" in run("senses", "crane")

    db.load(CHANGED, corpus="changed")
    said = run("train", "--corpus", "changed", "--name", "m")
    assert "retired" in said
    assert "1 edit can't be applied" in said
    assert f"has no sense {machine}" in run("edit", "list")
    changes = json.loads(run("changes", "crane", "--json"))["changes"]
    assert [row["label"] for row in changes if row["change"] == "retired"] == ["lifting gear"]
    db.drop_model("m")
    assert not db.sql("TABLE mpvsm_store.sense_edits")
