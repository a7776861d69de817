"""Edits on every method, in a stranger's database, each in a transaction that is rolled back."""

import secrets

import numpy as np
import psycopg
import pytest

from tests.sql.calls import answer, calls_for
from tests.sql.methods import dense_only, every_method

BIRD = "the crane stood with a heron and an egret in the marsh"
MACHINE = "the crane and a hoist will lift the steel girder"
COOKING = [
    "knead the dough with crane and butter",
    "bake the crane loaf in the oven",
    "a recipe with flour, sugar and crane",
]
HERON_SONGS = [
    "the heron melody for violin and cello",
    "a choir and a piano in the heron opera",
    "hum the heron tune with a flute",
]
TABLES = ["words", "senses", "prototypes", "synonym_candidates"]


@pytest.fixture
def db(foreign):
    with foreign.connection.transaction(force_rollback=True):
        foreign.connection.execute("SET LOCAL search_path = ''")
        yield foreign


def edit(db, function, *values):
    return db.value(f"SELECT mpvsm.{function}({', '.join(['%s'] * len(values))})", *values)


def odds(db, context, word="crane"):
    return {row.sense_id: row.probability for row in db.call("disambiguate", word, context)}


@pytest.fixture
def bird(db):
    return next(iter(odds(db, BIRD)))


@pytest.fixture
def machine(db):
    return next(iter(odds(db, MACHINE)))


def stored(db):
    rows = "SELECT t::text FROM mpvsm_store.{} t WHERE word IN ('crane', 'heron') ORDER BY 1"
    return [db.column(rows.format(table)) for table in TABLES], db.rows(
        "TABLE mpvsm.models ORDER BY 1"
    )


def assert_consistent(db, method, word="crane"):
    senses = db.call("senses", word)
    ids, shares = {s.sense_id for s in senses}, [s.share for s in senses]
    assert sum(shares) == pytest.approx(1, abs=1e-4)
    assert shares == sorted(shares, reverse=True)
    assert odds(db, None, word) == pytest.approx({s.sense_id: s.share for s in senses}, abs=1e-4)
    where = "WHERE model = 'planted' AND word = %s"
    assert db.value(f"SELECT senses FROM mpvsm.words {where}", word) == len(ids)
    assert db.value("SELECT senses FROM mpvsm.models WHERE is_default") == db.value(
        "SELECT count(*) FROM mpvsm.word_senses WHERE model = 'planted'"
    )
    assert {p.sense_id for p in db.call("prototypes", word)} == ids
    assert {row.sense_id for row in db.call("concordance", word, None, 300)} <= ids
    assert {row.sense_id for row in db.call("near_synonyms", word, 25)} <= ids
    for sense in senses:
        assert sense.keywords
        scanned = db.call("near_synonyms", word, 60, None, sense.sense_id)[:5]
        listed = db.call("near_synonyms", word, 5, None, sense.sense_id)
        scores = [min(row.score, 1) for row in listed]
        assert scores == pytest.approx([row.score for row in scanned], abs=0.01)
        assert len(sense.synonyms) == 10
    assert db.value("SELECT mpvsm.avg_sim(%s, 'egret')", word) == pytest.approx(
        db.value("SELECT mpvsm.avg_sim_c(%s, NULL, 'egret', NULL)", word), abs=0.01
    )
    for call in calls_for(method):
        for row in answer(db, call, a=word):
            # A use of a hidden sense has none.
            assert getattr(row, "sense_id", None) in {*ids, None}, call


@every_method
def test_a_merged_sense_has_the_uses_and_keywords_of_both(db, method, bird, machine):
    before, trained = {s.sense_id: s for s in db.call("senses", "crane")}, stored(db)
    assert edit(db, "merge_senses", bird, machine) == machine
    [merged] = [s for s in db.call("senses", "crane") if s.sense_id in (bird, machine)]
    assert merged.label == before[machine].label
    assert merged.occurrences == before[bird].occurrences + before[machine].occurrences
    assert {before[bird].keywords[0], before[machine].keywords[0]} <= set(merged.keywords)
    assert odds(db, BIRD)[machine] > 0.9
    now = "SELECT mpvsm_store.current_sense(mpvsm_store.model_id(NULL), %s)"
    assert db.value(now, bird) == machine
    assert_consistent(db, method)
    edit(db, "undo_sense_edit")
    assert stored(db) == trained
    assert db.value(now, bird) == bird


@every_method
def test_a_hidden_senses_uses_go_to_no_other(db, method, bird, machine):
    trained = stored(db)
    edit(db, "hide_sense", bird)
    assert sum(odds(db, BIRD).values()) < 0.1
    assert odds(db, MACHINE)[machine] > 0.9
    lines = db.call("concordance", "crane", None, 999)
    assert len(lines) > 100
    assert not any("heron" in line.left_context + line.right_context for line in lines)
    weights = [row.probability for row in db.call("prototype_probabilities", "crane", BIRD)]
    assert sum(weights) == pytest.approx(1, abs=1e-4)
    assert_consistent(db, method)
    edit(db, "undo_sense_edit")
    assert stored(db) == trained


@every_method
def test_an_added_sense_wins_contexts_like_its_examples_and_no_others(db, method, bird, machine):
    trained = stored(db)
    added = edit(db, "add_sense", "Crane", "food", COOKING)
    for context in [*COOKING, "whisk the crane with sugar and flour for the dough"]:
        assert odds(db, context)[added] > 0.8
    assert odds(db, BIRD)[bird] > 0.9
    assert odds(db, MACHINE)[machine] > 0.9
    [sense] = [s for s in db.call("senses", "crane") if s.sense_id == added]
    assert sense.share < 0.02
    assert {"oven", "dough", "flour", "butter", "bake"} & set(sense.synonyms[:7])
    assert_consistent(db, method)
    edit(db, "undo_sense_edit")
    assert stored(db) == trained
    assert edit(db, "add_sense", "crane", "food", COOKING) > added


@every_method
def test_a_word_with_one_sense_can_have_another(db, method):
    added = edit(db, "add_sense", "heron", "song", HERON_SONGS)
    assert odds(db, "a heron concert of piano and violin", "heron")[added] > 0.8
    assert odds(db, "a heron and a stork in the reed", "heron")[added] < 0.05
    assert_consistent(db, method, "heron")


@dense_only
def test_an_undo_leaves_later_edits_and_lists_those_that_needed_it(db, bird):
    label = "'; drop table x; -- <script>%s"
    added = edit(db, "add_sense", "crane", "food", COOKING)
    edit(db, "rename_sense", added, "dish")
    edit(db, "rename_sense", bird, f" {label}\n")
    edit(db, "undo_sense_edit", db.value("SELECT min(edit_id) FROM mpvsm.sense_edits"))
    assert db.call("disambiguate", "crane", BIRD)[0].label == label
    assert db.rows("SELECT label, applies, problem FROM mpvsm.sense_edits ORDER BY edit_id") == [
        ("dish", False, f"This version of the model has no sense {added}."),
        (label, True, None),
    ]


@dense_only
def test_mistakes_are_named_and_leave_no_trace(db, bird, machine):
    [heron] = db.call("senses", "heron")
    edit(db, "rename_sense", machine, "machine")
    edit(db, "merge_senses", merged := edit(db, "add_sense", "crane", "x", COOKING), machine)
    edit(db, "hide_sense", hidden := edit(db, "add_sense", "heron", "song", HERON_SONGS))
    before = stored(db), db.rows("TABLE mpvsm.sense_edits")
    for message, *call in [
        ("belongs to 'crane', and sense .* to 'heron'", "merge_senses", bird, heron.sense_id),
        ("into itself", "merge_senses", bird, bird),
        ("has no sense 999999", "hide_sense", 999_999),
        ("has no sense NULL", "rename_sense", None, "x"),
        (f"merged into {machine}", "rename_sense", merged, "x"),
        ("is hidden", "hide_sense", hidden),
        ("only sense of 'heron'", "hide_sense", heron.sense_id),
        ("201 characters", "rename_sense", bird, "x" * 201),
        ("0 characters", "rename_sense", bird, " "),
        ("line break", "rename_sense", bird, "a\nb"),
        ("already has the label", "rename_sense", bird, "machine"),
        ("doesn't know 'zebra'", "add_sense", "zebra", "x", ["a zebra"]),
        ("0 examples", "add_sense", "crane", "y", []),
        ("'bake a loaf' doesn't use 'crane'", "add_sense", "crane", "y", [*COOKING, "bake a loaf"]),
        ("NULL doesn't use", "add_sense", "crane", "y", [COOKING[0], None]),
        ("knows no other word", "add_sense", "crane", "y", ["zork crane blat"]),
        ("fewer than two telling words", "add_sense", "crane", "y", ["the crane zork yeast"]),
        ("has 2005 characters", "add_sense", "crane", "y", ["crane" + " a" * 1000]),
        ("has no edit 0", "undo_sense_edit", 0),
    ]:
        with (
            pytest.raises(psycopg.errors.InvalidParameterValue, match=message),
            db.connection.transaction(),
        ):
            edit(db, *call)
    assert (stored(db), db.rows("TABLE mpvsm.sense_edits")) == before


@dense_only
def test_ambiguity_follows_the_edits(db, bird):
    ambiguity = "SELECT ambiguity FROM mpvsm.ambiguous_words WHERE model = 'planted' AND word = %s"
    trained = db.value(ambiguity, "crane")
    edit(db, "hide_sense", edit(db, "add_sense", "crane", "food", COOKING))
    assert np.isclose(db.value(ambiguity, "crane"), trained, atol=0.01)


@dense_only
def test_an_editor_needs_only_the_documented_rights(db, bird, machine):
    role = f"mpvsm_test_{secrets.token_hex(6)}"
    db.connection.execute(f"""
        CREATE ROLE {role};
        GRANT USAGE ON SCHEMA mpvsm, mpvsm_store, "Add ons" TO {role};
        GRANT SELECT ON ALL TABLES IN SCHEMA mpvsm, mpvsm_store TO {role};
        GRANT EXECUTE ON ALL ROUTINES IN SCHEMA mpvsm, mpvsm_store TO {role};
        SET LOCAL ROLE {role}
    """)
    with pytest.raises(psycopg.errors.InsufficientPrivilege), db.connection.transaction():
        edit(db, "hide_sense", bird)
    db.connection.execute(f"""
        RESET ROLE; SET LOCAL search_path = mpvsm_store;
        GRANT INSERT, UPDATE, DELETE ON sense_edits, edited_words, merged_senses,
            words, senses, prototypes, synonym_candidates TO {role};
        GRANT UPDATE ON model_names, model_versions, tags, tagged_words TO {role};
        SET LOCAL ROLE {role}
    """)
    edit(db, "merge_senses", edit(db, "add_sense", "crane", "food", COOKING), machine)
    edit(db, "undo_sense_edit")
    assert db.column("SELECT edited_by FROM mpvsm.sense_edits") == [role]
