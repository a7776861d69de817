"""What the shared login can read, and that it can change nothing."""

import pandas as pd
import psycopg
import pytest
import sqlalchemy

import mpvsm_db
from mpvsm_db.db import roles
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.migrations import upgrade
from tests.bi.sharing import db_command, share
from tests.bi.tickets import build_tickets
from tests.building import in_process
from tests.queries import Asker
from tests.sql.calls import CALLS, CORPUS_CALLS, MODEL_CALLS, WIKI_CALLS, WRITING_FUNCTIONS, answer

TEXT_VIEWS = {
    *("documents", "corpus_words", "sense_tags", "tickets_tags", "sense_edits"),
    *("wiki_pages", "wiki_links", "wiki_categories", "wiki_category_edges"),
}
ARGUMENTS = {
    "a": "charge",
    "b": "fee",
    "context": "the battery lost its charge",
    "model": "tickets",
}
EDITS = [
    "approve_synonym('charge', 'levy')",
    "block_synonym('charge', 'fee')",
    "undo_synonym_edit('refund', 'money back')",
    "rename_sense(min(sense_id), 'x') FROM mpvsm.senses('charge')",
    "merge_senses(max(sense_id), min(sense_id)) FROM mpvsm.senses('charge')",
    "hide_sense(min(sense_id)) FROM mpvsm.senses('charge')",
    "add_sense('charge', 'x', ARRAY['courier parcel charge van', 'depot charge tracking box',"
    " 'charge doorstep late shipment'])",
    "undo_sense_edit()",
]


@pytest.fixture
def log_in(tickets_url):
    connections = []

    def log_in(option):
        connections.append(open_connection(share("--db", tickets_url, option)["URL"]))
        return Asker(connections[-1])

    yield log_in
    for connection in connections:
        connection.close()


def views_of(db):
    return set(db.column("SELECT viewname FROM pg_views WHERE schemaname = 'mpvsm'"))


def is_refused(db, statement):
    try:
        with db.connection.transaction(force_rollback=True):
            db.connection.execute(statement)
    except psycopg.errors.InsufficientPrivilege:
        return True
    return False


def test_what_is_built_after_sharing_can_be_read_at_once(empty_url):
    url = share("--db", empty_url, "--text")["URL"]
    with mpvsm_db.connect(empty_url) as db, in_process():
        build_tickets(db, count=120)
    with mpvsm_db.connect(url) as db:
        assert db.sql("SELECT product, label FROM mpvsm.tickets_tags")


def test_with_text_every_function_answers_as_for_the_owner(owner, log_in):
    login = log_in("--text")
    for call in CALLS:
        assert answer(login, call, **ARGUMENTS) == answer(owner, call, **ARGUMENTS), call
    for call in (call.replace("NULL, model", "'wiki'") for call in WIKI_CALLS):
        words = {"a": "birds" if "ancestors" in call else "animals", "b": "heron"}
        assert answer(login, call, **words) == answer(owner, call, **words) != [], call


def test_without_text_only_the_text_is_closed(owner, log_in):
    log_in("--text")
    login = log_in("--no-text")
    closed = {view for view in views_of(owner) if is_refused(login, f"TABLE mpvsm.{view}")}
    assert closed == TEXT_VIEWS
    for call in MODEL_CALLS:
        assert answer(login, call, **ARGUMENTS) == answer(owner, call, **ARGUMENTS), call
    for call in CORPUS_CALLS:
        if not call.startswith("lookup"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                answer(login, call, **ARGUMENTS)


def test_the_python_client_works_as_the_login(tickets_url):
    with mpvsm_db.connect(share("--db", tickets_url, "--no-text")["URL"]) as db:
        assert len(db.model().senses("charge")) == 2


def test_it_can_write_nothing_even_outside_a_read_only_transaction(owner, log_in):
    login = log_in("--text")
    assert login.value("SHOW transaction_read_only") == "on"
    login.connection.execute("SET default_transaction_read_only = off")
    assert {edit.partition("(")[0] for edit in EDITS} == WRITING_FUNCTIONS
    writes = [
        *(f"SELECT mpvsm.{edit}" for edit in EDITS),
        *(f"CREATE TABLE {schema}.t ()" for schema in ("public", "mpvsm", "mpvsm_store")),
        "CREATE TEMPORARY TABLE t ()",
        "CREATE SCHEMA s",
        "SELECT lo_from_bytea(0, 'x')",
        "DELETE FROM mpvsm.corpus_views",
    ]
    assert [statement for statement in writes if not is_refused(login, statement)] == []
    assert not login.column(
        "SELECT relname FROM pg_class WHERE relnamespace::regnamespace::text ~ '^mpvsm'"
        " AND relkind IN ('r', 'p', 'v')"
        " AND has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER')"
    )


def test_a_curator_can_make_every_edit(tickets_url, owner):
    curator = roles.roles_of(owner.connection).curator
    assert curator in db_command("roles", "--db", tickets_url).stdout
    owner.connection.execute(f"SET ROLE {curator}")
    assert [edit for edit in EDITS if is_refused(owner, f"SELECT mpvsm.{edit}")] == []


def test_an_upgrade_renews_the_rights(owner, log_in):
    login, reader = log_in("--no-text"), roles.roles_of(owner.connection).reader
    owner.connection.execute(f"REVOKE ALL ON mpvsm.words, mpvsm_store.words FROM {reader}")
    assert is_refused(login, "TABLE mpvsm.words")
    upgrade(owner.connection)
    assert not is_refused(login, "TABLE mpvsm.words")


@pytest.mark.filterwarnings("error")
def test_sqlalchemy_reflects_and_pandas_reads_every_view(tickets_url, owner):
    url = share("--db", tickets_url, "--text")["URL"]
    engine = sqlalchemy.create_engine(
        url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sqlalchemy.NullPool
    )
    metadata = sqlalchemy.MetaData(schema="mpvsm")
    metadata.reflect(engine, views=True)
    assert {view.name for view in metadata.tables.values()} == views_of(owner)
    for view in metadata.tables.values():
        assert view.comment
        assert not {column.type.python_type for column in view.columns} & {list, dict, object}
        frame = pd.read_sql(sqlalchemy.select(view), engine)
        assert list(frame.columns) == view.columns.keys()
        assert len(frame) == owner.value(f"SELECT count(*) FROM {view.fullname}")
