"""A small real corpus, and a model of it that never takes the place of a user's own."""

from .excerpt import CREDIT, WORDS, demo_model

__all__ = ["CREDIT", "WORDS", "demo_model"]
