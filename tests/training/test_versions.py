"""Which model a name means: defaults, rebuilding, rolling back and dropping."""

import psycopg
import pytest

from mpvsm_db.db import versions
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.sweeping import sweep
from mpvsm_db.errors import BuildError, UnknownCorpusError, UnknownModelError
from mpvsm_db.loaders import text_parts
from mpvsm_db.options import TrainingOptions
from tests.building import build_texts, load, train
from tests.training.stored import footprint


def default(db):
    return db.column("SELECT model FROM mpvsm.models WHERE is_default")


def state(db):
    """The version of the only model, and how many documents its "crane" comes from."""
    documents = db.value("SELECT count(DISTINCT document) FROM mpvsm.occurrences('crane')")
    return db.value("SELECT version FROM mpvsm.models"), documents


def with_cranes(count, few_texts):
    return [text for text in few_texts if "crane" not in text.lower()] + ["a crane"] * count


def test_with_no_model_the_hint_is_to_build_one(db):
    with pytest.raises(psycopg.errors.UndefinedObject) as raised:
        db.call("senses", "crane")
    assert "mpvsm build" in raised.value.diag.message_hint


def test_the_first_model_is_the_default_until_another_is_named(url, db, few_texts):
    build_texts(url, few_texts, "first")
    before = db.call("near_synonyms", "crane")
    train(url, "first", "second", seed=1)
    build_texts(url, few_texts, "demo", gives_way=True)
    assert default(db) == ["first"]
    assert db.call("near_synonyms", "crane") == before
    versions.set_default_model(db.connection, "second")
    train(url, "first", "first")
    assert default(db) == ["second"]

    versions.drop_model(db.connection, "second")
    with pytest.raises(psycopg.errors.UndefinedObject) as raised:
        db.call("senses", "crane")
    assert "mpvsm models default" in raised.value.diag.message_hint


def test_the_demo_gives_way_once(url, db, few_texts):
    for _ in range(2):
        build_texts(url, few_texts, "demo", gives_way=True)
        assert default(db) == ["demo"]
    train(url, "demo", "mine")
    assert default(db) == ["mine"]
    versions.set_default_model(db.connection, "demo")
    build_texts(url, few_texts, "demo", gives_way=True)
    train(url, "demo", "another")
    assert default(db) == ["demo"]


def test_rebuilding_keeps_one_earlier_version_with_its_own_text(url, db, few_texts):
    build_texts(url, with_cranes(2, few_texts), "m")
    with pytest.raises(BuildError, match="no earlier version"):
        versions.roll_back_model(db.connection, "m")
    build_texts(url, with_cranes(3, few_texts), "m")
    tables = len(footprint(db)[0])
    build_texts(url, with_cranes(4, few_texts), "m")
    assert len(footprint(db)[0]) == tables
    assert state(db) == (3, 4)
    versions.roll_back_model(db.connection, "m")
    assert state(db) == (2, 3)
    versions.roll_back_model(db.connection, "m")
    load(url, text_parts(with_cranes(5, few_texts)), "m")
    assert state(db) == (3, 4)
    train(url, "m", "m")
    assert state(db) == (4, 5)


def test_dropping_leaves_nothing_behind(url, db, few_texts):
    empty = footprint(db)
    build_texts(url, few_texts, "m")
    build_texts(url, few_texts, "m")
    with pytest.raises(BuildError, match="examples of: m"):
        versions.drop_corpus(db.connection, "m")
    versions.drop_model(db.connection, "m")
    assert db.rows("SELECT * FROM mpvsm.words") == []
    assert db.column("SELECT corpus FROM mpvsm.corpora") == ["m"]
    versions.drop_corpus(db.connection, "m")
    assert footprint(db) == empty


def test_an_open_transaction_holds_up_no_build_and_keeps_its_answers(url, db, few_texts):
    build_texts(url, with_cranes(2, few_texts), "m")
    with db.connection.transaction():
        db.connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        senses = db.call("senses", "crane")
        for count in (3, 4):
            build_texts(url, with_cranes(count, few_texts), "m")
        assert db.call("senses", "crane") == senses
        assert state(db) == (1, 2)
    assert state(db) == (3, 4)
    with open_connection(url) as connection:
        sweep(connection)
    assert [len(ids) for ids in footprint(db)[1:]] == [2, 2]


def test_unknown_names_are_told_the_known_ones(url, db, few_texts):
    build_texts(url, few_texts, "known")
    for change in (versions.set_default_model, versions.roll_back_model, versions.drop_model):
        with pytest.raises(UnknownModelError, match=r"(?s)absent.*known"):
            change(db.connection, "absent")
    with pytest.raises(UnknownCorpusError, match=r"(?s)absent.*known"):
        train(url, "absent", "m")
    for name in ("", " padded", "a\x00b", "n" * 5000):
        with pytest.raises(BuildError, match="can't be a name"):
            train(url, "known", name)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("method", "magic"),
        ("clusters", 0),
        ("clusters", "3"),
        ("clusters", 10**6),
        ("seed", -1),
        ("min_count", 0),
        ("context_weights", "raw"),
    ],
)
def test_a_bad_option_is_refused_by_name(name, value):
    with pytest.raises(BuildError, match=f"{name} can't be"):
        TrainingOptions(**{name: value})
