"""Whether prototypes tell two uses of one word apart as people do (section 4.4)."""

from ...client import Model
from ...progress import Progress
from ..asking import Respondent
from ..figures import correlations
from ..markdown import markdown_table
from ..scoring import columns
from . import published
from .findings import Finding
from .recipes import Recipe
from .run import Run
from .scores import Score

_MEASURES = {"avg_sim_c": "AvgSimC", "max_sim_c": "MaxSimC"}
_WEIGHTS = {"cosine": "cosines, as published", "probability": "probabilities"}


def usim(run: Run, progress: Progress) -> Finding:
    usages = run.sets.usages
    assert usages is not None
    a, b, ratings = columns(usages.items)

    def score(model: Model) -> dict[str, Score]:
        answers = {m: Respondent(model, m).similarities_in_context(a, b) for m in _MEASURES}
        return {m: Score.of(correlations(answers[m], ratings)["spearman"]) for m in _MEASURES}

    # With one prototype, all uses of a word are alike: random clusters are the only control.
    recipes = [
        Recipe("tfidf", k, random_clusters=is_random, context_weights=weights)
        for weights in _WEIGHTS
        for k in run.settings.headline_clusters[:2]
        for is_random in (False, True)
    ]
    scores = run.ask_each(recipes, usages, score, progress)
    return Finding(
        f"Spearman's ρ on {usages.name}, with tf-idf features",
        [
            markdown_table(
                ["Model", "Prototypes weighted by", *_MEASURES.values()],
                (
                    [
                        recipe.label,
                        _WEIGHTS[recipe.context_weights],
                        *(each.with_interval for each in by_measure.values()),
                    ]
                    for recipe, by_measure in scores.items()
                ),
            ),
            f"The models know the word in {scores[recipes[0]]['avg_sim_c'].coverage:.1%} of the "
            f"{len(ratings):,} pairs. {published.PAPER} report {published.USIM_CORRELATION}.",
        ],
        [
            {**recipe.columns(), "weights": recipe.context_weights, "measure": m, **each.columns()}
            for recipe, by_measure in scores.items()
            for m, each in by_measure.items()
        ],
    )
