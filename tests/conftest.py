"""A real PostgreSQL server for the whole run, and fresh databases on it."""

import os
import re
import secrets

import pytest

from mpvsm_db.db.connection import open_connection, resolve_url
from mpvsm_db.db.local_server import LocalServer


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keep every test away from the user's own server and database."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MPVSM_HOME", str(home))
        patch.delenv("MPVSM_DATABASE_URL", raising=False)
        yield home
    LocalServer(home).remove()


@pytest.fixture(scope="session")
def server_url(private_home):
    """A superuser's URL: MPVSM_TEST_DATABASE_URL, else that of a private local server."""
    return resolve_url(os.environ.get("MPVSM_TEST_DATABASE_URL"))


@pytest.fixture(scope="session")
def create_database(server_url):
    """A function that makes an empty database and returns its URL."""
    names = []

    def create(options=""):
        name = f"mpvsm_test_{secrets.token_hex(6)}"
        with open_connection(server_url) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        names.append(name)
        return re.sub(r"(://[^/?]*)[^?]*", rf"\1/{name}", server_url, count=1)

    yield create
    # A private server is deleted whole.
    if os.environ.get("MPVSM_TEST_DATABASE_URL"):
        with open_connection(server_url) as connection:
            for name in names:
                connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@pytest.fixture
def database_url(create_database):
    """The URL of an empty database."""
    return create_database()
