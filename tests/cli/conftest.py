import pytest
from click.testing import CliRunner

from mpvsm_db.cli.program import mpvsm


@pytest.fixture
def run():
    """Run a command in this process, and require its exit status."""

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(
            mpvsm, list(map(str, arguments)), catch_exceptions=False, **options
        )
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def on_demo(demo_url, monkeypatch):
    monkeypatch.setenv("MPVSM_DATABASE_URL", demo_url)


@pytest.fixture
def on_empty_database(database_url, monkeypatch):
    monkeypatch.setenv("MPVSM_DATABASE_URL", database_url)
