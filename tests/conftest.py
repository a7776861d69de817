"""A real PostgreSQL server for the whole run, fresh databases on it, and shared corpora."""

import os
import re
import secrets
from pathlib import Path

import pytest
from hypothesis import settings

import mpvsm_db
from mpvsm_db.db.connection import open_connection, resolve_url
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.db.migrations import ensure_installed
from mpvsm_db.loaders import plan_parts
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training.builds import build
from tests.planted import planted_texts

DEMO_DUMP = Path(mpvsm_db.__file__).parent / "demo" / "wikipedia-excerpt.xml.bz2"

# Every run tries the same examples, so a failure is a change in the code.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keep every test away from the user's own server and database."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MPVSM_HOME", str(home))
        patch.setenv("MPVSM_WIKI_MIRROR", "no mirror")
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


@pytest.fixture(scope="session")
def demo_url(create_database):
    """A database whose only model is "demo", from the Wikipedia excerpt. Shared: only read it."""
    url = create_database()
    with open_connection(url) as connection:
        ensure_installed(connection)
    build(url, plan_parts([DEMO_DUMP]), "demo", TrainingOptions())
    return url


@pytest.fixture(scope="session")
def small_texts():
    """600 documents on six topics, in which "crane" is both a bird and a machine."""
    return planted_texts()
