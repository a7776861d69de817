"""Scoring models against human judgements, through the client."""

from .judgements import JudgementSet, RatedPair, WordPairs
from .reading import Judgements, read_judgements, words_needed
from .results import Difference, Evaluation, Result
from .running import evaluate

__all__ = [
    "Difference",
    "Evaluation",
    "JudgementSet",
    "Judgements",
    "RatedPair",
    "Result",
    "WordPairs",
    "evaluate",
    "read_judgements",
    "words_needed",
]
