"""Everything that a user does with a database, in small."""

from click.testing import CliRunner

import mpvsm_db
from mpvsm_db.cli.program import mpvsm
from mpvsm_db.db.connection import open_connection
from tests.building import in_process
from tests.planted import planted_texts
from tests.queries import Asker
from tests.sql.calls import CALLS, SPARSE_CALLS, WIKI_CALLS, answer
from tests.wikis import planted_pages, wiki_parts

TEXTS = planted_texts(126)
ROWS = [
    {"id": i, "text": text, "day": f"2020-{i % 12 + 1:02}-15", "desk": "ab"[i % 2]}
    for i, text in enumerate(TEXTS)
]
VIEWS = "SELECT viewname FROM pg_views WHERE schemaname = 'mpvsm' AND viewname <> 'builds'"


def build(db):
    with in_process():
        return db.build(ROWS[:120], name="planted", text="text", id="id", date="day", keep=["desk"])


def populate(url, folder):
    """A dense model with edits and tags, and a sparse one of a wiki."""
    wiki_parts(folder, planted_pages(TEXTS[:60]))
    with mpvsm_db.connect(url) as db, in_process():
        model = build(db)
        db.build(folder / "wiki.xml", name="wiki", method="sasa")
        db.train(corpus="planted", name="sparse", method="tfidf", words=["crane", "heron"])
        first, second = (sense.sense_id for sense in model.senses("crane"))
        model.tag("crane", min_probability=0)
        model.merge_senses(second, first)
        model.undo_sense_edit()
        model.hide_sense(model.add_sense("flute", "glass", ["A flute of sugar by the oven."]))
        model.rename_sense(first, "mine")
        model.approve_synonym("crane", "gantry", first)
        model.block_synonym("heron", "stork")
        model.block_synonym("heron", "egret")
        model.undo_synonym_edit("heron", "egret")
        model.refresh_tags()


def answers(url):
    """What every function that only reads returns, and every view."""
    with open_connection(url) as connection:
        db = Asker(connection)
        found = {call: answer(db, call) for call in [*CALLS, "sense_timeline(a, model => model)"]}
        found |= {call: answer(db, call, model="sparse") for call in SPARSE_CALLS}
        found |= {
            call: answer(db, call, a="Birds", model="wiki")
            for call in [*WIKI_CALLS, "concepts(context, 5, model)"]
        }
        for view in db.column(VIEWS):
            found[view] = sorted(db.column(f'SELECT v::text FROM mpvsm."{view}" v'))
    return found


def change(url):
    """Sync, rebuild and roll back what `populate` made. Edits and tags last through it all."""
    with mpvsm_db.connect(url) as db, in_process():
        model = db.model("planted")

        def state():
            [(tags,)] = db.sql("SELECT count(*) FROM mpvsm.sense_tags")
            assert tags == len(model.occurrences("crane")) > 0
            assert "mine" in [sense.label for sense in model.senses("crane")]
            return next(row.version for row in db.models() if row.model == "planted")

        report = db.sync("planted", ROWS[2:])
        assert (report.added, report.deleted, state()) == (6, 2, 1)
        build(db)
        assert state() == 2
        db.roll_back_model("planted")
        assert state() == 1


def drop_all(url):
    with mpvsm_db.connect(url) as db:
        for row in db.models():
            db.drop_model(row.model)
        for row in db.corpora():
            db.drop_corpus(row.corpus)
        assert db.sql("SELECT relname FROM pg_class WHERE relispartition") == []


def tour(url, folder):
    populate(url, folder)
    empty = {name for name, rows in answers(url).items() if "(" in name and not rows}
    # Plain text has no concepts, and this wiki's categories have no others above or below.
    assert len(empty - set(WIKI_CALLS)) <= 1, empty
    assert "FAILED" not in command(url, "db", "doctor")
    change(url)
    drop_all(url)


def command(url, *arguments, status=0):
    result = CliRunner().invoke(mpvsm, [*arguments, "--db", url], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output
