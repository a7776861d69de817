"""pg_dump, and a restore under another name and owner."""

import pytest

from mpvsm_db.db.connection import open_connection
from tests.db.catalog import catalog
from tests.servers.tour import answers, change, command


@pytest.mark.parametrize("form", ["plain", "custom"])
def test_a_restored_database_answers_alike_and_is_rebuilt(primary, tenant, expected, form):
    dump, name = primary.folder / form, primary.rent()
    url = primary.url(name, name)
    ours = ["--schema=mpvsm", "--schema=mpvsm_store", "--no-owner", "--no-privileges"]
    primary.run("pg_dump", f"--format={form}", f"--file={dump}", *ours, primary.url(tenant, tenant))
    if form == "plain":
        primary.run("psql", "--quiet", "--set=ON_ERROR_STOP=1", f"--file={dump}", url)
    else:
        primary.run("pg_restore", "--jobs=3", "--no-owner", f"--dbname={url}", dump)
    assert "FAILED" not in command(url, "db", "doctor")
    assert answers(url) == expected
    command(url, "db", "upgrade")
    with open_connection(url) as restored, open_connection(primary.url(tenant, tenant)) as first:
        assert catalog(restored) == catalog(first)
    change(url)


def test_an_administrator_s_dump_of_the_whole_database_keeps_its_owner(primary, tenant, expected):
    dump = primary.folder / "whole"
    primary.run("pg_dump", "--format=custom", f"--file={dump}", primary.url(tenant))
    primary.administer("CREATE DATABASE whole")
    primary.run("pg_restore", "--single-transaction", f"--dbname={primary.url('whole')}", dump)
    assert answers(primary.url("whole", tenant)) == expected
