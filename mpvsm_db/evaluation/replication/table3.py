"""Table 3: near-synonyms from one prototype and from several (section 4.3)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from ...client import Model
from ...progress import Progress, portion
from ..markdown import markdown_table
from .findings import Finding
from .recipes import Recipe, with_controls
from .run import Run

_SHOWN = 5
_COMMONEST = """
    SELECT word FROM mpvsm.corpus_words WHERE corpus = %s ORDER BY occurrences DESC, word LIMIT %s
"""


def table3(run: Run, progress: Progress) -> Finding:
    settings = run.settings
    progress("Counting words", 0)
    common = [word for (word,) in run.db.sql(_COMMONEST, [run.corpus, settings.candidates])]
    recipes = with_controls([Recipe("tfidf", settings.headline_clusters[0])])
    models = run.models.train(recipes, [*settings.targets, *common], portion(progress, 0, 0.9))
    progress("Listing near-synonyms", 0.9)
    lists = {
        target: {recipe: _lists(model, target) for recipe, model in models.items()}
        for target in settings.targets
    }
    unknown = [target for target, found in lists.items() if not any(found.values())]
    return Finding(
        f"Table 3: the top {_SHOWN} near-synonyms, with tf-idf features",
        [
            markdown_table(
                ["Word", *(recipe.label for recipe in recipes)],
                (
                    [target, *(", ".join(merged(each)[:_SHOWN]) for each in found.values())]
                    for target, found in lists.items()
                    if target not in unknown
                ),
            ),
            f"Candidates are the {len(common):,} commonest words and the words listed. Prototypes "
            "take turns to give their next best, the largest first.",
            *([f"Too rare in this corpus: {', '.join(unknown)}."] if unknown else []),
        ],
        [
            {**recipe.columns(), "word": target, "prototype": place, "rank": rank, "synonym": word}
            for target, found in lists.items()
            for recipe, each in found.items()
            for place, synonyms in enumerate(each, 1)
            for rank, word in enumerate(synonyms, 1)
        ],
    )


def merged(lists: Iterable[Sequence[str]]) -> list[str]:
    """Each list's first word, then each list's second, and so on, without repeats."""
    turns = (word for turn in zip_longest(*lists) for word in turn if word is not None)
    return list(dict.fromkeys(turns))


def _lists(model: Model, word: str) -> list[list[str]]:
    """The near-synonyms of each of a word's prototypes, the largest first."""
    if not model.lookup(word).known:
        return []
    synonyms = defaultdict(list)
    for row in model.prototype_synonyms(word, _SHOWN):
        synonyms[row.prototype_id].append(row.synonym)
    prototypes = sorted(model.prototypes(word), key=lambda prototype: -prototype.occurrences)
    return [synonyms[prototype.prototype_id] for prototype in prototypes]
