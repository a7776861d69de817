"""Queries go on through rebuilds and rollbacks, each answered by one version alone."""

import re
import signal
import subprocess

import mpvsm_db
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.local_server import LocalServer
from tests.building import build_texts
from tests.production.job import eventually
from tests.queries import Asker
from tests.training.stored import footprint

CLIENTS = 16
# Each version has another number of cranes. A disagreement divides by zero, which stops a client.
SCRIPT = """
SELECT 1 / (w.occurrences = (SELECT sum(occurrences) FROM mpvsm.senses('crane'))
            AND w.occurrences = (SELECT count(*) FROM mpvsm.occurrences('crane'))
            AND w.occurrences = (SELECT count(*) FROM mpvsm.sense_tags WHERE word = 'crane')
            AND (SELECT count(*) FROM mpvsm.near_synonyms('crane', 5, 'a crane by the pond')) = 5
            AND EXISTS (SELECT FROM mpvsm.concordance('crane'))
            AND mpvsm.semantic_similarity('crane', 'heron') IS NOT NULL IS TRUE)::integer
FROM mpvsm.lookup('crane') w;
"""


def test_pgbench_meets_no_error_and_old_versions_go(database_url, small_texts, tmp_path):
    LocalServer().start()
    (script := tmp_path / "queries.sql").write_text(SCRIPT)
    pgbench = [LocalServer().psql.with_name("pgbench"), "--no-vacuum", "--file", script]
    pgbench += [f"--client={CLIENTS}", "--protocol=prepared", "--rate=100", "--time=3600"]
    with mpvsm_db.connect(database_url) as db, open_connection(database_url) as connection:
        build_texts(database_url, small_texts[:30], "m")
        db.model().tag("crane")

        def clients():
            query = "SELECT FROM pg_stat_activity WHERE application_name = 'pgbench'"
            return connection.execute(query).rowcount

        with subprocess.Popen([*pgbench, database_url], stdout=-1, stderr=-2, text=True) as running:
            try:
                assert eventually(lambda: clients() == CLIENTS)
                for size in (60, 90, 120):
                    build_texts(database_url, small_texts[:size], "m")
                    db.roll_back_model("m")
                    db.roll_back_model("m")
                assert clients() == CLIENTS
            finally:
                # As when its time is up.
                running.send_signal(signal.SIGALRM)
            report = running.communicate()[0]
        assert running.returncode == 0, report
        assert int(re.search(r"actually processed: (\d+)", report)[1]) > CLIENTS
        assert "failed transactions: 0 " in report
        db.clean()
        assert [len(ids) for ids in footprint(Asker(connection))[1:]] == [2, 2]
