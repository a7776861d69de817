import math
import subprocess
import sys

import pytest

from benchmarks import queries
from benchmarks.memory import PeakMemory
from benchmarks.sql_system import SqlSystem
from benchmarks.targets import Target
from mpvsm_db.db.connection import open_connection
from mpvsm_db.evaluation.judgements import Use

FORKING = """
import os, sys
block = b"x" * 100_000_000
if os.fork():
    os.wait()
else:
    own = b"y" * 50_000_000
    print(flush=True)
    sys.stdin.read()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has PSS")
def test_memory_includes_children_and_counts_shared_pages_once():
    command = [sys.executable, "-c", FORKING]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        with PeakMemory([process.pid]) as memory:
            pass
    assert 150e6 < memory.peak_bytes < 200e6


def test_calls_take_turns_to_go_first(monkeypatch):
    monkeypatch.setattr(queries, "TURN", 2)
    log = []
    calls = {"a": lambda item: log.append(f"a{item}"), "b": lambda item: log.append(f"b{item}")}
    seconds = queries.time_in_turns(calls, [1, 2, 3])
    assert log == ["a1", "a2", "b1", "b2", "b3", "a3"]
    assert [len(times) for times in seconds.values()] == [3, 3]


@pytest.mark.parametrize(
    ("measured", "relation", "met"),
    [(0.7, ">=", True), (0.69999, ">=", False), (0.7, ">", False), (math.nan, "<=", False)],
)
def test_targets_are_judged_before_rounding(measured, relation, met):
    assert Target("score", measured, relation, 0.7).met is met


def test_recall_ignores_order():
    assert queries.recall_of([["b", "a"], ["c", "x"]], [["a", "b"], ["c", "d"]]) == 0.75


def test_sql_answers_keep_their_places_around_unknown_words(demo_url):
    known, unknown = Use("power", "electric", "power", "lines"), Use("qzxv", "a", "qzxv", "")
    with open_connection(demo_url) as connection:
        system = SqlSystem(connection, "demo")
        answers = [
            system.similarities(["qzxv", "power"], ["power", "energy"]),
            system.average_similarities(["qzxv", "power"], ["power", "energy"]),
            system.similarities_in_context([unknown, known], [known, known]),
            system.synonyms(["qzxv", "power"]),
            system.synonyms_in_context([unknown, known]),
            system.disambiguate([unknown, known]),
            [system.sense_count("qzxv"), system.sense_count("power")],
        ]
    assert [[answer is None for answer in pair] for pair in answers] == [[True, False]] * 7
