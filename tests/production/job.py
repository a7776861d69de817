"""A rebuild that goes through every stage, and can be stopped in each."""

import time
from dataclasses import dataclass

import mpvsm_db
from mpvsm_db.db.partitions import CORPUS, MODEL
from mpvsm_db.loaders import Document
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training import builds
from tests.building import Documents, build_texts, in_process
from tests.queries import Asker
from tests.training.stored import footprint

# Each step, and how many of its reports to let by, so that it is stopped part of the way through.
STAGES = [
    ("Loading text", 2),
    ("Indexing", 2),
    ("Reading occurrences", 1),
    ("Learning the topic space", 2),
    ("Clustering occurrences", 2),
    ("Ranking synonyms", 2),
    ("Indexing", len(CORPUS.tables) + 3),
    ("Tagging", 0),
]
ANSWERS = """
    SELECT (SELECT version FROM mpvsm.models), (SELECT count(*) FROM mpvsm.documents),
           (SELECT count(*) FROM mpvsm.sense_tags), mpvsm.semantic_similarity('crane', 'heron')
"""


@dataclass(frozen=True)
class Job:
    texts: list[str]

    def prepare(self, url):
        """Publish the version that is to be replaced, with a tagged word."""
        with mpvsm_db.connect(url) as db, in_process():
            build_texts(url, self.texts[:60], "m")
            db.model("m").tag("crane")
        return url

    def parts(self, count=12):
        documents = [Document(str(i), None, text) for i, text in enumerate(self.texts)]
        return [Documents(documents[i::count], 1 / count) for i in range(count)]

    def run(self, url, **options):
        return builds.build(url, self.parts(), "m", TrainingOptions(), **options)


def at(stage, act):
    """A progress callback that acts once, in this stage."""
    reports = []

    def report(step, done):
        reports.append(step)
        if step == stage[0] and reports.count(step) == stage[1] + 1:
            act()

    return report


def stored(connection):
    """A digest of each table of the published versions, their counts, and every table's name."""
    db = Asker(connection)
    model = "mpvsm_store.model_id('m')"
    tables = dict.fromkeys((*MODEL.tables, "sense_changes", "tagged_words"), f"model_id = {model}")
    tables |= dict.fromkeys(CORPUS.tables, f"corpus_id = mpvsm_store.corpus_id({model})")
    digests = {
        table: db.value(
            "SELECT md5(string_agg(digest, '' ORDER BY digest)) FROM ("
            "  SELECT md5((to_jsonb(t) - 'model_id' - 'corpus_id')::text) AS digest"
            f" FROM mpvsm_store.{table} t WHERE {version}) rows"
        )
        for table, version in tables.items()
    }
    names, *versions = footprint(db)
    return {
        **digests,
        "counts": db.rows("SELECT version, words, senses, prototypes, settings FROM mpvsm.models"),
        "corpus": db.rows("SELECT documents, occurrences FROM mpvsm.corpora"),
        "tables": sorted(name.rstrip("0123456789") for name in names),
        "versions": [len(ids) for ids in versions],
    }


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()
