"""Readers for sets of human judgements. None of them knows which system will be scored."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Generic, TypeVar

from scipy.optimize import linear_sum_assignment

Item = TypeVar("Item")

CREDITS = {
    "WS353": "Finkelstein et al. 2002",
    "MEN": "Bruni, Tran and Baroni 2014",
    "SimLex": "Hill, Reichart and Korhonen 2015",
    "SCWS": "Huang et al. 2012",
    "LexSub": "McCarthy and Navigli 2007, as prepared by Melamud et al.",
    "coarsewsd": "Loureiro et al. 2021",
    "WiC": "Pilehvar and Camacho-Collados 2019",
}


class JudgementError(Exception):
    """A file of judgements is missing, or is not in its set's format."""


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
    """Two words or two uses, and how alike people found them."""

    a: Item
    b: Item
    rating: float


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


def read_ws353(path: Path) -> list[RatedPair[str]]:
    """Comma-separated, under a header."""

    def parse(line: str) -> RatedPair[str]:
        a, b, rating, *_ = next(csv.reader([line]))
        return RatedPair(a, b, float(rating))

    return _parse_lines(path, parse, header=True)


def read_men(path: Path) -> list[RatedPair[str]]:
    """Space-separated. The lemma form's part-of-speech suffixes are dropped."""

    def parse(line: str) -> RatedPair[str]:
        a, b, rating = (re.sub(r"-[nvj]$", "", field) for field in line.split())
        return RatedPair(a, b, float(rating))

    return _parse_lines(path, parse)


def men_without(
    whole: Sequence[RatedPair[str]], dev: Sequence[RatedPair[str]]
) -> list[RatedPair[str]]:
    """The pairs of `whole` that aren't in `dev`.

    A quarter of the development pairs are spelt otherwise in the whole set ("bear son" is "born
    son"), so those are matched one to one with the closest spellings that have the same rating.
    """
    rest = Counter(whole) - Counter(dev)
    respelt = defaultdict(list)
    for pair in (Counter(dev) - Counter(whole)).elements():
        respelt[pair.rating].append(pair)
    for rating, pairs in respelt.items():
        candidates = [pair for pair in rest.elements() if pair.rating == rating]
        if len(candidates) < len(pairs):
            raise JudgementError(f"MEN's whole set lacks development pairs rated {rating}.")
        likeness = [[_likeness(pair, other) for other in candidates] for pair in pairs]
        rest -= Counter(candidates[i] for i in linear_sum_assignment(likeness, maximize=True)[1])
    return list(rest.elements())


def read_simlex(path: Path) -> list[RatedPair[str]]:
    """Tab-separated, under a header, with the rating in the fourth column."""

    def parse(line: str) -> RatedPair[str]:
        a, b, _, rating, *_ = line.split("\t")
        return RatedPair(a, b, float(rating))

    return _parse_lines(path, parse, header=True)


def read_scws(path: Path) -> list[RatedPair[Use]]:
    """Tab-separated with no quoting, and each target in bold."""

    def use(word: str, text: str) -> Use:
        before, form, after = (piece.strip() for piece in re.split("</?b>", text))
        return Use(word, before, form, after)

    def parse(line: str) -> RatedPair[Use]:
        _, a, _, b, _, text_a, text_b, rating, *_ = line.split("\t")
        return RatedPair(use(a, text_a), use(b, text_b), float(rating))

    return _parse_lines(path, parse)


def read_wic(data: Path, gold: Path) -> list[RatedPair[Use]]:
    """Pairs of uses of one word, rated 1 if they have the same sense and 0 if not."""

    def parse(line: str) -> tuple[Use, Use]:
        word, _, places, text_a, text_b = line.split("\t")
        place_a, place_b = places.split("-")
        return _use_at(word, text_a, place_a), _use_at(word, text_b, place_b)

    pairs = _parse_lines(data, parse)
    ratings = _parse_labels(gold, {"T": 1.0, "F": 0.0}.__getitem__, len(pairs))
    return [RatedPair(a, b, rating) for (a, b), rating in zip(pairs, ratings, strict=True)]


def read_lexsub(sentences: Path, gold: Path) -> list[Substitution]:
    """Every item of a gold file, with its sentence."""

    def parse_sentence(line: str) -> tuple[str, Use]:
        lemma, number, place, text = line.split("\t")
        return number, _use_at(lemma.partition(".")[0], text, place)

    uses = dict(_parse_lines(sentences, parse_sentence, encoding="latin-1"))

    def parse_gold(line: str) -> Substitution:
        item, answers = line.split("::")
        words = {answer.strip().rpartition(" ")[0].lower() for answer in answers.split(";")}
        # "pn" is not a substitute, but the annotators' mark for a proper name.
        return Substitution(uses[item.split()[1]], frozenset(words - {"", "pn"}))

    return _parse_lines(gold, parse_gold, encoding="latin-1")


def read_coarsewsd(folder: Path, split: str) -> dict[str, list[LabelledUse]]:
    """Each word's labelled uses. A word has a folder of its own."""

    def read_word(data: Path) -> list[LabelledUse]:
        def parse(line: str) -> Use:
            place, text = line.split("\t")
            return _use_at(data.parent.name, text, place)

        uses = _parse_lines(data, parse)
        senses = _parse_labels(data.with_name(f"{split}.gold.txt"), str.strip, len(uses))
        return [LabelledUse(use, sense) for use, sense in zip(uses, senses, strict=True)]

    files = sorted(folder.glob(f"*/{split}.data.txt"))
    if not files:
        raise JudgementError(f"There is no WORD/{split}.data.txt in {folder}.")
    return {data.parent.name: read_word(data) for data in files}


def _likeness(x: RatedPair[str], y: RatedPair[str]) -> float:
    return SequenceMatcher(None, x.a, y.a).ratio() + SequenceMatcher(None, x.b, y.b).ratio()


def _use_at(word: str, text: str, place: str) -> Use:
    tokens, index = text.split(" "), int(place)
    return Use(word, " ".join(tokens[:index]), tokens[index], " ".join(tokens[index + 1 :]))


def _parse_labels(path: Path, parse: Callable[[str], Item], expected: int) -> list[Item]:
    labels = _parse_lines(path, parse)
    if len(labels) != expected:
        raise JudgementError(f"{path} has {len(labels)} labels for {expected} items.")
    return labels


def _parse_lines(
    path: Path, parse: Callable[[str], Item], *, header: bool = False, encoding: str = "utf-8"
) -> list[Item]:
    try:
        # Not splitlines(), which also breaks at characters that these texts contain.
        lines = path.read_text(encoding).split("\n")
    except (OSError, UnicodeError) as error:
        raise JudgementError(f"Can't read {path}: {error}") from error
    items = []
    for number, line in enumerate(lines, 1):
        if line.strip() and not (header and number == 1):
            try:
                items.append(parse(line))
            except (ValueError, LookupError) as error:
                raise JudgementError(f"Can't read line {number} of {path}: {error!r}") from error
    if not items:
        raise JudgementError(f"{path} has no judgements.")
    return items
