"""A wiki's links, placed in the token stream."""

from typing import NamedTuple

import numpy as np

from .arrays import Flags, Floats, Ints, owners_of
from .stream import CAPITALIZED, firsts_of, lengths_at


class Links(NamedTuple):
    """Parallel arrays in reading order."""

    positions: Ints
    """Of each anchor's first word."""
    lengths: Ints
    """In words."""
    concepts: Ints
    titles: list[str]
    """Each concept's."""


def linked_concepts(
    links: Links, tokens: Ints, positions: Ints, bounds: Ints, divided: Flags, capitalized: Floats
) -> list[str | None]:
    """For each sense's positions, the title that most of the linked ones point to.

    Only a whole anchor counts: "Oxford" doesn't mean what "Oxford Street" links to. Where its
    word is `divided`, a sense needs two links, since one use is easily misplaced.
    A capitalised link doesn't count for a sense that is mostly not: it is to a title or a name.
    `capitalized` is the senses' `capitalized_shares`.
    """
    concepts = np.full(len(divided), -1)
    if len(links.positions):
        # In reading order, one search leaves the way to the next in cache.
        order = np.argsort(firsts := firsts_of(positions))
        firsts, senses = firsts[order], owners_of(bounds)[order]
        found = np.minimum(links.positions.searchsorted(firsts), len(links.positions) - 1)
        linked = np.flatnonzero(links.positions[found] == firsts)
        linked = linked[links.lengths[found[linked]] == lengths_at(positions[order[linked]])]
        is_name = tokens[firsts[linked]] & CAPITALIZED > 0
        linked = linked[~(is_name & (capitalized[senses[linked]] < 0.5))]
        senses = senses[linked]
        pairs, votes = np.unique(senses << 32 | links.concepts[found[linked]], return_counts=True)
        voters = pairs >> 32
        wins = (2 * votes > np.bincount(senses)[voters]) & (votes > divided[voters])
        concepts[voters[wins]] = pairs[wins] & 0xFFFFFFFF
    return [links.titles[concept] if concept >= 0 else None for concept in concepts.tolist()]
