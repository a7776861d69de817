import pytest

from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.migrations import ensure_installed
from tests.building import build_texts, train
from tests.queries import Asker


@pytest.fixture
def demo(demo_url):
    with open_connection(demo_url) as connection:
        yield Asker(connection)


@pytest.fixture(scope="session")
def foreign_url(server_url, create_database, small_texts):
    """Someone else's database: in Turkish if the server has ICU, with pgvector off the path.

    Its default model is "planted". "raw" has three prototypes a word, and the paper's raw weights.
    """
    with open_connection(server_url) as connection:
        has_icu = connection.execute(
            "SELECT FROM pg_collation WHERE collname = 'tr-x-icu'"
        ).rowcount
    locale = "LOCALE_PROVIDER icu ICU_LOCALE 'tr'" if has_icu else "LOCALE 'C'"
    url = create_database(f"TEMPLATE template0 ENCODING 'UTF8' {locale}")
    with open_connection(url) as connection:
        connection.execute('CREATE SCHEMA "Add ons"; CREATE EXTENSION vector SCHEMA "Add ons"')
        ensure_installed(connection)
    build_texts(url, small_texts, "planted")
    train(url, "planted", "raw", clusters=3, context_weights="cosine")
    return url


@pytest.fixture
def foreign(foreign_url):
    with open_connection(foreign_url) as connection:
        yield Asker(connection)
