"""A builder can do every job, and can plant nothing that the owner would run."""

import pytest

from mpvsm_db.db.roles import refuse_builders_sources
from mpvsm_db.errors import SourceError
from tests.bi.tickets import tickets
from tests.building import load
from tests.roles.people import rows_if_allowed
from tests.wikis import planted_pages, wiki_parts

TABLES = "SELECT relname FROM pg_class WHERE relnamespace::regnamespace::text ~ '^mpvsm' ORDER BY 1"


def test_builders_share_each_others_and_the_owners_work(office):
    before, rows = office.admin.column(TABLES), tickets(150)
    with office.client(office.owner) as db:
        db.build(rows, name="shared", text="body", id="id", keep="product").tag("charge")
    with office.client(office.builder) as db:
        db.build(rows[:140], name="shared", text="body", id="id", keep="topic")
    with office.client(office.hire(kind="builder")) as db:
        assert db.sync("shared", rows[5:]).added == 10
        assert db.sql("SELECT topic FROM mpvsm.shared_tags")
        db.roll_back_model("shared")
        db.train(corpus="shared", name="second").tag("battery")
        db.drop_model("second")
        db.drop_model("shared")
        db.drop_corpus("shared")
    assert office.admin.column(TABLES) == before


def test_a_builder_loads_a_wiki_and_its_tables_are_analysed(office, small_texts, tmp_path):
    pages = planted_pages(small_texts[:24])
    load(office.url_of(office.builder), wiki_parts(tmp_path, pages), "wiki")
    assert office.admin.rows("SELECT FROM pg_stats WHERE tablename ~ '^wiki_links_'")
    with office.client(office.builder) as db:
        db.drop_corpus("wiki")


def test_a_builder_owns_nothing_and_can_add_no_code(office):
    names = [office.builder, office.roles.builder]
    owned = "SELECT FROM pg_shdepend WHERE deptype = 'o' AND refobjid::regrole::text = ANY (%s)"
    assert not office.admin.rows(owned, names)
    passages = office.admin.value(
        "SELECT min(inhrelid)::regclass::text FROM pg_inherits"
        " WHERE inhparent = 'mpvsm_store.passages'::regclass"
    )
    statements = [
        "CREATE FUNCTION mpvsm.f() RETURNS int RETURN 1",
        "CREATE FUNCTION mpvsm_store.f() RETURNS int RETURN 1",
        f"ALTER TABLE {passages} ADD CHECK (true)",
        f"CREATE TRIGGER t BEFORE UPDATE ON {passages}"
        " EXECUTE FUNCTION suppress_redundant_updates_trigger()",
        "SELECT mpvsm_store.create_table('t_1', '{a}', '{support.tickets}', '{}', false)",
        "INSERT INTO mpvsm_store.corpus_views VALUES ('models', 'tickets', '')",
    ]
    with office.acting_as(office.builder) as db:
        assert [each for each in statements if rows_if_allowed(db, each) is not None] == []


@pytest.mark.parametrize("name", ["passages", "t_1; SELECT 1", "support.tickets_1"])
def test_only_a_versions_table_can_be_dropped(office, name):
    with office.acting_as(office.builder) as db, pytest.raises(Exception, match="not the table"):
        db.rows("SELECT mpvsm_store.drop_table(%s)", name)


def test_a_type_of_a_builders_own_is_shown_as_text(office):
    own = f"CREATE DOMAIN support.mine AS int; ALTER DOMAIN support.mine OWNER TO {office.builder}"
    with office.acting_as(office.owner, f"{own}; CREATE DOMAIN support.theirs AS int") as db:
        kinds = ["support.mine", "support.theirs", "numeric(9,2)", "int --"]
        shown = db.column("SELECT mpvsm_store.trusted_type(unnest(%s::text[]))", kinds)
    assert shown == ["text", "support.theirs", "numeric(9,2)", "text"]


def test_the_owner_is_warned_off_a_source_that_a_builder_named(office):
    recorded = ["table:support.tickets"]
    with office.acting_as(office.builder) as db:
        db.connection.execute("UPDATE mpvsm_store.corpus_versions SET source_by = NULL")
        refuse_builders_sources(db.connection, "tickets", recorded)
        db.connection.execute("RESET ROLE")
        with pytest.raises(SourceError, match="A builder named"):
            refuse_builders_sources(db.connection, "tickets", recorded)
        db.connection.execute(
            """UPDATE mpvsm_store.corpus_versions SET source = source || '{"a": 1}'"""
        )
        refuse_builders_sources(db.connection, "tickets", recorded)


def test_the_owners_sync_takes_a_builders_source_only_by_name(office):
    office.run(f"GRANT SELECT ON support.tickets TO {office.owner}")
    with office.client(office.owner) as db:
        with pytest.raises(SourceError, match="A builder named"):
            db.sync("tickets")
        assert db.sync("tickets", "table:support.tickets").unchanged == 601
    with office.client(office.builder) as db:
        assert db.sync("tickets").unchanged == 601


def test_execute_on_everything_makes_no_one_a_builder(office):
    curator = office.roles.curator
    grant = f"GRANT EXECUTE ON ALL ROUTINES IN SCHEMA mpvsm_store TO {curator}"
    with office.acting_as(curator, grant) as db:
        for call in ("drop_table('passages_1')", "drop_corpus_views('tickets', true)"):
            assert rows_if_allowed(db, f"SELECT mpvsm_store.{call}") is None
