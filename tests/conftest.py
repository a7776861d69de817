"""A real PostgreSQL server for the whole run, fresh databases on it, and shared corpora."""

import os
import re
import secrets
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import mpvsm_db
from mpvsm_db.db.connection import open_connection, parse_url, resolve_url
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.db.migrations import ensure_installed
from mpvsm_db.loaders import plan_parts
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training.builds import build
from tests.building import in_process
from tests.planted import planted_texts

DEMO_DUMP = Path(mpvsm_db.__file__).parent / "demo" / "wikipedia-excerpt.xml.bz2"

# Every run tries the same examples, so a failure is a change in the code.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# Tests start hundreds of processes, and without bytecode each would compile scipy and numba anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# BLAS shares a long product between threads, which is very slow when every core is busy.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
threadpool_limits(1)

THROWAWAY_SETTINGS = ("fsync", "full_page_writes", "synchronous_commit", "autovacuum")
# Each process has its own server, so the folders that read the demo's models go to the same one.
DEMO_READERS = {"benchmarks", "bi", "cli", "client", "sql"}
# The longest start first. While numba compiles for the demo, the next two have little use for it.
FIRST_GROUPS = ["demo", "fuzz", "db", "loaders", "training", "production", "servers", "algorithms"]


def group_of(test):
    folder = test.path.parent.name
    return "demo" if folder in DEMO_READERS or "demo_url" in test.fixturenames else folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Hand out whole folders to processes, so that what their tests share is built once."""
    if "PYTEST_XDIST_WORKER" in os.environ:
        places = {group: place for place, group in enumerate(FIRST_GROUPS)}
        items.sort(key=lambda test: places.get(group_of(test), len(places)))
        for test in items:
            test.add_marker(pytest.mark.xdist_group(group_of(test)))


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
    if named := os.environ.get("MPVSM_TEST_DATABASE_URL"):
        return resolve_url(named)
    url = LocalServer().start()
    with open_connection(url) as connection:
        for setting in THROWAWAY_SETTINGS:
            connection.execute(f"ALTER SYSTEM SET {setting} = off")
        connection.execute("ALTER SYSTEM SET scram_iterations = 1")
        connection.execute("SELECT pg_reload_conf()")
    return url


@pytest.fixture(scope="session")
def create_empty_database(server_url):
    """A function that makes an empty database and returns its URL."""
    urls = []

    def create(options=""):
        name = f"mpvsm_test_{secrets.token_hex(6)}"
        with open_connection(server_url) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        urls.append(re.sub(r"(://[^/?]*)[^?]*", rf"\1/{name}", server_url, count=1))
        return urls[-1]

    yield create
    # A private server is deleted whole.
    if os.environ.get("MPVSM_TEST_DATABASE_URL"):
        for url in urls:
            drop_database(server_url, url)


def drop_database(server_url, url):
    """This is quickest straight after its use, before its many files are written to disk."""
    with open_connection(server_url) as connection:
        connection.execute(f"DROP DATABASE IF EXISTS {parse_url(url)['dbname']} WITH (FORCE)")


@pytest.fixture(scope="session")
def create_database(create_empty_database):
    """The same with mpvsm installed, by copying, which is much quicker than installing."""
    installed = create_empty_database()
    with open_connection(installed) as connection:
        ensure_installed(connection)

    def create(options="", copy_of=None):
        template = parse_url(copy_of or installed)["dbname"]
        return create_empty_database(f"TEMPLATE {template} {options}")

    return create


@pytest.fixture
def empty_url(server_url, create_empty_database):
    """The URL of a database without mpvsm or pgvector."""
    yield (url := create_empty_database())
    drop_database(server_url, url)


@pytest.fixture
def database_url(server_url, create_database):
    """The URL of a database in which mpvsm is installed and nothing is built."""
    yield (url := create_database())
    drop_database(server_url, url)


@pytest.fixture(scope="session")
def demo_url(create_database):
    """A database whose only model is "demo", from the Wikipedia excerpt. Shared: only read it."""
    url = create_database()
    with in_process():
        build(url, plan_parts([DEMO_DUMP]), "demo", TrainingOptions())
    return url


@pytest.fixture(scope="module")
def no_worker_processes():
    """For a file of tests that aren't about them."""
    with in_process():
        yield


@pytest.fixture(scope="session")
def small_texts():
    """600 documents on six topics, in which "crane" is both a bird and a machine."""
    return planted_texts()
