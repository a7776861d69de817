"""A synced corpus is the one that a fresh load would give."""

import csv
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import mpvsm_db
from mpvsm_db.algorithms.stream import FLAG_BITS
from mpvsm_db.db.versions import hold_corpus
from mpvsm_db.errors import SourceError, UnknownCorpusError
from mpvsm_db.progress import ignore_progress
from mpvsm_db.training import loading, syncing
from mpvsm_db.training.reading import read_corpus
from mpvsm_db.training.site import open_site
from tests.building import load
from tests.planted import planted_texts
from tests.tagging.checks import assert_tags_agree, tags_of
from tests.wikis import planted_pages, wiki_parts


def more(rows, texts):
    return rows + [{**rows[0], "id": len(rows) + 1000 + i, "body": t} for i, t in enumerate(texts)]


def written(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["id", "body", "day", "product"])
        writer.writeheader()
        writer.writerows(rows)
    return path


def training_stream(url, corpus):
    """Each token that training would see, with its flags."""
    with open_site(url, 1) as site:
        read = read_corpus(
            site, hold_corpus(site.connection, site.lease, corpus), 1, 1, ignore_progress
        )
        words, tokens = read.lexicon.load().words, read.stream.load().tokens.tolist()
        return [(words[token >> FLAG_BITS], token % (1 << FLAG_BITS)) for token in tokens]


def test_a_sync_equals_a_fresh_load(db, tagging_url, build, rows, name, monkeypatch):
    monkeypatch.setattr(loading, "BATCH_LENGTH", 6000)
    rows[6]["body"] = "Secret " + " ".join(planted_texts(60, seed=5))  # over several batches
    rows[7]["body"] = ""
    model = build(rows)
    model.tag("crane", min_probability=0)
    kept = rows[1:6] + rows[50:-1]
    changed = [rows[12] | {"body": rows[1]["body"] + " Žluť."}, rows[13] | {"product": "c"}]
    now = more(kept + changed, planted_texts(12, seed=1))

    report = db.sync(name, now)
    assert (report.added, report.changed, report.deleted, report.unchanged) == (12, 2, 44, 314)
    assert report.tagged == sum(row["body"].lower().count("crane") for row in now[-14:])
    assert_tags_agree(model, "crane")
    assert model.document_text("6") is None
    assert model.document_text("12") == changed[0]["body"]
    lines = model.concordance("crane", n=1000)
    assert len(lines) == len(model.occurrences("crane"))
    assert {line.match.lower() for line in lines} == {"crane"}

    db.load(now, corpus="fresh", text="body", id="id")
    for query in (
        "SELECT documents, occurrences FROM mpvsm.corpora WHERE corpus = %s",
        "SELECT word, occurrences FROM mpvsm.corpus_words WHERE corpus = %s ORDER BY 1",
    ):
        assert db.sql(query, [name]) == db.sql(query, ["fresh"])
    assert training_stream(tagging_url, name) == training_stream(tagging_url, "fresh")
    assert db.sync(name, now).unchanged == len(now)


def test_deleted_text_leaves_every_version(db, build, rows, name):
    rows[0]["body"] += " A crane and a heron told confidential things."
    build(rows, keep=[]).tag("crane", min_probability=0)
    db.train(corpus=name, name="on the first load")
    build(rows)
    model = build(rows)
    db.sync(name, more(rows[1:], ["A new crane in the marsh."]))
    assert not db.sql("SELECT FROM mpvsm_store.passages WHERE text LIKE '%confidential%'")
    assert not db.sql("SELECT FROM mpvsm_store.occurrences WHERE word = 'confidential'")
    db.roll_back_model(name)
    documents = {tag.document for tag in assert_tags_agree(model, "crane")}
    assert "0" not in documents
    assert "1359" in documents
    for each in (model, db.model("on the first load")):
        assert {line.match.lower() for line in each.concordance("crane", n=40)} == {"crane"}


def test_a_sync_that_fails_changes_nothing(db, build, rows, name, tmp_path, monkeypatch):
    path = written(tmp_path / "rows.csv", rows)
    model = build(path)
    model.tag("crane")
    before = sorted(tags_of(model, "crane")), db.corpora()
    for cut in (more(rows[:100], ["A crane."]), []):
        written(path, cut)
        with pytest.raises(SourceError, match=r"would delete|no rows"):
            db.sync(name)

    def fail(*_, **__):
        with mpvsm_db.connect(db._session.url) as reader:
            reader.sql("SET lock_timeout = '5s'")
            assert sorted(tags_of(reader.model(name), "crane")) == before[0]
        raise KeyboardInterrupt

    written(path, more(rows[:100], ["A crane."]))
    monkeypatch.setattr(syncing, "measure_drift", fail)
    with pytest.raises(KeyboardInterrupt):
        db.sync(name, force=True)
    monkeypatch.undo()
    assert (sorted(tags_of(model, "crane")), db.corpora()) == before
    assert db.sync(name, force=True).deleted == 260
    assert len(model.concordance("crane", n=30)) == 30


def test_two_syncs_of_a_table_take_turns(db, tagging_url, build, rows, name):
    db.sql(
        "CREATE TABLE public.tickets AS SELECT * FROM json_to_recordset(%s)"
        " AS r (id integer, body text, day date, product varchar(5))",
        [json.dumps(rows)],
    )
    model = build("table:public.tickets")
    model.tag("crane", min_probability=0)
    db.sql("INSERT INTO tickets SELECT id + 1000, body || ' Nest.', day FROM tickets WHERE id < 9")

    def sync(_):
        with mpvsm_db.connect(tagging_url) as own:
            return own.sync(name).added

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(sync, range(2))) == [0, 9]
    joined = db.sql(
        "SELECT lower(substr(body, start_char + 1, end_char - start_char)) FROM tickets"
        " JOIN mpvsm.sense_tags ON document = id::text WHERE model = %s",
        [name],
    )
    assert joined == [("crane",)] * len(assert_tags_agree(model, "crane"))


def test_drift_is_told_from_more_of_the_same(db, build, rows, name):
    build(rows)
    rows = more(rows, planted_texts(120, seed=2))
    [same] = db.sync(name, rows).drift
    assert same.poor_fit is not None
    assert not same.should_retrain

    cooking = [text.replace("oven", "crane") for text in planted_texts(1200, seed=3)[2::6]]
    rows = more(rows, cooking)
    [shifted] = db.sync(name, rows).drift
    assert (shifted.shifted_words[0], shifted.unknown_words) == ("crane", [])
    assert "violin" not in shifted.shifted_words
    assert db.sync(name, rows).should_retrain

    db.train(corpus=name, name=name)
    assert not db.sync(name, rows).should_retrain
    report = db.sync(name, more(rows, [f"The blockchain wallet {i} crane" for i in range(12)]))
    assert report.drift[0].unknown_words == ["blockchain", "wallet"]
    assert report.should_retrain


def test_what_cannot_be_synced_is_named(db, tagging_url, small_texts, tmp_path):
    db.load(small_texts[:12], corpus="from python")
    with pytest.raises(SourceError, match="can't be read again"):
        db.sync("from python")
    load(tagging_url, wiki_parts(tmp_path, planted_pages(small_texts[:12])), "a wiki")
    with pytest.raises(SourceError, match="is a wiki"):
        db.sync("a wiki")
    with pytest.raises(UnknownCorpusError):
        db.sync("nothing")


def test_a_small_sync_from_the_command_line_stays_light(tagging_url, build, rows, name, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "mpvsm_db", "--db", tagging_url]
        return subprocess.run([*command, *arguments], capture_output=True, text=True, check=True)

    build(written(tmp_path / "rows.csv", rows))
    assert "occurrences of 1 word" in run("tag", "crane", "--model", name).stdout
    written(tmp_path / "rows.csv", more(rows[1:], ["A crane in the marsh."]))
    result = run("sync", name)
    assert "1 new, 0 changed, 1 deleted, 359 unchanged. Tagged 1 occurrence." in result.stdout
    assert "numba" not in result.stderr
    assert "scipy" not in result.stderr
