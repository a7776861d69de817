"""Quick builds, for tests that are not about the worker processes."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from xml.sax.saxutils import escape, quoteattr

import pytest

from mpvsm_db.db import journal
from mpvsm_db.db.connection import open_connection
from mpvsm_db.errors import SourceError
from mpvsm_db.loaders import Document, text_parts
from mpvsm_db.options import TrainingOptions
from mpvsm_db.training import builds, corpus
from mpvsm_db.training.workers import Workers


@dataclass(frozen=True)
class Documents:
    """A part that holds its documents."""

    documents: list[Document]
    share: float = 1.0

    def read(self):
        return iter(self.documents)


@dataclass(frozen=True)
class CutPart:
    share: float = 0

    def read(self):
        raise SourceError("The file is cut short.", "Fetch it again.")


@contextmanager
def in_process():
    """Run the workers' tasks here, and pass connections on from one to the next.

    Starting a pool takes longer than a small build, and connecting longer than most of its tasks.
    """
    idle = {}

    @contextmanager
    def borrow(url, **options):
        connection = idle.pop(url, None) or opened.enter_context(open_connection(url, **options))
        yield connection
        idle[url] = connection

    with ExitStack() as opened, pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workers, "map", lambda _, task, items: map(task, items))
        patch.setattr(journal, "open_connection", borrow)
        yield


def build_texts(url, texts, name, *, gives_way=False, **options):
    with in_process():
        parts = text_parts(texts)
        return builds.build(url, parts, name, TrainingOptions(**options), gives_way=gives_way)


def train(url, corpus, name, **options):
    with in_process():
        builds.train(url, corpus, {name: TrainingOptions(**options)})


def load(url, parts, name):
    with in_process():
        return corpus.load(url, parts, name)


def dump_of(pages):
    """A MediaWiki dump of (title, wikitext or None, redirect or None), numbered from 1."""
    body = "".join(
        f"<page><title>{escape(title)}</title><ns>{14 * title.startswith('Category:')}</ns>"
        f"<id>{number}</id>"
        + (f"<redirect title={quoteattr(redirect)} />" if redirect else "")
        + f"<revision><text>{escape(text or f'#REDIRECT [[{redirect}]]')}</text></revision></page>"
        for number, (title, text, redirect) in enumerate(pages, start=1)
    )
    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">\n'
        '<siteinfo><case>first-letter</case><namespaces><namespace key="0" />'
        '<namespace key="14">Category</namespace></namespaces></siteinfo>\n'
        f"{body}</mediawiki>\n"
    )
