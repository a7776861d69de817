from functools import cache

import pytest

from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.migrations import ensure_installed
from mpvsm_db.loaders import plan_parts
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training.builds import build
from tests.building import build_texts, in_process, train
from tests.conftest import DEMO_DUMP
from tests.queries import Asker
from tests.sql.calls import calls_for
from tests.wikis import planted_pages, wiki_parts


@pytest.fixture(params=["dense", "tfidf", "sasa"])
def method(request):
    """The method of the models in `demo` and `foreign`. A test may choose by parametrizing it."""
    return request.param


@pytest.fixture
def calls(method):
    return calls_for(method)


def build_demo(url, method):
    with in_process():
        build(url, plan_parts([DEMO_DUMP]), "demo", TrainingOptions(method=method))
    return url


@pytest.fixture(scope="session")
def tfidf_demo_url(create_database):
    return build_demo(create_database(), "tfidf")


@pytest.fixture(scope="session")
def sasa_demo_url(create_database):
    """It has more concepts than a `vector` has dimensions."""
    return build_demo(create_database(), "sasa")


@pytest.fixture
def demo(request, method):
    url = request.getfixturevalue("demo_url" if method == "dense" else f"{method}_demo_url")
    with open_connection(url) as connection:
        yield Asker(connection)


@pytest.fixture(scope="session")
def foreign_url_for(server_url, create_empty_database, small_texts, tmp_path_factory):
    """Someone else's database: in Turkish if the server has ICU, with pgvector off the path.

    Its default model is "planted". "raw" has the paper's raw weights, and but for SaSA three
    prototypes a word.
    """
    with open_connection(server_url) as connection:
        has_icu = connection.execute(
            "SELECT FROM pg_collation WHERE collname = 'tr-x-icu'"
        ).rowcount
    locale = "LOCALE_PROVIDER icu ICU_LOCALE 'tr'" if has_icu else "LOCALE 'C'"

    @cache
    def url_for(method):
        url = create_empty_database(f"TEMPLATE template0 ENCODING 'UTF8' {locale}")
        with open_connection(url) as connection:
            connection.execute('CREATE SCHEMA "Add ons"; CREATE EXTENSION vector SCHEMA "Add ons"')
            ensure_installed(connection)
        if method == "sasa":
            parts = wiki_parts(tmp_path_factory.mktemp("planted"), planted_pages(small_texts))
            with in_process():
                build(url, parts, "planted", TrainingOptions(method=method))
        else:
            build_texts(url, small_texts, "planted", method=method)
        clusters = "auto" if method == "sasa" else 3
        train(url, "planted", "raw", method=method, clusters=clusters, context_weights="cosine")
        return url

    return url_for


@pytest.fixture
def foreign_url(foreign_url_for, method):
    return foreign_url_for(method)


@pytest.fixture
def foreign(foreign_url):
    with open_connection(foreign_url) as connection:
        yield Asker(connection)
