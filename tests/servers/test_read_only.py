"""A hot standby, and read-only transactions on a primary."""

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

import mpvsm_db
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.schema_version import VERSION_TABLE, installed_version
from mpvsm_db.errors import DatabaseError
from mpvsm_db.explorer.app import create_app
from tests.building import in_process
from tests.servers import hosts
from tests.servers.tour import ROWS, answers, build, command

WRITES = {
    "build": build,
    "sync": lambda db: db.sync("planted", ROWS),
    "tag": lambda db: db.model().tag("heron"),
    "rename": lambda db: db.model().rename_sense(db.model().senses("crane")[0].sense_id, "new"),
    "approve": lambda db: db.model().approve_synonym("crane", "stork"),
    "default": lambda db: db.set_default_model("wiki"),
    "roll back": lambda db: db.roll_back_model("planted"),
    "drop": lambda db: db.drop_model("wiki"),
}


@pytest.fixture(scope="module")
def standby(primary, tenant):
    with hosts.standby_of(primary) as host:
        yield host


@pytest.fixture(params=["standby", "by default"])
def url(request, primary, tenant):
    if request.param == "standby":
        return request.getfixturevalue("standby").url(tenant, tenant)
    return make_conninfo(primary.url(tenant, tenant), options="-c default_transaction_read_only=on")


def test_sql_answers_as_ever(url, expected):
    assert answers(url) == expected


def test_the_client_and_the_commands_answer(url, tmp_path):
    with mpvsm_db.connect(url) as db:
        assert "mine" in [sense.label for sense in db.model().senses("crane")]
    assert "mine" in command(url, "senses", "crane")
    assert "planted" in command(url, "models", "list")
    assert "note    A connection that can write" in command(url, "db", "doctor")


def test_the_explorer_shows_a_standby_and_explains_a_refused_edit(standby, tenant):
    site = create_app(standby.url(tenant, tenant), None).test_client()
    assert [site.get(page).status_code for page in ("/", "/models")] == [200, 200]
    assert "mine" in site.get("/word?q=crane").text
    form = {"action": "block", "q": "crane", "synonym": "stork"}
    refused = site.post("/edit", data=form, headers={"Origin": "http://localhost"})
    assert refused.status_code == 400
    assert "read-only" in refused.text


@pytest.mark.parametrize("write", WRITES)
def test_a_write_is_sent_to_the_primary(url, write):
    with mpvsm_db.connect(url) as db, in_process():
        with pytest.raises(DatabaseError, match=r"(?s)read-only.*on the primary"):
            WRITES[write](db)
        assert len(db.models()) == 3


def test_other_functions_are_not_reloaded_by_one_who_only_reads(primary, standby, tenant):
    url = primary.url(tenant, tenant)
    primary.administer(f"COMMENT ON TABLE {VERSION_TABLE} IS 'other'", database=tenant)
    try:
        hosts.catch_up(standby, primary)
        with psycopg.connect(url) as lent:
            lent.read_only = True
            for target in (lent, standby.url(tenant, tenant)):
                with pytest.raises(DatabaseError, match="`mpvsm db upgrade` on the primary"):
                    mpvsm_db.connect(target)
        with open_connection(url) as connection:
            assert installed_version(connection).sql_hash == "other"
    finally:
        command(url, "db", "upgrade")
    hosts.catch_up(standby, primary)
    assert "mine" in command(standby.url(tenant, tenant), "senses", "crane")


def test_a_lent_read_only_transaction_answers(primary, tenant):
    with psycopg.connect(primary.url(tenant, tenant)) as lent:
        lent.execute("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE, READ ONLY")
        db = mpvsm_db.connect(lent)
        with pytest.raises(DatabaseError, match="read-only"):
            WRITES["rename"](db)
        chosen = "SELECT current_setting('mpvsm.model')"
        assert db.sql(chosen, model="wiki") == [("wiki",)]
        assert db.sql(chosen) == [("",)]
