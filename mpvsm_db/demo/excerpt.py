"""Finding or building the model of the Wikipedia excerpt."""

from itertools import count
from pathlib import Path

from ..client import Database, Model
from ..progress import Progress

EXCERPT = Path(__file__).with_name("wikipedia-excerpt.xml.bz2")
WORDS = ("apollo", "base", "power")
CREDIT = "Text: 106 English Wikipedia articles, by Wikipedia's contributors, CC BY-SA 3.0."

# Anyone may call a corpus "demo", so the excerpt is known by its articles' titles.
_TITLES_DIGEST = "222cb673ebf3aa6a"
_DIGEST_OF_TITLES = """
    SELECT left(encode(sha256(convert_to(
        string_agg(title, '|' ORDER BY title COLLATE "C"), 'UTF8')), 'hex'), 16)
    FROM (SELECT title FROM mpvsm.documents WHERE corpus = %s AND characters > 0 LIMIT 1000) d
"""


def demo_model(db: Database, progress: Progress) -> Model:
    """The model "demo", built if need be. If the user has that name, "demo-2", and so on."""
    corpus_of_model = {row.model: row.corpus for row in db.models()}
    corpora = {row.corpus for row in db.corpora()}

    def is_ours_to_use(name: str) -> bool:
        if name not in corpora:
            return name not in corpus_of_model
        is_excerpt = db.sql(_DIGEST_OF_TITLES, [name]) == [(_TITLES_DIGEST,)]
        return is_excerpt and corpus_of_model.get(name, name) == name

    names = ("demo" if number == 1 else f"demo-{number}" for number in count(1))
    name = next(filter(is_ours_to_use, names))
    if name in corpus_of_model:
        return db.model(name)
    return db.build(EXCERPT, name=name, progress=progress, gives_way=True)
