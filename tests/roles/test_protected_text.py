"""A table's text reaches only those who could read it there."""

import os
import re
import subprocess

import pytest

from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.errors import DatabaseError
from mpvsm_db.explorer.app import create_app
from tests.bi.sharing import db_command
from tests.roles.people import COLUMNS, SECRET, rows_if_allowed
from tests.sql.calls import CORPUS_CALLS, MODEL_CALLS, answer

ARGUMENTS = {
    "a": "charge",
    "b": "fee",
    "context": "the battery lost its charge",
    "model": "tickets",
}
WHOLE = "SELECT ON support.tickets"
# Every column that the caller may select, in any table or view of ours, and its statistics.
READABLE = """
    SELECT format('SELECT %I::text FROM %s', attname, c.oid::regclass)
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
    WHERE relnamespace::regnamespace::text ~ '^mpvsm' AND relkind IN ('r', 'p', 'v')
      AND has_column_privilege(c.oid, attnum, 'SELECT')
    UNION ALL
    SELECT 'SELECT s::text FROM pg_stats s WHERE schemaname ~ ''^mpvsm'''
"""


def everything_seen(db):
    return str([rows_if_allowed(db, query) for query in db.column(READABLE)]).lower()


def reads_text(office, login, after=""):
    with office.acting_as(login, after) as db:
        lines = rows_if_allowed(db, "SELECT 1 FROM mpvsm.concordance('charge', model => 'tickets')")
        assert bool(lines) == bool(rows_if_allowed(db, "TABLE mpvsm.tickets_tags"))
        return bool(lines)


@pytest.fixture(scope="module")
def insider(office):
    return office.hire(kind="curator", rights=WHOLE)


@pytest.mark.parametrize(
    ("kind", "rights"), [("reader", WHOLE), ("text_reader", None), ("curator", None)]
)
def test_no_column_gives_away_text_or_where_a_word_is(office, kind, rights):
    place = office.admin.value("SELECT max(examples[1])::text FROM mpvsm_store.senses")
    with office.acting_as(office.hire(kind=kind, rights=rights), "ANALYZE") as db:
        seen = everything_seen(db)
        assert "battery" in seen
        assert SECRET.lower() not in seen
        assert not re.search(rf"\b{place}\b", seen)
        assert not rows_if_allowed(db, "TABLE mpvsm_store.tags")
        for call in MODEL_CALLS:
            answer(db, call, **ARGUMENTS)
        assert db.call("lookup", SECRET, "tickets")[0].occurrences is None


def test_someone_who_can_read_the_table_gets_what_the_owner_does(office, insider):
    expected = [answer(office.admin, call, **ARGUMENTS) for call in CORPUS_CALLS]
    with office.acting_as(insider) as db:
        assert SECRET.lower() in everything_seen(db)
        assert [answer(db, call, **ARGUMENTS) for call in CORPUS_CALLS] == expected
        assert db.scalar("undo_sense_edit", None, "tickets")


def test_the_others_are_told_why_and_keep_the_model(office):
    curator = office.hire(kind="curator")
    with office.client(curator) as db:
        for call in ("concordance('charge')", "typical_uses('charge')", "undo_sense_edit()"):
            with pytest.raises(DatabaseError, match=r"can read all rows of support\.tickets"):
                db.sql(f"SELECT mpvsm.{call}")
        assert db.sql("SELECT 1 FROM mpvsm.sense_trends")
        db.sql("SELECT mpvsm.block_synonym('charge', 'fee')")
        db.sql("SELECT mpvsm.undo_synonym_edit('charge', 'fee')")
    page = create_app(office.url_of(curator), None).test_client().get("/word?q=charge")
    assert "carriage" in page.text
    assert SECRET not in page.text


@pytest.mark.parametrize(
    ("columns", "may"),
    [("id, opened, product, body", True), ("opened, product, body", False), ("id, body", False)],
)
def test_every_column_that_was_read_counts(office, columns, may):
    login = office.hire(kind="text_reader", rights=f"SELECT ({columns}) ON support.tickets")
    assert reads_text(office, login) == may


@pytest.mark.parametrize(
    ("change", "may"),
    [
        ("ALTER TABLE support.tickets ENABLE ROW LEVEL SECURITY", False),
        ("REVOKE USAGE ON SCHEMA support FROM PUBLIC", False),
        ("DROP TABLE support.tickets", False),
        ("ALTER TABLE support.tickets RENAME TO old", False),
        ("ALTER TABLE support.tickets OWNER TO {login}", False),
        ("{moved} CREATE TABLE support.tickets (); {granted}", True),
        ("{moved} CREATE VIEW support.tickets AS TABLE support.old; {granted}", True),
        ("{moved} CREATE VIEW support.tickets WITH (security_invoker) {view}", False),
        ("{moved} CREATE VIEW support.tickets WITH (security_barrier) {view}", False),
        (
            "{moved} ALTER TABLE support.old ENABLE ROW LEVEL SECURITY;"
            " CREATE VIEW support.tickets {view}",
            False,
        ),
    ],
)
def test_it_follows_what_becomes_of_the_source(office, insider, change, may):
    moved = f"ALTER TABLE support.tickets RENAME TO old; REVOKE ALL ON support.old FROM {insider};"
    granted = f"GRANT {WHOLE} TO {insider}"
    view = f"AS TABLE support.old; {granted}"
    change = change.format(login=insider, moved=moved, granted=granted, view=view)
    assert reads_text(office, insider, change) == may


def test_the_owner_can_open_it_until_it_comes_from_another_table(office):
    reader, owner = office.hire(kind="text_reader"), office.url_of(office.owner)
    office.run(
        "CREATE TABLE support.few AS TABLE support.tickets LIMIT 5;"
        "CREATE TABLE support.other AS TABLE support.few;"
        f"GRANT SELECT ON support.few, support.other TO {office.builder}"
    )

    def documents():
        with office.acting_as(reader) as db:
            return db.value("SELECT count(*) FROM mpvsm.documents")

    with office.client(office.builder) as db:
        db.load("table:support.few", corpus="few", **COLUMNS)
        assert documents() == 0
        refused = db_command("roles", "--db", office.url_of(reader), "--open", "few", status=1)
        assert "Connect as" in refused.stderr
        db_command("roles", "--db", owner, "--open", "few")
        db.load("table:support.few", corpus="few", **COLUMNS)
        assert documents() == 5
        db_command("roles", "--db", owner, "--protect", "few")
        assert documents() == 0
        db_command("roles", "--db", owner, "--open", "few")
        db.load("table:support.other", corpus="few", **COLUMNS)
        assert documents() == 0
        db.load(["From no table."], corpus="few")
        assert documents() == 1
        db.drop_corpus("few")


def test_sharing_says_which_text_stays_closed(office):
    owner = office.url_of(office.owner)
    shared = db_command("share", "--db", owner, "--text")
    office.logins.append(office.roles.login)
    assert "text of 'tickets' only if" in shared.stderr
    assert not reads_text(office, office.roles.login)


def test_an_upgrade_protects_earlier_corpora(office, insider):
    forget = "UPDATE mpvsm_store.corpus_versions SET source_tables = NULL"
    outsider = office.hire(kind="text_reader")
    assert reads_text(office, outsider, forget)
    office.run(forget)
    db_command("upgrade", "--db", office.url_of(office.owner))
    assert (reads_text(office, outsider), reads_text(office, insider)) == (False, True)


@pytest.mark.skipif(
    "MPVSM_TEST_DATABASE_URL" in os.environ, reason="it takes that server's pg_dump"
)
def test_it_outlasts_a_dump(office, insider, empty_url):
    programs = LocalServer().psql.parent
    dump, restore = (programs / name for name in ("pg_dump", "pg_restore"))
    archive = subprocess.check_output([dump, "--format=custom", office.url])
    subprocess.run([restore, "--dbname", empty_url], input=archive, check=True)
    with open_connection(empty_url) as connection:
        for login, documents in ((office.roles.text_reader, 0), (insider, 601)):
            connection.execute(f"SET ROLE {login}")
            assert connection.execute("TABLE mpvsm.documents").rowcount == documents
        name = connection.info.dbname
    # The office's roles can't be dropped while the copy names them.
    office.run(f"DROP DATABASE {name} WITH (FORCE)")


def test_row_security_leaves_a_words_tags_their_index(office, insider):
    with office.acting_as(insider, "SET LOCAL enable_seqscan = off") as db:
        plan = "\n".join(db.column("EXPLAIN SELECT * FROM mpvsm.sense_tags WHERE word = 'charge'"))
    assert re.search(r"Index Cond: .*CASE.*'charge'", plan)
