"""How fast SQL answers for every row of a large table."""

import random
from collections.abc import Callable
from functools import partial

from psycopg import sql

from .minilm import minilm_rate
from .queries import median_seconds, version_column, vocabulary
from .results import Disambiguation
from .sql_system import SqlSystem

ROWS = 100_000
PAIR_ROUNDS = 5
USES_A_WORD = 20
MINILM_SAMPLE = 960

PLAIN_JOIN = "Plain join with one inner product"
EACH_ROW = "semantic_similarity on each row"
ALL_ROWS = "semantic_similarities in SQL"
FROM_CLIENT = "semantic_similarities from the client"

_PAIR_QUERIES = {
    PLAIN_JOIN: """
        SELECT sum(mpvsm_store.dot(x.vector, y.vector)) FROM pairs
        JOIN mpvsm_store.words x ON x.model_id = {id} AND x.word = a
        JOIN mpvsm_store.words y ON y.model_id = {id} AND y.word = b""",
    EACH_ROW: "SELECT sum(mpvsm.semantic_similarity(a, b, {model})) FROM pairs",
    ALL_ROWS: """
        SELECT sum(similarity) FROM (SELECT array_agg(a) AS a, array_agg(b) AS b FROM pairs) p,
                                    mpvsm.semantic_similarities(a, b, {model})""",
}

# Not temporary, which would rule out a parallel plan. Shuffled, as a real table's words would be.
_MAKE_USES = """
    CREATE UNLOGGED TABLE benchmark_uses AS
    SELECT * FROM (
        SELECT w.word, c.left_context || c.match || c.right_context AS sentence
        FROM (SELECT word FROM mpvsm.ambiguous_words WHERE model = {model}
              ORDER BY occurrences DESC, word) w,
             mpvsm.concordance(w.word, n => {each}, model => {model}) c
        LIMIT {rows}) uses
    ORDER BY md5(word || sentence);
    ANALYZE benchmark_uses
"""
_DISAMBIGUATE = """
    SELECT sum(d.probability)
    FROM benchmark_uses u, LATERAL mpvsm.disambiguate(u.word, u.sentence, {model}) d
"""


def time_pairs(system: SqlSystem) -> dict[str, float]:
    """Median seconds to score random pairs of words, in each way."""
    connection, generator, words = system.connection, random.Random(0), vocabulary(system)
    pairs = [generator.choices(words, k=ROWS) for _ in range(2)]
    connection.execute('CREATE TEMPORARY TABLE pairs (a text COLLATE "C", b text COLLATE "C")')
    connection.execute("INSERT INTO pairs SELECT * FROM unnest(%s::text[], %s::text[])", pairs)
    connection.execute("ANALYZE pairs")
    names = {"id": version_column(system, "model_id"), "model": system.model.name}
    jobs: dict[str, Callable[[], object]] = {
        name: partial(connection.execute, sql.SQL(query).format(**names))
        for name, query in _PAIR_QUERIES.items()
    }
    jobs[FROM_CLIENT] = partial(system.model.semantic_similarities, *pairs)
    seconds = median_seconds(jobs, PAIR_ROUNDS)
    connection.execute("DROP TABLE pairs")
    return seconds


def time_disambiguation(system: SqlSystem) -> Disambiguation:
    """Give the senses' probabilities for real sentences of the commonest ambiguous words."""
    connection, model = system.connection, system.model.name
    connection.execute(sql.SQL(_MAKE_USES).format(model=model, each=USES_A_WORD, rows=ROWS))
    [(rows,)] = connection.execute("SELECT count(*) FROM benchmark_uses")
    sampled = connection.execute(
        "SELECT sentence FROM benchmark_uses ORDER BY md5(sentence || word) LIMIT %s",
        [MINILM_SAMPLE],
    )
    sentences = [sentence for (sentence,) in sampled]
    query = sql.SQL(_DISAMBIGUATE).format(model=model)
    is_parallel = "Gather" in str(connection.execute(sql.SQL("EXPLAIN ") + query).fetchall())
    [seconds] = median_seconds({"pass": partial(connection.execute, query)}, 1).values()
    connection.execute("DROP TABLE benchmark_uses")
    minilm_seconds = len(sentences) / minilm_rate(sentences)
    return Disambiguation(rows, seconds, is_parallel, len(sentences), minilm_seconds)
