import pytest

from tests.servers import hosts, tour


@pytest.fixture(scope="package")
def primary():
    with hosts.server(18) as host:
        yield host


@pytest.fixture(scope="package")
def tenant(primary, tmp_path_factory):
    """The name of a populated database, and of its user. Shared: leave it as it is."""
    name = primary.rent(search_path="''")
    tour.populate(primary.url(name, name), tmp_path_factory.mktemp("wiki"))
    return name


@pytest.fixture(scope="package")
def expected(primary, tenant):
    return tour.answers(primary.url(tenant, tenant))
