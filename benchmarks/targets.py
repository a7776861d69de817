"""What the project aims for with default settings on enwiki-sample, and whether a run met it."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from .bulk import ALL_ROWS, EACH_ROW, FROM_CLIENT, PLAIN_JOIN
from .commands import BARE_START, SENSES
from .markdown import section
from .quality import Quality
from .results import (
    ALONE,
    IN_CONTEXT,
    MOST_SIMILAR,
    ONE_PROTOTYPE,
    OURS,
    PEER,
    RANDOM_CLUSTERS,
    SKIP_GRAM,
    WITH_PRIOR,
    Results,
)

_RELATIONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


@dataclass(frozen=True, slots=True)
class Target:
    """A measured figure and the bound that it should keep."""

    name: str
    measured: float
    relation: str
    bound: float

    @property
    def met(self) -> bool:
        """Judged before rounding. A figure that is NaN meets nothing."""
        return bool(_RELATIONS[self.relation](self.measured, self.bound))


def quality_targets(quality: dict[str, Quality]) -> Iterator[Target]:
    """Fixed floors, then the comparisons that show whether prototypes earn their place."""
    ours = quality[OURS]
    floors = {
        "WS353": (0.74, 0.81),
        "MEN": (0.75, 0.82),
        "SCWS": (0.67, 0.72),
        "WiC dev": (0.61, 0.63),
        "USim": (0.3, 0.3),
        "LexSub first": (0.16, 0.22),
        "LexSub first ten": (0.45, 0.58),
        "coarsewsd ARI": (0.55, 0.65),
        "coarsewsd purity": (0.88, 0.88),
    }
    for name, (alone, with_prior) in floors.items():
        yield Target(name, ours[name], ">=", alone)
        yield Target(f"{name}, {WITH_PRIOR}", quality[WITH_PRIOR][name], ">=", with_prior)
    yield Target("coarsewsd senses a word", ours["coarsewsd senses a word"], "<=", 4)
    for name in ("WS353, avg_sim", "MEN, avg_sim"):
        control = quality[ONE_PROTOTYPE][name]
        yield Target(f"{name}, against {ONE_PROTOTYPE}", ours[name], ">=", control)
    for name in ("SCWS", "LexSub first", "LexSub first ten"):
        yield Target(f"{name}, against no contexts", ours[name], ">", ours[f"{name}, no contexts"])
        control = quality[RANDOM_CLUSTERS][name]
        yield Target(f"{name}, against {RANDOM_CLUSTERS}", ours[name], ">", control)


def speed_targets(results: Results) -> Iterator[Target]:
    """Each must hold for common words and for rare ones."""
    ours = results.builds[OURS]
    for peer, least in ((PEER, 2), (SKIP_GRAM, 8)):
        if peer in results.builds:
            speed = results.builds[peer].seconds / ours.seconds
            yield Target(f"Build: times {peer}'s speed", speed, ">=", least)
    yield Target(f"Build seconds {WITH_PRIOR}", results.prior.seconds, "<=", 1.5 * ours.seconds)
    yield Target("Peak memory, GB", ours.memory.peak_bytes / 1e9, "<", 4)
    for call, least in ((ALONE, 10), (IN_CONTEXT, 2)):
        for sample, queries in results.queries.items():
            speed = median(queries.seconds[MOST_SIMILAR]) / median(queries.seconds[call])
            yield Target(
                f"{call}, {sample} words: times {MOST_SIMILAR}'s speed", speed, ">=", least
            )
            yield Target(f"{call}, {sample} words: recall", queries.recall[call], ">=", 0.95)
    seconds = results.pair_seconds | results.command_seconds
    for name, ours_name, least_name, most in (
        ("semantic_similarity: times a plain join's cost", EACH_ROW, PLAIN_JOIN, 20),
        ("semantic_similarities: times a plain join's cost", ALL_ROWS, PLAIN_JOIN, 4),
        ("Pairs from the client: times their cost in SQL", FROM_CLIENT, ALL_ROWS, 1.5),
        (f"{SENSES}: times the cost of {BARE_START}", SENSES, BARE_START, 2),
    ):
        yield Target(name, seconds[ours_name] / seconds[least_name], "<=", most)
    speed = results.disambiguation.times_minilm
    yield Target("disambiguate over a table: times MiniLM's speed", speed, ">=", 30)


def targets_section(results: Results) -> str:
    """Every target beside its figure."""
    targets = [*quality_targets(results.quality), *speed_targets(results)]
    targets += [
        Target(f"One sense, of {count} {kind} in one synset", share, ">=", 0.8)
        for kind, (share, count) in results.one_sense.items()
    ]
    rows = [
        [t.name, f"{t.relation} {t.bound:.4g}", f"{t.measured:.4g}", "yes" if t.met else "NO"]
        for t in targets
    ]
    rows += [
        [
            f'"{word}" in a minority sense',
            "its own neighbours",
            ", ".join(words[:4]),
            "judge by eye",
        ]
        for word, words in results.minority_neighbours.items()
    ]
    return section(
        "Targets",
        ["Target", "Wanted", "Measured", "Met"],
        rows,
        f"{sum(target.met for target in targets)} of the {len(targets)} numeric targets are met. "
        "They are set for all of enwiki-sample. Each figure is from this one run, and query "
        "speeds are ratios of medians.",
    )
