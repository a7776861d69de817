"""Walking categories and following anchors, in a database with a corpus and no model."""

import random

import psycopg
import pytest

import mpvsm_db
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.migrations import ensure_installed
from mpvsm_db.loaders import plan_parts
from tests.building import dump_of, load
from tests.queries import Asker
from tests.sql.calls import WIKI_CALLS, answer

_random = random.Random(0)
TANGLE = {f"T{n}": {f"T{_random.randrange(300)}" for _ in range(2)} for n in range(300)}
PARENTS = TANGLE | {
    "Wading birds": {"Birds", "Wetlands"},
    "Birds": {"Animals", "Ökologie"},
    "Wetlands": {"Ökologie"},
    "Ökologie": {"Wading birds"},
    "Islands": {"Wetlands"},
    "Herons": {"Waders"},
}
PAGES = [
    (
        "Heron",
        "[[Crane (bird)|crane]] [[Gruidae|CRANE]] [[Crane (machine)|Crane]] [[crane]]s",
        None,
    ),
    ("Stork", "[[Crane (bird)|crane]] [[Island|ÎLE Verte]] {{Box|[[Gruidae]]}}", None),
    ("Ibis", "[[Category:Waders]] [[Category:Wading birds]]", None),
    ("Gruidae", None, "Crane (bird)"),
    ("Category:Waders", "{{Category redirect|Wading birds}}", None),
    *[
        (
            f"Category:{title}",
            "".join(f"[[Category:{parent}]]" for parent in parents)
            + "__HIDDENCAT__" * (title == "Wetlands"),
            None,
        )
        for title, parents in PARENTS.items()
    ],
]


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    path = tmp_path_factory.mktemp("wiki") / "dump.xml"
    path.write_text(dump_of(PAGES), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def url(create_empty_database, dump):
    # In this locale, lower() and upper() know only ASCII.
    url = create_empty_database(
        "TEMPLATE template0 ENCODING 'UTF8' LOCALE_PROVIDER libc LOCALE 'C'"
    )
    with open_connection(url) as connection:
        ensure_installed(connection)
    load(url, plan_parts([dump]), "wiki")
    return url


@pytest.fixture
def wiki(url):
    with open_connection(url) as connection:
        connection.execute("SET search_path = ''")
        yield Asker(connection)


def test_ancestors_come_once_each_despite_a_cycle(wiki):
    assert wiki.call("category_ancestors", "Wading birds") == [
        ("Birds", 1, "Wading birds", False),
        ("Wetlands", 1, "Wading birds", True),
        ("Animals", 2, "Birds", False),
        ("Ökologie", 2, "Birds", False),
    ]


def test_descendants_are_categories_and_follow_redirects(wiki):
    assert [row[:2] for row in wiki.call("category_descendants", "Animals", 3)] == [
        *[("Birds", 1), ("Wading birds", 2), ("Herons", 3), ("Ökologie", 3)]
    ]
    assert wiki.column("SELECT category FROM mpvsm.wiki_categories") == ["Wading birds"]


@pytest.mark.parametrize("upwards", [True, False])
def test_depths_are_the_fewest_steps(wiki, upwards):
    edges = {(c, p) if upwards else (p, c) for c, parents in TANGLE.items() for p in parents}
    origin = min(TANGLE["T0"])
    depths = {origin: 0}
    for depth in range(40):
        depths = {end: depth + 1 for start, end in edges if depths.get(start) == depth} | depths
    rows = wiki.call("category_ancestors" if upwards else "category_descendants", origin)
    assert len(rows) == len(depths) - 1 > 100
    for title, depth, via, _ in rows:
        assert depth == depths[title] == depths[via] + 1
        assert (via, title) in edges


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        *[(typed, "Wading birds") for typed in (" wading_birds", "category: wading  birds")],
        *[(typed, "Wading birds") for typed in ("Waders", ":Category:Wading_birds")],
        *[(typed, "Ökologie") for typed in ("ökologie", "Kategorie:o\u0308kologie")],
        ("islands", "Islands"),
    ],
)
def test_titles_may_be_as_people_type_them(wiki, typed, title):
    assert {row.via for row in wiki.call("category_ancestors", typed, 1)} == {title}


def test_an_anchors_targets_are_counted_through_redirects_in_any_case(wiki):
    assert wiki.call("anchor_targets", " cRane") == [
        ("Crane (bird)", 3, 0.75),
        ("Crane (machine)", 1, 0.25),
    ]
    assert wiki.call("anchor_targets", "île_verte") == [("Island", 1, 1)]


def test_what_links_here_includes_infoboxes(wiki):
    query = "SELECT anchor FROM mpvsm.wiki_links WHERE target = %s AND source = 'Stork' ORDER BY 1"
    assert wiki.column(query, "Crane (bird)") == ["crane", None]


@pytest.mark.parametrize("text", [None, "", ":", "qqq", "é" * 5000, "'; drop table x; --", "%"])
def test_an_unknown_text_gives_no_rows(wiki, text):
    for call in WIKI_CALLS:
        assert answer(wiki, call, a=text, b=text, model=None) == []


def test_wrong_arguments_are_named(wiki):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="max_depth can't be -1"):
        wiki.call("category_ancestors", "Birds", -1)
    with pytest.raises(psycopg.errors.UndefinedObject, match=r"(?s)no corpus named 'x'.*wiki"):
        wiki.call("anchor_targets", "crane", corpus="x")
    with pytest.raises(psycopg.errors.UndefinedObject, match="no model named 'x'"):
        wiki.call("anchor_targets", "crane", model="x")


def test_several_corpora_need_a_choice(url, wiki, dump):
    load(url, plan_parts([dump]), "second")
    with mpvsm_db.connect(url) as db:
        try:
            with pytest.raises(mpvsm_db.QueryError, match="second, wiki"):
                db.anchor_targets("crane")
            assert db.anchor_targets("crane", corpus="second")[0].links == 3
        finally:
            db.drop_corpus("second")


@pytest.mark.parametrize(
    "query",
    [
        *[f"wiki_links WHERE {column} = 'Heron'" for column in ("source", "target", "document")],
        *[f"wiki_categories WHERE {column} = 'Ibis'" for column in ("title", "category")],
        *[f"wiki_category_edges WHERE {column} = 'Birds'" for column in ("category", "parent")],
        *[f"wiki_pages WHERE {column} = 'Heron'" for column in ("title", "resolves_to")],
    ],
)
def test_filters_on_the_views_reach_an_index(wiki, query):
    wiki.connection.execute("SET enable_seqscan = off; SET enable_mergejoin = off")
    wiki.connection.execute("SET enable_hashjoin = off; SET enable_material = off")
    plan = wiki.column(f"EXPLAIN SELECT * FROM mpvsm.{query}")
    assert any("Index Cond" in line and query.split()[-1] in line for line in plan), plan


def test_the_client_needs_no_model(url, wiki):
    with mpvsm_db.connect(url) as db:
        assert db.category_ancestors("birds", 1) == wiki.call("category_ancestors", "Birds", 1)
        batch = db.category_descendants(["Animals", "qqq"], max_depth=1)
        assert batch == [[("Birds", 1, "Animals", False)], []]


def test_a_model_answers_from_its_corpus(demo_url):
    with mpvsm_db.connect(demo_url) as db:
        targets = db.model().anchor_targets("moon")
        assert targets[0].target == "Moon"
        assert targets == db.anchor_targets("moon") == db.anchor_targets("moon", corpus="demo")
