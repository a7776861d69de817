from functools import cache

import pytest
from threadpoolctl import threadpool_limits

from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.migrations import ensure_installed
from mpvsm_db.loaders import plan_parts
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training.builds import build
from tests.building import build_texts, in_process, train
from tests.conftest import DEMO_DUMP
from tests.queries import Asker
from tests.sql.calls import calls_for


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """BLAS shares a long product between threads, which is very slow on a busy machine."""
    with threadpool_limits(1):
        yield


@pytest.fixture(params=["dense", "tfidf"])
def method(request):
    """The method of the models in `demo` and `foreign`. A test may choose by parametrizing it."""
    return request.param


@pytest.fixture
def calls(method):
    return calls_for(method)


@pytest.fixture(scope="session")
def tfidf_demo_url(create_database):
    url = create_database()
    with open_connection(url) as connection:
        ensure_installed(connection)
    with in_process():
        build(url, plan_parts([DEMO_DUMP]), "demo", TrainingOptions(method="tfidf"))
    return url


@pytest.fixture
def demo(request, method):
    url = request.getfixturevalue("demo_url" if method == "dense" else f"{method}_demo_url")
    with open_connection(url) as connection:
        yield Asker(connection)


@pytest.fixture(scope="session")
def foreign_url_for(server_url, create_database, small_texts):
    """Someone else's database: in Turkish if the server has ICU, with pgvector off the path.

    Its default model is "planted". "raw" has three prototypes a word, and the paper's raw weights.
    """
    with open_connection(server_url) as connection:
        has_icu = connection.execute(
            "SELECT FROM pg_collation WHERE collname = 'tr-x-icu'"
        ).rowcount
    locale = "LOCALE_PROVIDER icu ICU_LOCALE 'tr'" if has_icu else "LOCALE 'C'"

    @cache
    def url_for(method):
        url = create_database(f"TEMPLATE template0 ENCODING 'UTF8' {locale}")
        with open_connection(url) as connection:
            connection.execute('CREATE SCHEMA "Add ons"; CREATE EXTENSION vector SCHEMA "Add ons"')
            ensure_installed(connection)
        build_texts(url, small_texts, "planted", method=method)
        train(url, "planted", "raw", method=method, clusters=3, context_weights="cosine")
        return url

    return url_for


@pytest.fixture
def foreign_url(foreign_url_for, method):
    return foreign_url_for(method)


@pytest.fixture
def foreign(foreign_url):
    with open_connection(foreign_url) as connection:
        yield Asker(connection)
