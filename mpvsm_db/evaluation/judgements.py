"""Sets of human judgements, as they are once read. None knows which model will be scored."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Use:
    """A word, and a text in which `form` stands for it."""

    word: str
    before: str
    form: str
    after: str

    @property
    def marked(self) -> str:
        """The text, with the target in bold."""
        return f"{self.before} <b>{self.form}</b> {self.after}".strip()


@dataclass(frozen=True, slots=True)
class RatedPair(Generic[Item]):
    """Two words, uses or texts, and how alike people found them: on average, and each."""

    a: Item
    b: Item
    rating: float
    raters: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Substitution:
    """A use, and the words that people would put in its place."""

    use: Use
    substitutes: frozenset[str]


@dataclass(frozen=True, slots=True)
class LabelledUse:
    """A use, and the sense that it has."""

    use: Use
    sense: str


@dataclass(frozen=True)
class JudgementSet(ABC, Generic[Item]):
    """Items of one kind. `remarks` tell of any line of the file that is not among them."""

    kind: ClassVar[str]
    name: str
    items: Sequence[Item]
    remarks: Sequence[str] = ()

    def __repr__(self) -> str:
        return f"<{self.name}: {self.kind}, {len(self.items):,} items>"

    def named_remarks(self) -> list[str]:
        return [f"{self.name}: {remark}" for remark in self.remarks]

    def words(self) -> list[str]:
        """The words that a model needs in order to answer every item."""
        return sorted({word.lower() for word in self._words()})

    @abstractmethod
    def _words(self) -> Iterable[str]: ...


class WordPairs(JudgementSet[RatedPair[str]]):
    kind = "word pairs"

    def _words(self) -> Iterable[str]:
        return (word for pair in self.items for word in (pair.a, pair.b))


class PairsInContext(JudgementSet[RatedPair[Use]]):
    kind = "pairs in context"

    def _words(self) -> Iterable[str]:
        return (use.word for pair in self.items for use in (pair.a, pair.b))


class UsageSimilarity(PairsInContext):
    """Both uses in a pair are of one word."""

    kind = "usage similarity"


@dataclass(frozen=True, repr=False)
class SameSensePairs(PairsInContext):
    """Pairs rated 1 for the same sense and 0 for another. A threshold is chosen on `training`."""

    kind = "word in context"
    training: Sequence[RatedPair[Use]] = ()

    def _words(self) -> Iterable[str]:
        return [*super()._words(), *(pair.a.word for pair in self.training)]


class TextPairs(JudgementSet[RatedPair[str]]):
    kind = "text pairs"

    def _words(self) -> Iterable[str]:
        from ..algorithms.tokens import tokenize

        texts = {text for pair in self.items for text in (pair.a, pair.b)}
        return (word for text in texts for word in tokenize(text))


class Substitutions(JudgementSet[Substitution]):
    kind = "lexical substitution"

    def _words(self) -> Iterable[str]:
        # Not the substitutes: a model that could suggest only those would be told the answers.
        return (item.use.word for item in self.items)


class LabelledUses(JudgementSet[LabelledUse]):
    kind = "sense induction"

    def _words(self) -> Iterable[str]:
        return (item.use.word for item in self.items)

    def by_word(self) -> dict[str, list[LabelledUse]]:
        """Each word's uses."""
        groups: dict[str, list[LabelledUse]] = {}
        for item in self.items:
            groups.setdefault(item.use.word, []).append(item)
        return groups
