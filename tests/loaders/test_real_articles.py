"""The cleaner on real articles, with mwparserfromhell as an independent reader of wikitext."""

import bz2
import re
from collections import Counter
from xml.etree import ElementTree

import mwparserfromhell
import pytest

from mpvsm_db.loaders import plan_parts


def words(text):
    return Counter(re.findall(r"[^\W\d_]+", text))


@pytest.fixture(scope="module")
def articles(excerpt):
    documents = (document for part in plan_parts([excerpt]) for document in part.read())
    return {document.id: document for document in documents if not document.wiki.redirect_to}


@pytest.fixture(scope="module")
def parsed(excerpt, articles):
    """Every eighth article beside the oracle's tree, since the oracle is slow."""
    with bz2.open(excerpt) as file:
        pages = ElementTree.parse(file).iterfind("{*}page")
    wikitexts = {page.findtext("{*}id"): page.findtext("{*}revision/{*}text") for page in pages}
    return [
        (article, mwparserfromhell.parse(wikitexts[article.id], skip_style_tags=True))
        for article in list(articles.values())[::8]
    ]


def test_every_article_is_read(articles):
    assert len(articles) == 106


def test_no_markup_is_left(articles):
    residue = re.compile(
        r"\{\{|\}\}|\[\[|\]\]|\{\||</?ref|<!--|&nbsp;|https?://|\dpx|thumb\||'''|\(\)|colspan"
        r"|accessdate|Category:|\.jpg|  |\n\n\n"
    )
    assert [found for a in articles.values() for found in residue.findall(a.text)] == []


def test_categories_match_the_oracle(parsed):
    for article, tree in parsed:
        titles = [str(link.title) for link in tree.filter_wikilinks()]
        expected = {
            t.removeprefix("Category:").strip() for t in titles if t.startswith("Category:")
        }
        assert set(article.wiki.categories) == expected


def test_links_in_running_text_match_the_oracle(parsed):
    found = expected = 0
    for article, tree in parsed:
        targets = {target.lower() for *_, target in article.wiki.links}
        for link in tree.get_sections()[0].filter_wikilinks(recursive=False):
            title = str(link.title).partition("#")[0].replace("_", " ").strip().lower()
            if title and ":" not in title:
                expected += 1
                found += title in targets
    assert found == expected > 100


def test_the_words_of_running_text_match_the_oracle(parsed):
    lost = invented = total = 0
    for article, tree in parsed:
        lead = tree.get_sections()[0].filter_text(recursive=False)
        ours = words(article.text)
        lost += (words(" ".join(map(str, lead))) - ours).total()
        invented += (ours - words(tree.strip_code(keep_template_params=True))).total()
        total += ours.total()
    assert lost < 20
    assert invented < total / 100
