"""Readers for the formats in which sets with contexts and texts were published."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path

from ..errors import SourceError
from .files import Parsed, name_of, parse_lines
from .judgements import (
    LabelledUse,
    LabelledUses,
    PairsInContext,
    RatedPair,
    SameSensePairs,
    Substitution,
    Substitutions,
    TextPairs,
    UsageSimilarity,
    Use,
)


def read_scws(path: Path, encoding: str | None) -> PairsInContext:
    """Huang et al.'s pairs in context."""

    def use(word: str, text: str) -> Use:
        before, form, after = (piece.strip() for piece in re.split("</?b>", text))
        return Use(word, before, form, after)

    def parse(line: str) -> RatedPair[Use]:
        _, a, _, b, _, text_a, text_b, rating, *raters = line.rstrip().split("\t")
        scores = tuple(map(_rating, raters))
        return RatedPair(use(a, text_a), use(b, text_b), _rating(rating), scores)

    expected = "an id, two words with parts of speech, two texts with a <b>target</b>, and ratings"
    return PairsInContext(name_of(path), parse_lines(path, encoding, parse, expected))


def read_usim(path: Path, encoding: str | None) -> UsageSimilarity:
    """Erk, McCarthy and Gaylord's pairs of uses, each on two lines."""

    def parse(line: str) -> tuple[Use, float]:
        text, place, rating, lemma = line.split("\t")
        return _use_at(lemma.partition(".")[0], text, place), _rating(rating)

    halves = parse_lines(path, encoding, parse, "a sentence, a token's index, a rating and a lemma")
    pairs: list[RatedPair[Use]] = []
    for start in range(0, len(halves), 2):
        (a, rating), *partner = halves[start : start + 2]
        if [(b.word, other) for b, other in partner] != [(a.word, rating)]:
            raise SourceError(
                f"Row {start + 1} of {path} isn't followed by the other half of its pair.",
                "A pair is two rows with the same lemma and rating.",
            )
        pairs.append(RatedPair(a, partner[0][0], rating))
    return UsageSimilarity(name_of(path), pairs)


def read_wic(path: Path, encoding: str | None) -> SameSensePairs:
    """Pilehvar and Camacho-Collados's pairs, with the training pairs that lie beside them."""
    pairs, training_path = _wic_pairs(path, encoding), path.with_name("train.data.txt")
    scored = set(pairs)
    beside = _wic_pairs(training_path, encoding) if training_path.is_file() else []
    if training := [pair for pair in beside if pair not in scored]:
        return SameSensePairs(name_of(path), pairs, training=training)
    remark = f"no accuracy: its threshold must come from other pairs, in {training_path.name}."
    return SameSensePairs(name_of(path), pairs, [remark])


def read_coarsewsd(path: Path, encoding: str | None) -> LabelledUses:
    """One word's uses from Loureiro et al. The word is the name of their folder."""

    def parse(line: str) -> Use:
        place, text = line.split("\t")
        return _use_at(path.parent.name, text, place)

    uses = parse_lines(path, encoding, parse, "a token's index and a sentence")
    senses = _labels(path, encoding, str.strip, len(uses))
    return LabelledUses(name_of(path), list(map(LabelledUse, uses, senses)))


def read_lexsub(sentences: Path, gold: Path, encoding: str | None) -> Substitutions:
    """Every item of one of McCarthy and Navigli's gold files, with Melamud et al.'s sentence."""
    encoding = encoding or "latin-1"

    def parse_sentence(line: str) -> tuple[str, Use]:
        lemma, number, place, text = line.split("\t")
        return number, _use_at(lemma.partition(".")[0], text, place)

    expected = "a lemma, an id, a token's index and a sentence"
    uses = dict(parse_lines(sentences, encoding, parse_sentence, expected))

    def parse_gold(line: str) -> Substitution:
        item, answers = line.split("::")
        words = {answer.strip().rpartition(" ")[0].lower() for answer in answers.split(";")}
        # "pn" is not a substitute, but the annotators' mark for a proper name.
        return Substitution(uses[item.split()[1]], frozenset(words - {"", "pn"}))

    expected = f"a lemma, an id from {sentences.name}, '::' and substitutes with their counts"
    items = parse_lines(gold, encoding, parse_gold, expected)
    remark = f"has substitutes for {len(items):,} of the {len(uses):,} sentences."
    return Substitutions(name_of(gold), items, [remark] if len(items) < len(uses) else [])


def read_sts(path: Path, encoding: str | None) -> TextPairs:
    """Cer et al.'s pairs of sentences."""

    def parse(line: str) -> RatedPair[str]:
        rating, a, b = line.split("\t")[4:7]
        return RatedPair(a, b, _rating(rating))

    expected = "a genre, a file, a year, an id, a rating and two sentences"
    return TextPairs(name_of(path), parse_lines(path, encoding, parse, expected))


def read_lee(documents: Path, matrix: Path, encoding: str | None) -> TextPairs:
    """Lee, Pincombe and Welsh's documents, with ratings above the diagonal of a matrix."""
    encoding = encoding or "latin-1"
    texts = parse_lines(documents, encoding, str.strip, "a document")
    rows = parse_lines(matrix, encoding, lambda line: [*map(_rating, line.split())], "ratings")
    if {len(rows), *map(len, rows)} != {len(texts)}:
        raise SourceError(
            f"{documents} has {len(texts)} documents, and {matrix.name} doesn't match.",
            "The matrix needs a row and a column for each document.",
        )
    places = combinations(range(len(texts)), 2)
    pairs = [RatedPair(texts[i], texts[j], rows[i][j]) for i, j in places]
    return TextPairs(name_of(documents), pairs)


def _wic_pairs(path: Path, encoding: str | None) -> Sequence[RatedPair[Use]]:
    def parse(line: str) -> tuple[Use, Use]:
        word, _, places, text_a, text_b = line.split("\t")
        place_a, place_b = places.split("-")
        return _use_at(word, text_a, place_a), _use_at(word, text_b, place_b)

    expected = "a word, a part of speech, two tokens' indexes and two sentences"
    pairs = parse_lines(path, encoding, parse, expected)
    ratings = _labels(path, encoding, lambda line: {"T": 1.0, "F": 0.0}[line.strip()], len(pairs))
    return [RatedPair(a, b, rating) for (a, b), rating in zip(pairs, ratings, strict=True)]


def _labels(
    data: Path, encoding: str | None, parse: Callable[[str], Parsed], items: int
) -> list[Parsed]:
    gold = data.with_name(f"{data.stem.removesuffix('.data')}.gold.txt")
    if not gold.is_file():
        raise SourceError(f"{data} has no labels.", f"Put them beside it, in {gold.name}.")
    labels = parse_lines(gold, encoding, parse, "one label")
    if len(labels) != items:
        raise SourceError(
            f"{gold} has {len(labels):,} labels for {items:,} items.",
            f"It needs a line for each line of {data.name}.",
        )
    return labels


def _use_at(word: str, text: str, place: str) -> Use:
    tokens, index = text.split(" "), int(place)
    return Use(word, " ".join(tokens[:index]), tokens[index], " ".join(tokens[index + 1 :]))


def _rating(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value
