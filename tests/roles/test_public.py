"""PUBLIC has nothing, and those who came in as PUBLIC lose nothing."""

from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.migrations import ensure_installed, upgrade
from tests.queries import Asker

GRANTED_TO_PUBLIC = """
    SELECT name FROM (
        SELECT oid, nspname, nspacl FROM pg_namespace
        UNION ALL
        SELECT relnamespace, relname, relacl FROM pg_class
        UNION ALL
        SELECT relnamespace, relname, attacl FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
        UNION ALL
        SELECT pronamespace, proname, coalesce(proacl, acldefault('f', proowner)) FROM pg_proc
        UNION ALL
        -- Other than the types of rows, and arrays of those.
        SELECT typnamespace, typname, coalesce(typacl, acldefault('T', typowner)) FROM pg_type
        WHERE typrelid = 0 AND typelem = 0
    ) AS objects (schema, name, acl), aclexplode(acl)
    WHERE schema::regnamespace::text IN ('mpvsm', 'mpvsm_store') AND grantee = 0
"""


def test_a_new_install_grants_nothing(empty_url):
    with open_connection(empty_url) as connection:
        ensure_installed(connection)
        assert Asker(connection).column(GRANTED_TO_PUBLIC) == []


def test_nor_does_a_build_under_a_hosts_default_privileges(office):
    assert office.admin.column(GRANTED_TO_PUBLIC) == []


def test_an_upgrade_closes_public_and_keeps_grants_made_by_hand(office):
    everything = "SELECT ON ALL TABLES IN SCHEMA mpvsm, mpvsm_store"
    analyst = office.hire(rights=everything)
    auditor = office.hire("IN ROLE pg_read_all_data")
    office.run(
        f"GRANT SELECT ON support.tickets TO {analyst};"
        f"REVOKE ALL ON mpvsm_store.located_senses FROM {analyst};"
        "GRANT USAGE ON SCHEMA mpvsm, mpvsm_store TO PUBLIC; GRANT SELECT ON mpvsm.words TO PUBLIC;"
        "GRANT EXECUTE ON ALL ROUTINES IN SCHEMA mpvsm, mpvsm_store TO PUBLIC"
    )
    with open_connection(office.url_of(office.owner)) as owner:
        upgrade(owner)
    assert office.admin.column(GRANTED_TO_PUBLIC) == []
    expected = office.admin.call("concordance", "charge")
    for login in (analyst, auditor):
        with office.acting_as(login) as db:
            assert db.call("concordance", "charge") == expected
    # Row security doesn't cover the partitions that were granted along with the rest.
    assert not office.admin.column(
        "SELECT relname FROM pg_class WHERE relname ~ '^(passages|documents)_[0-9]+$'"
        " AND has_table_privilege(%s, oid, 'SELECT')",
        analyst,
    )
