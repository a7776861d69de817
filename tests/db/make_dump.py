"""Dump a small, well-used database, as the code of an earlier commit makes it.

    git archive --prefix=earlier/ COMMIT | tar -x -C /tmp
    cd /tmp/earlier && MPVSM_HOME=/tmp/earlier/home PYTHONPATH=. python THIS_FILE

This writes revision-NNNN.sql.xz beside this file, where test_upgrades.py finds it. Make one for
each release. It uses whichever features that commit has.
"""

import lzma
import re
import subprocess
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

import mpvsm_db
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.options import TrainingOptions
from tests.planted import TOPICS, planted_texts

ANALYSTS_WORK = """
    CREATE VIEW public.my_senses AS
        SELECT m.model, s.sense_id, s.label, s.share, s.synonyms,
               mpvsm.semantic_similarity('crane', 'heron', m.model),
               (SELECT array_agg(c::text) FROM mpvsm.concordance('crane', s.sense_id, 5, m.model) c)
        FROM mpvsm.models m, mpvsm.senses('crane', m.model) s;
    CREATE VIEW public.my_documents AS TABLE mpvsm.documents;
    CREATE VIEW public.my_synonyms AS SELECT count(*) FROM mpvsm.near_synonyms('crane', 3);
    CREATE VIEW mpvsm.my_models AS SELECT model FROM mpvsm.models;
    CREATE FUNCTION mpvsm.my_score(word text) RETURNS real
        RETURN mpvsm.semantic_similarity(word, 'crane');
    CREATE ROLE analyst_in_earlier;
    GRANT USAGE ON SCHEMA mpvsm, mpvsm_store TO analyst_in_earlier;
    GRANT SELECT ON mpvsm.models, mpvsm_store.model_names, public.my_senses TO analyst_in_earlier;
    GRANT EXECUTE ON FUNCTION mpvsm.senses TO analyst_in_earlier;
"""


def write_wiki(path, texts):
    pages = [("Grey heron", "#REDIRECT [[Birds 0]]"), ("Category:Birds", "[[Category:Animals]]")]
    for number, text in enumerate(texts):
        topic, words = list(TOPICS.items())[number % len(TOPICS)]
        linked = words.split()[1]
        marked = text.replace(f" {linked} ", f" [[{linked}]] ")
        pages.append((f"{topic.title()} {number}", f"{marked}\n[[Category:{topic}]]"))
    body = "".join(
        f"<page><title>{title}</title><ns>{14 * (':' in title)}</ns><id>{number}</id>"
        + '<redirect title="Birds 0" />' * text.startswith("#")
        + f"<revision><text>{text}</text></revision></page>"
        for number, (title, text) in enumerate(pages, start=1)
    )
    path.write_text(
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en"><siteinfo>'
        '<case>first-letter</case><namespaces><namespace key="0" />'
        f'<namespace key="14">Category</namespace></namespaces></siteinfo>{body}</mediawiki>'
    )


def populate(db, url, folder):
    # Birds and building, of which "crane" is both, and cooking.
    texts = planted_texts(120)
    few = [text for number, text in enumerate(texts) if number % len(TOPICS) < 3]
    small = {"workers": 1}
    if "dimensions" in {field.name for field in fields(TrainingOptions)}:
        small["dimensions"] = 16
    if hasattr(db, "sync"):
        rows = [
            {"id": i, "text": text, "day": f"2020-{i % 12 + 1:02}-15", "desk": "ab"[i % 2]}
            for i, text in enumerate(few)
        ]
        model = db.build(rows, name="planted", id="id", date="day", keep=["desk"], **small)
        first, *_ = model.senses("crane")
        model.rename_sense(first.sense_id, "renamed")
        model.add_sense("yeast", "wild", ["Yeast on a feather in the reed marsh by the pond."])
        model.approve_synonym("crane", "gantry", first.sense_id)
        model.block_synonym("heron", "stork")
        model.tag("crane", "heron", workers=1)
        from mpvsm_db.db.roles import create_roles

        with open_connection(url) as connection:
            create_roles(connection)
    else:
        db.build(few, name="planted", **small)
    write_wiki(folder / "wiki.xml", texts[:36])
    db.build(folder / "wiki.xml", name="wiki", method="tfidf", workers=1)
    db.sql(ANALYSTS_WORK)


def main():
    server = LocalServer()
    try:
        with open_connection(server.start()) as connection:
            connection.execute("CREATE DATABASE earlier")
        url = server.url().replace("@/postgres", "@/earlier")
        with mpvsm_db.connect(url) as db, TemporaryDirectory() as folder:
            populate(db, url, Path(folder))
            [(revision,)] = db.sql("TABLE mpvsm_store.alembic_version")
        command = [server.psql.with_name("pg_dump"), "--no-owner", "--rows-per-insert=1000", url]
        dump = subprocess.run(command, capture_output=True, check=True).stdout
    finally:
        server.remove()
    # Without psql's own commands, any connection can run it.
    dump = re.sub(rb"(?m)^\\(un)?restrict .*$", b"", dump)
    Path(__file__).with_name(f"revision-{revision}.sql.xz").write_bytes(lzma.compress(dump))


if __name__ == "__main__":
    main()
