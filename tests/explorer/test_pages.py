"""Every page, without a browser: its links, its SQL, bad input, and whom it lets in."""

import secrets
import socket
from urllib.parse import urlencode, urlsplit

import pytest
from psycopg.conninfo import make_conninfo
from selectolax.lexbor import LexborHTMLParser

import mpvsm_db
from mpvsm_db.explorer.app import create_app
from mpvsm_db.explorer.server import Explorer
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training.builds import build
from tests.building import in_process
from tests.explorer.conftest import MARKUP, ORIGIN
from tests.wikis import planted_pages, wiki_parts

PAGES = [
    ("/", {}),
    ("/models", {}),
    ("/sentence", {"text": f"A steel girder, a <b>heron</b> and a crane {MARKUP}", "at": 1}),
    ("/compare", {"a": "crane", "b": "Heron"}),
    ("/examples", {"q": "crane", "near": "heron"}),
    *(
        (path, {"q": word})
        for path in ("/word", "/examples", "/panels/map", "/panels/timeline")
        for word in ("crane", "Steel  girder")
    ),
]


def parsed(response, status=200):
    assert response.status_code == status, response.text
    return LexborHTMLParser(response.text)


def check_pages(site, db, name):
    links = {}
    for path, values in PAGES:
        page = parsed(site.get(path, query_string=values | {"model": name}))
        assert not page.css("[onerror], [style], style")
        assert page.css(".sql code"), path
        for statements in page.css(".sql code"):
            assert db.sql(statements.text()).columns
        for link in page.css("a[href^='/']"):
            address = urlsplit(link.attributes["href"])
            kind = address.path, *(pair.partition("=")[0] for pair in address.query.split("&"))
            links[kind] = link.attributes["href"]
    for address in links.values():
        assert site.get(address).status_code == 200, address


@pytest.mark.parametrize("name", ["planted", MARKUP], ids=["dense", "tfidf"])
def test_pages_keep_text_as_text_and_their_sql_and_links_work(site, db, name):
    check_pages(site, db, name)


def test_an_empty_database_says_how_to_build_and_then_shows_the_build(
    empty_url, small_texts, tmp_path
):
    site = create_app(empty_url, None).test_client()
    for path in ("/", "/word?q=crane", "/sentence", "/compare", "/models"):
        assert "mpvsm demo" in parsed(site.get(path)).text()

    seen = {}

    def watch(step, done):
        if step not in seen:
            seen[step] = [row.text() for row in parsed(site.get("/panels/builds")).css(".build")]

    parts = wiki_parts(tmp_path, planted_pages(small_texts))
    options = TrainingOptions(method="sasa", terms=["steel girder"])
    with in_process():
        build(empty_url, parts, "wiki", options, progress=watch)
    assert {len(builds) for builds in seen.values()} == {1}
    assert sum(step in text and "wiki" in text for step, [text] in seen.items()) > len(seen) / 2
    assert "Nothing is being built" in site.get("/panels/builds").text
    with mpvsm_db.connect(empty_url) as db:
        check_pages(site, db, "wiki")


def test_evaluations_are_plotted(site, model, tmp_path):
    pairs = "crane,heron,9 stork,egret,8 oven,judge,1 violin,cello,9 comet,flour,0 jury,court,7"
    (tmp_path / "pairs.csv").write_text("\n".join(["word1,word2,score", *pairs.split()]))
    results = model.evaluate(tmp_path / "pairs.csv").results
    assert len(parsed(site.get("/models")).css(".score circle")) == len(results) > 0


def test_the_chosen_word_of_a_sentence_is_the_one_read(site, model):
    text = (
        "A crane, heron and egret nest in the marsh." + " the" * 30 + " Steel <b>crane</b> hoist."
    )
    shown = []
    for at in (1, 41):
        page = parsed(site.get("/sentence", query_string={"text": text, "at": at}))
        assert page.css_first(".sentence [aria-current]").text() == "crane"
        shown.append(page.css_first(".chance h3").text())
    expected = model.disambiguate("crane", ["crane heron egret nest marsh", "steel crane hoist"])
    assert shown == [senses[0].label for senses in expected]
    assert shown[0] != shown[1]


@pytest.mark.parametrize(
    ("path", "values", "status", "words"),
    [
        ("/word", {"q": "cranee"}, 404, "does not occur in the corpus"),
        ("/word", {"q": "cr\0ane\\"}, 404, "no senses for it"),
        ("/word", {"q": "crane", "model": "other"}, 404, "no model named"),
        ("/examples", {"q": "crane", "sense": "x"}, 400, "whole number"),
        ("/examples", {"q": "crane", "sense": "999999"}, 404, "no sense 999999"),
        ("/examples", {"q": "crane", "since": "May"}, 400, "must be a date"),
        ("/sentence", {"text": "a" * 2001}, 400, "The limit is 2,000"),
        ("/sentence", {"text": "?!", "at": 5}, 200, "has no words"),
    ],
)
def test_bad_input_is_explained(site, path, values, status, words):
    assert words in parsed(site.get(path, query_string=values), status).text()


def test_a_suggestion_keeps_the_other_word_of_a_comparison(site):
    suggestion = parsed(site.get("/compare?a=crane&b=herron"), 404).css_first(".chip")
    assert "crane and heron" in parsed(site.get(suggestion.attributes["href"])).text()


def test_a_refused_edit_says_why_and_changes_nothing(site, model):
    form = {"q": "crane", "action": "approve", "synonym": "crane"}
    assert "its own synonym" in parsed(site.post("/edit", data=form, headers=ORIGIN), 400).text()
    assert model.synonym_edits() == []


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("GET", {"Host": "rebound.example"}),
        ("GET", {"Host": "localhost.example:8765"}),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}),
        ("GET", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}),
        ("POST", {}),
        ("POST", {"Origin": "null"}),
        ("POST", {"Origin": "http://localhost:9000"}),
    ],
)
def test_other_sites_are_refused(site, model, method, headers):
    form = {"q": "crane", "action": "block", "synonym": "heron"}
    path = "/edit" if method == "POST" else "/word"
    response = site.open(f"{path}?{urlencode(form)}", method=method, headers=headers)
    assert (response.status_code, "planted" in response.text) == (403, False)
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert model.synonym_edits() == []


def test_other_users_need_the_token(dated_url):
    site = create_app(dated_url, "secret").test_client()
    for query in ("", "&token=", "&token=wröng"):
        assert site.get(f"/word?q=crane{query}").status_code == 403
    assert site.post("/edit", headers=ORIGIN).status_code == 403
    assert site.get("/word?q=crane&token=secret").location == "/word?q=crane"
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert site.get("/word?q=crane", headers=link).status_code == 200


def test_a_reader_without_the_text_gets_cards_and_a_reason(db, dated_url):
    role = f"explorer_{secrets.token_hex(4)}"
    db.sql(
        f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA mpvsm, mpvsm_store TO {role};"
        f"GRANT SELECT ON ALL TABLES IN SCHEMA mpvsm, mpvsm_store TO {role};"
        f"GRANT EXECUTE ON ALL ROUTINES IN SCHEMA mpvsm, mpvsm_store TO {role};"
        f"REVOKE SELECT ON mpvsm_store.passages, mpvsm_store.sense_edits FROM {role}"
    )
    try:
        site = create_app(make_conninfo(dated_url, options=f"-c role={role}"), None).test_client()
        page = parsed(site.get("/word?q=crane"))
        assert (bool(page.css(".card")), page.css(".example")) == (True, [])
        assert "permission denied" in parsed(site.get("/panels/map?q=crane"), 400).text()
    finally:
        db.sql(f"DROP OWNED BY {role}; DROP ROLE {role}")


def test_a_port_in_use_is_named(dated_url):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(mpvsm_db.MpvsmError, match="it is in use"),
    ):
        Explorer(dated_url, taken.getsockname()[1])
