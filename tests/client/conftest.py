import pytest

import mpvsm_db


@pytest.fixture(scope="package")
def db(demo_url):
    with mpvsm_db.connect(demo_url) as db:
        yield db


@pytest.fixture(scope="package")
def model(db):
    return db.model()
