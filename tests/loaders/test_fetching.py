"""`wiki:NAME`, against a dump server on loopback."""

import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import mpvsm_db
from mpvsm_db.cli.program import mpvsm
from mpvsm_db.cli.progress import showing_progress
from mpvsm_db.db.connection import open_connection
from mpvsm_db.errors import DatabaseError, MpvsmError, SourceError
from mpvsm_db.loaders import fetched
from tests.dump_site import PAGES, DumpSite, corrupt, cut_after, jobs_of, refuse

OLD, NEW = "20260101", "20260201"
ARTICLES = "articlesmultistreamdump"


@pytest.fixture(autouse=True)
def site(monkeypatch, tmp_path):
    site = DumpSite()
    monkeypatch.setenv("MPVSM_WIKI_MIRROR", site.url + "/")
    monkeypatch.setenv("MPVSM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MPVSM_CONTACT", raising=False)
    monkeypatch.setattr("mpvsm_db.loaders.wikimedia.server.BACKOFF_SECONDS", 0)
    yield site
    site.close()


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "home" / "dumps" / "testwiki"


def fetch(source="wiki:testwiki", **options):
    """Each file's content, by name."""
    with fetched([source], **options) as paths:
        return {path.name: path.read_bytes() for path in paths}


def wanted(date, pages=PAGES):
    files = {name: body for job in jobs_of(date, pages).values() for name, body in job.items()}
    return {name: files[name] for name in files if "index" not in name and "pagelinks" not in name}


def dates_in(cache):
    return sorted(folder.name for folder in cache.iterdir() if folder.is_dir())


def interrupt_download(site, path):
    site.faults[path] = [cut_after(100), refuse(403)]
    with pytest.raises(SourceError, match="403"):
        fetch()
    site.requests.clear()


def test_the_newest_dump_is_fetched_once(site):
    site.publish(OLD)
    site.publish(NEW)
    reports = []
    assert fetch(progress=lambda *report: reports.append(report)) == wanted(NEW)
    shares = [done for _, done in reports]
    assert (shares[0], shares[-1], sorted(shares)) == (0, 1, shares)
    assert len({step for step, _ in reports}) == 1

    site.requests.clear()
    assert fetch(progress=lambda *_: pytest.fail("nothing to report")) == wanted(NEW)
    assert not [path for path, _ in site.requests if path.endswith((".gz", ".bz2"))]


@pytest.mark.parametrize(
    "unfinished",
    [
        {"states": {ARTICLES: "in-progress"}},
        {"states": {ARTICLES: "skipped"}},
        {"states": {"categorylinkstable": "failed"}},
        {"states": {"linktargettable": "waiting"}},
        {"algorithms": ()},
    ],
)
def test_an_unfinished_dump_is_passed_over(site, unfinished):
    site.publish(NEW, **unfinished)
    with pytest.raises(SourceError, match=f"no complete dump for wiki:testwiki .{NEW}: "):
        fetch()
    site.publish(OLD)
    assert fetch() == wanted(OLD)


@pytest.mark.parametrize("status", [b"", b"<html>", b"[]", b'{"jobs": {"articlesdump": 1}}'])
def test_an_unreadable_status_is_passed_over(site, status):
    site.publish(OLD)
    site.files[f"testwiki/{NEW}/dumpstatus.json"] = status
    assert fetch() == wanted(OLD)


def test_a_large_wiki_comes_in_pieces_in_page_order(site):
    pieces = [f"w-pages-articles-multistream{n}.xml-p{n}1p{n}9.bz2" for n in (1, 2, 10)]
    jobs = {
        ARTICLES: dict.fromkeys([*sorted(pieces), "w-multistream-index1.txt-p1p9.bz2"], b"piece"),
        f"{ARTICLES}recombine": {"w-pages-articles-multistream.xml.bz2": b"whole"},
    }
    site.publish(NEW, jobs, states={f"{ARTICLES}recombine": "waiting"})
    assert list(fetch()) == pieces


def test_an_old_dump_has_no_multistream_linktarget_or_sha1(site):
    jobs = {"articlesdump": {"a.xml.bz2": b"a"}, "categorylinkstable": {"c.sql.gz": b"c"}}
    site.publish(OLD, jobs, algorithms=["md5"])
    assert fetch() == {"a.xml.bz2": b"a", "c.sql.gz": b"c"}


def test_an_export_stands_in_for_missing_article_jobs(site, caplog):
    site.publish(OLD)
    export = {"testwiki-2026-02-01-p1p9.xml.bz2": b"pages"}
    site.export("2026-02-01", export)
    assert fetch() == export
    assert "templates' categories are missing" in caplog.text

    site.publish(NEW, states={ARTICLES: "skipped"})
    assert fetch() == export | {name: b for name, b in wanted(NEW).items() if ".sql" in name}


@pytest.mark.parametrize("source", [f"wiki:testwiki/{OLD}", "wiki:TestWiki/2026-01-01/"])
def test_a_pinned_dump_needs_the_server_only_once(site, source):
    site.publish(OLD)
    site.publish(NEW)
    assert fetch(source) == wanted(OLD)
    site.requests.clear()
    assert fetch(source) == wanted(OLD)
    assert site.requests == []


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("wiki:simple", "no dumps of a wiki named 'simple'.\nDid you mean wiki:simplewiki"),
        ("wiki:nosuchwiki", "named 'nosuchwiki'.\nA wiki goes by"),
        ("wiki:enwikipedia", "Did you mean wiki:enwiki\\?"),
        ("wiki:https://fr.wiktionary.org/wiki/eau", "Did you mean wiki:frwiktionary"),
        ("wiki:zh-min-nan", "Did you mean wiki:zh_min_nanwiki"),
        ("wiki:", "doesn't name a wiki"),
        ("wiki:../testwiki", "doesn't name a wiki"),
        ("wiki:testwiki/../..", "isn't a dump's date"),
        ("wiki:testwiki/20261301", "isn't a dump's date"),
        ("wiki:testwiki/20250101", f"give one of: {NEW}"),
    ],
)
def test_wrong_names(site, source, message):
    site.publish(NEW)
    with pytest.raises(SourceError, match=message):
        fetch(source)


def test_a_file_named_like_a_wiki_is_a_file(write):
    write("wiki:notes", "text")
    with fetched(["wiki:notes"]) as paths:
        assert paths == ["wiki:notes"]


def test_broken_connections_are_resumed(site):
    path = site.publish(NEW)
    site.faults[path] = [cut_after(10)] * 5
    assert fetch() == wanted(NEW)
    assert site.ranges_asked(path) == [None, *(f"bytes={n}0-" for n in range(1, 6))]


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_the_next_run_resumes(site, honours_ranges):
    path = site.publish(NEW)
    interrupt_download(site, path)
    site.honours_ranges = honours_ranges
    assert fetch() == wanted(NEW)
    assert site.ranges_asked(path) == ["bytes=100-"]


def test_a_download_that_gets_no_further_is_given_up(site):
    path = site.publish(NEW)
    site.honours_ranges = False
    site.faults[path] = [cut_after(10)] * 20
    with pytest.raises(SourceError, match="keeps stopping at 10 of"):
        fetch()


@pytest.mark.parametrize("finished", [True, False])
def test_a_file_that_the_server_has_redone_starts_again(site, finished):
    path = site.publish(NEW)
    fetch() if finished else interrupt_download(site, path)
    site.requests.clear()
    pages = [("Egret", "The egret is white.", None)]
    site.publish(NEW, jobs_of(NEW, pages))
    assert fetch() == wanted(NEW, pages)
    assert site.ranges_asked(path) == [None]
    assert any(path.endswith(".gz") for path, _ in site.requests) != finished


@pytest.mark.parametrize("fault", [corrupt, lambda status, _, body: (status, {}, body * 2)])
def test_a_bad_file_is_fetched_again_once(site, cache, fault):
    path = site.publish(NEW)
    site.faults[path] = [fault] * 3
    with pytest.raises(SourceError, match=f"{Path(path).name} from .* failed its checksum twice"):
        fetch()
    assert not list(cache.rglob("*.bz2*"))
    assert fetch() == wanted(NEW)
    assert len(site.ranges_asked(path)) == 4


def test_a_gzip_file_labelled_as_encoded_is_kept_as_stored(site):
    site.publish(NEW)
    site.faults[f"testwiki/{NEW}/testwiki-{NEW}-linktarget.sql.gz"] = [
        lambda status, headers, body: (status, headers | {"Content-Encoding": "gzip"}, body)
    ] * 9
    assert fetch() == wanted(NEW)


def test_a_listed_file_that_is_missing(site):
    del site.files[site.publish(NEW)]
    with pytest.raises(SourceError, match="is missing, though its dump lists it"):
        fetch()


@pytest.mark.parametrize("name", ["../../../out.bz2", "{tmp}/out.bz2", "..", ".lock", "a\nb"])
def test_names_stay_in_the_cache(site, tmp_path, name):
    site.publish(NEW, {ARTICLES: {name.format(tmp=tmp_path): b"text"}})
    with pytest.raises(SourceError, match="isn't a file's name"):
        fetch()
    assert not list(tmp_path.rglob("*out.bz2*"))


def test_the_server_is_obeyed_when_it_asks_for_a_wait(site, monkeypatch, caplog):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    path = site.publish(NEW)
    site.faults[path] = [refuse(429, "86400"), refuse(429, "7"), refuse(503)]
    with pytest.raises(SourceError, match="asks for a wait of"):
        fetch()
    assert fetch() == wanted(NEW)
    assert waits == [7]
    assert "Waiting 7 s" in caplog.text


def test_the_client_names_itself(site, monkeypatch):
    site.publish(NEW)
    site.faults["testwiki/"] = [refuse(403)]
    with pytest.raises(SourceError, match="Set MPVSM_CONTACT"):
        fetch()
    site.requests.clear()
    monkeypatch.setenv("MPVSM_CONTACT", "ж@example.org\n")
    fetch()
    [agent] = {headers["User-Agent"] for _, headers in site.requests}
    assert agent.startswith("mpvsm-bot/")
    assert " (%D0%B6@example.org) requests/" in agent


def test_only_wikimedia_wants_a_contact(site, monkeypatch, caplog):
    site.publish(OLD)
    fetch()
    assert "MPVSM_CONTACT" not in caplog.text
    monkeypatch.setattr("mpvsm_db.loaders.wikimedia.server.WIKIMEDIA", site.url)
    site.publish(NEW)
    fetch()
    assert "Set MPVSM_CONTACT" in caplog.text


def test_the_estimate_starts_afresh_after_a_download(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr("mpvsm_db.cli.progress.time", SimpleNamespace(monotonic=lambda: now))
    with showing_progress() as progress:
        progress("Downloading", 0)
        now = 3600
        progress("Downloading", 1)
        progress("Loading", 0)
        now += 60
        progress("Loading", 0.5)
    assert capsys.readouterr().err.endswith("50% Loading, about 0:01:00 left\n")


def test_without_a_network_the_last_dump_serves(site, cache, caplog, monkeypatch):
    site.publish(NEW)
    fetch()
    site.close()
    assert fetch() == wanted(NEW)
    assert f"Using the dump of {NEW}" in caplog.text

    shutil.rmtree(cache)
    monkeypatch.setenv("MPVSM_WIKI_MIRROR", site.url.replace("//", "//me:secret@"))
    with pytest.raises(SourceError, match=f"Can't reach {site.url}: Connection refused"):
        fetch()


def test_a_mirror_must_be_a_url(monkeypatch):
    monkeypatch.setenv("MPVSM_WIKI_MIRROR", "/data/dumps")
    with pytest.raises(SourceError, match="isn't an http or https URL"):
        fetch()


def test_too_little_space_is_found_before_downloading(site):
    path = site.publish(NEW)
    status = f"testwiki/{NEW}/dumpstatus.json"
    site.files[status] = site.files[status].replace(b'"size": ', b'"size": 9000000000000000', 1)
    with pytest.raises(SourceError, match=r"needs .* more in .* which has .* free"):
        fetch()
    assert site.ranges_asked(path) == []


def test_older_dumps_go_once_the_new_one_is_whole_and_nobody_reads_them(site, cache):
    site.publish(OLD)
    with fetched(["wiki:testwiki"]) as paths:
        site.publish(NEW)
        fetch()
        assert all(path.exists() for path in paths)
    interrupt_download(site, site.publish("20260301"))
    assert dates_in(cache) == [OLD, NEW, "20260301"]
    fetch()
    assert dates_in(cache) == ["20260301"]


def test_a_second_run_waits_for_the_first_and_shares_its_files(site, monkeypatch):
    path = site.publish(NEW)
    one_waits = threading.Event()
    logger = "mpvsm_db.loaders.wikimedia.cache.logger.warning"
    monkeypatch.setattr(logger, lambda *_: one_waits.set())
    site.faults[path] = [lambda *response: one_waits.wait(30) and response]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(fetch, ["wiki:testwiki"] * 2)) == [wanted(NEW)] * 2
    assert one_waits.is_set()
    assert site.ranges_asked(path) == [None]


def test_faults_are_found_before_the_server_is_asked(site, database_url):
    site.publish(NEW)
    with mpvsm_db.connect(database_url) as db:
        for sources, options, message in [
            (["wiki:testwiki"], {"name": " "}, "can't be a name"),
            (["wiki:testwiki"], {"workers": 0}, "workers can't be"),
            (["wiki:testwiki"], {"min_words": -1}, "min_words can't be"),
            (["wiki:testwiki"], {"window": 1000}, "window can't be"),
            (["wiki:testwiki"], {"text": "body"}, "no column named 'body'"),
            (["wiki:testwiki", "missing.txt"], {}, "does not exist"),
            (["wiki:testwiki", "wiki:dewiki"], {}, "can't share a corpus"),
            ([["wiki:testwiki"]], {}, "its own argument"),
        ]:
            with pytest.raises(MpvsmError, match=message):
                db.build(*sources, **{"name": "wiki"} | options)
        with open_connection(database_url) as connection:
            name = connection.info.dbname
            connection.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        with pytest.raises(DatabaseError, match="read-only"):
            db.load("wiki:testwiki", corpus="wiki")
    assert site.requests == []


@pytest.mark.usefixtures("no_worker_processes")
def test_a_build_has_the_categories_that_templates_add(site, database_url, small_texts):
    pages = [*PAGES, ("Category:Bird stubs", "{{Stub category}}", None)]
    pages += [(f"Text {number}", text, None) for number, text in enumerate(small_texts[:60])]
    site.publish(NEW, jobs_of(NEW, pages))
    command = ["build", "wiki:testwiki", "--name", "wiki", "--workers", "1", "--db", database_url]
    result = CliRunner().invoke(mpvsm, [*command, "--method", "tfidf"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert f"0% Downloading testwiki/{NEW}" in result.stderr
    assert "61 documents" in result.stdout
    with mpvsm_db.connect(database_url) as db:
        found = db.sql("SELECT category, hidden FROM mpvsm.wiki_categories WHERE title = 'Heron'")
    assert sorted(found) == [("Bird stubs", True), ("Birds", False)]
