import bz2
import re
from xml.etree import ElementTree

import pytest
from mpvsm_db.loaders.wikipedia.pages import read_page
from mpvsm_db.loaders.wikipedia.site import Site

from benchmarks.building import EXCERPT
from benchmarks.copies import make_copies
from benchmarks.disk import PeakDisk
from mpvsm_db.algorithms.tokens import tokenize
from tests.building import dump_of


def pages_of(path):
    pages = re.findall(rb"<page>.*?</page>", bz2.decompress(path.read_bytes()), re.DOTALL)
    return [read_page(ElementTree.fromstring(page), Site()) for page in pages]


def dump_in(folder, xml):
    (folder / "wiki.xml.bz2").write_bytes(bz2.compress(xml))
    return folder / "wiki.xml.bz2"


def test_links_follow_the_new_titles(tmp_path):
    text = "[[otter]]s, [[Otter#Diet|fish]], [[Elsewhere]]"
    pages = [("Otter", text, None), ("Lutra", None, "Otter")]
    dump = dump_in(tmp_path, dump_of(pages).encode())
    first, second = (pages_of(path) for [path] in make_copies([dump], 2, tmp_path / "copies"))
    assert len({page.id for page in first + second}) == 4
    article, redirect = second
    assert article.title == redirect.wiki.redirect_to == "Otter (copy 002)"
    assert [(article.text[start:end], to) for start, end, to in article.wiki.links] == [
        ("otters", article.title),
        ("fish", article.title),
        ("Elsewhere", "Elsewhere"),
    ]


def test_copies_share_few_runs_and_bring_new_words(tmp_path):
    with bz2.open(EXCERPT) as file:
        xml = file.read(400_000).rpartition(b"<page>")[0] + b"</mediawiki>"
    dump = dump_in(tmp_path, xml)
    paths = make_copies([dump], 2, tmp_path / "copies")
    original, first, second = (
        tokenize(" ".join(page.text for page in pages_of(path))) for [path] in [[dump], *paths]
    )
    assert len(second) == pytest.approx(len(original), rel=0.01)
    runs = [{tuple(words[i : i + 10]) for i in range(len(words))} for words in (first, second)]
    assert len(runs[0] & runs[1]) < 0.02 * len(first)
    assert 2**0.4 < len({*first, *second}) / len(set(first)) < 2**0.7

    paths[0][0].write_bytes(b"kept")
    second_copy = paths[1][0].read_bytes()
    paths[1][0].unlink()
    make_copies([dump], 2, tmp_path / "copies")
    assert [path.read_bytes() for [path] in paths] == [b"kept", second_copy]


def test_disk_use_includes_inner_folders(tmp_path):
    with PeakDisk({"all": tmp_path, "none": tmp_path / "missing"}) as disk:
        (tmp_path / "inner").mkdir()
        (tmp_path / "inner" / "file").write_bytes(EXCERPT.read_bytes())
    assert disk.peak_bytes == {"all": pytest.approx(EXCERPT.stat().st_size, rel=0.1), "none": 0}
