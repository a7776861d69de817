"""One job with several tasks in each stage, and what it stores when nothing disturbs it."""

import pytest

from mpvsm_db.db.connection import open_connection
from mpvsm_db.training import model
from tests.building import in_process
from tests.production.job import Job, stored


@pytest.fixture(scope="package", autouse=True)
def small_tasks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model, "_BLOCK_COST", 1500)
        yield


@pytest.fixture(scope="package")
def job(small_texts):
    return Job(small_texts[:120])


@pytest.fixture(scope="package")
def undisturbed(create_database, job, small_tasks):
    url = job.prepare(create_database())
    with in_process():
        job.run(url)
    with open_connection(url) as connection:
        return stored(connection)
