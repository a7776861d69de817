"""What the experiments of one replication share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ...client import Database, Model
from ...progress import Progress, portion
from ..asking import Respondent
from ..figures import correlations
from ..judgements import JudgementSet
from ..scoring import columns
from .recipes import Recipe
from .scores import Score
from .scratch_models import ScratchModels
from .sets import Sets
from .settings import ReplicationSettings

Answer = TypeVar("Answer")

_TRAINING_SHARE = 0.7


@dataclass(frozen=True, slots=True)
class Run:
    db: Database
    corpus: str
    sets: Sets
    settings: ReplicationSettings
    models: ScratchModels

    def ask_each(
        self,
        recipes: Sequence[Recipe],
        judgements: JudgementSet[Any],
        ask: Callable[[Model], Answer],
        progress: Progress,
    ) -> dict[Recipe, Answer]:
        """Put one question to each recipe's model of the words that a set needs."""
        words = judgements.words()
        models = self.models.train(recipes, words, portion(progress, 0, _TRAINING_SHARE))
        asking = portion(progress, _TRAINING_SHARE, 1)
        answers: dict[Recipe, Answer] = {}
        for recipe, model in models.items():
            asking("Scoring models", len(answers) / len(models))
            answers[recipe] = ask(model)
        return answers

    def agreement(
        self, recipes: Sequence[Recipe], measure: str, progress: Progress
    ) -> dict[Recipe, Score]:
        """How well each recipe's model ranks the word pairs."""
        a, b, ratings = columns(self.sets.pairs.items)

        def score(model: Model) -> Score:
            answers = Respondent(model, measure).similarities(a, b)
            return Score.of(correlations(answers, ratings)["spearman"])

        return self.ask_each(recipes, self.sets.pairs, score, progress)
