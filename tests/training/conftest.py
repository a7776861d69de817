import pytest

from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.sweeping import abandon_stopped_builds
from tests.queries import Asker


@pytest.fixture(scope="session")
def installed_url(create_database):
    return create_database()


@pytest.fixture
def url(installed_url):
    """A database with nothing built: emptying one is much quicker than making one."""
    with open_connection(installed_url) as connection:
        connection.execute("DELETE FROM mpvsm_store.model_names")
        connection.execute("UPDATE mpvsm_store.corpus_versions SET is_current = false")
        abandon_stopped_builds(connection)
    return installed_url


@pytest.fixture
def db(url):
    """A connection to it that no build uses."""
    with open_connection(url) as connection:
        yield Asker(connection)


@pytest.fixture(scope="session")
def few_texts(small_texts):
    """Enough for a model, where its quality doesn't matter."""
    return small_texts[:30]
