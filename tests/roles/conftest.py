import pytest

from mpvsm_db.db.connection import open_connection
from tests.roles.people import COLUMNS, SECRET, Office


@pytest.fixture(scope="session")
def office(create_empty_database):
    """A builder has made the model "tickets" from support.tickets, tagged it and edited it."""
    url = create_empty_database()
    with open_connection(url) as connection:
        office = Office(connection, url)
        office.builder = office.hire(kind="builder", rights="SELECT ON support.tickets")
        with office.client(office.builder) as db:
            db.build("table:support.tickets", name="tickets", **COLUMNS).tag("charge")
            examples = [f"courier parcel charge van {SECRET}", "depot charge tracking box"]
            db.sql("SELECT mpvsm.add_sense('charge', 'carriage', %s)", [examples])
        yield office
        everyone = ", ".join([*office.logins, *office.roles[:-1]])
        office.run(f"DROP OWNED BY {everyone} CASCADE; DROP ROLE {everyone}")
