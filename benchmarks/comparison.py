"""A full run: both builds, the controls, the scores and the queries, on a server of its own."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from gensim.models import KeyedVectors

import mpvsm_db
from mpvsm_db.db.connection import open_connection
from mpvsm_db.db.local_server import LocalServer
from mpvsm_db.evaluation.judgements import Use

from . import building, bulk, commands, gensim_build, priors, quality_report, queries, speed_report
from .building import MODEL
from .calibration import calibration_section
from .environment import environment_section
from .gensim_system import MAX_OCCURRENCES, SENSE_COUNTS, GensimSystem
from .one_sense import one_sense_shares
from .quality import Quality, score_system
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
    WordQueries,
)
from .sql_system import SqlSystem
from .suites import Suite
from .targets import targets_section

_CONTROLS: dict[str, dict[str, Any]] = {
    ONE_PROTOTYPE: {"name": "one_prototype", "clusters": 1},
    RANDOM_CLUSTERS: {"name": "random_clusters", "random_clusters": True},
}


def compare(
    dumps: Sequence[Path], suite: Suite, tuning: Suite, wordnet: Path | None, *, skip_gram: bool
) -> list[str]:
    """Measure everything, and return the report's sections."""
    load_before = os.getloadavg()[0]
    with private_server() as (server, folder):
        # gensim goes first, so that a server's work after a load can't slow it.
        _announce("Building with gensim")
        peers = {PEER: building.build_with_gensim(dumps, folder / PEER)}
        if skip_gram:
            _announce("Training skip-gram")
            peers[SKIP_GRAM] = building.build_skip_gram(peers[PEER], folder / PEER)
        _announce("Warming numba's cache")
        warm_up = building.warm_up(server, folder)
        _announce("Building with mpvsm")
        compiled = _compiled_files(folder)
        builds = {OURS: building.build_with_mpvsm(dumps, server, folder), **peers}
        _announce("Built in " + ", ".join(f"{b.seconds:.1f} s ({n})" for n, b in builds.items()))
        cache_was_warm = compiled == _compiled_files(folder)

        url = server.start()
        with open_connection(url) as connection:
            _announce("Scoring")
            ours = SqlSystem(connection, MODEL)
            peer = _gensim_system(folder, gensim_build.VECTORS, tuning)
            quality = {OURS: score_system(ours, suite), PEER: score_system(peer, suite)}
            if skip_gram:
                slow_peer = _gensim_system(folder, gensim_build.SKIP_GRAM_VECTORS, tuning)
                quality[SKIP_GRAM] = score_system(slow_peer, suite)
            _announce("Timing queries")
            word_queries = _measure_queries(url, ours, peer.vectors)
            pair_seconds, command_seconds = bulk.time_pairs(ours), commands.time_commands(ours)
            disambiguation = bulk.time_disambiguation(ours)
            _announce("Building with a prior")
            prior = priors.run_with_prior(dumps, server, peer, suite.word_pairs["WS353"])
            quality[WITH_PRIOR] = score_system(SqlSystem(connection, priors.MODEL), suite)
            uses = quality_report.MINORITY_USES
            results = Results(
                builds=builds,
                warm_up=warm_up,
                cache_was_warm=cache_was_warm,
                quality=quality | _score_controls(url, suite),
                queries=word_queries,
                pair_seconds=pair_seconds,
                disambiguation=disambiguation,
                command_seconds=command_seconds,
                prior=prior,
                one_sense=one_sense_shares(ours.model, wordnet) if wordnet else {},
                minority_neighbours={
                    use.word: words or []
                    for use, words in zip(uses, ours.synonyms_in_context(uses), strict=True)
                },
            )
            return [
                environment_section(connection, dumps, load_before),
                speed_report.build_section(results),
                speed_report.steps_section(results),
                quality_report.quality_section(suite, results.quality, _peer_note(peer)),
                quality_report.senses_section(results.quality),
                quality_report.neighbours_section(ours),
                calibration_section(ours.model, suite.labelled_uses),
                quality_report.prior_section(results.prior),
                speed_report.queries_section(results),
                speed_report.pairs_section(results),
                speed_report.disambiguation_section(results),
                speed_report.commands_section(results),
                targets_section(results),
            ]


@contextmanager
def private_server() -> Iterator[tuple[LocalServer, Path]]:
    with TemporaryDirectory(prefix="mpvsm-benchmark-") as name:
        folder = Path(name)
        folder.chmod(0o711)  # under root, the server runs as another user
        server = LocalServer(folder / "home")
        # A cache of its own starts empty, whatever has been run here before.
        private = {"MPVSM_HOME": str(server.home), "NUMBA_CACHE_DIR": str(folder / "numba")}
        try:
            with patch.dict(os.environ, private):
                yield server, folder
        finally:
            server.remove()


def _gensim_system(folder: Path, vectors: str, tuning: Suite) -> GensimSystem:
    system = GensimSystem(KeyedVectors.load(str(folder / PEER / vectors)))
    system.learn_senses(folder / PEER / gensim_build.TEXT, tuning.labelled_uses)
    return system


def _compiled_files(folder: Path) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in folder.glob("numba/**/*.nbc")}


def _measure_queries(url: str, ours: SqlSystem, vectors: Any) -> dict[str, WordQueries]:
    samples = queries.sample_uses(ours, vectors)
    with mpvsm_db.connect(url) as db:
        model = db.model(MODEL)
        calls: dict[str, Callable[[Use], object]] = {
            ALONE: lambda use: model.near_synonyms(use.word),
            IN_CONTEXT: lambda use: model.near_synonyms(use.word, context=use.marked),
            MOST_SIMILAR: lambda use: vectors.most_similar(use.word),
        }
        # A connection's first calls plan its queries, and gensim's first finds its vectors' norms.
        queries.time_in_turns(calls, samples["common"][:1] * queries.TURN)
        seconds = {name: queries.time_in_turns(calls, uses) for name, uses in samples.items()}
    return {
        name: WordQueries(
            seconds[name], dict(zip((ALONE, IN_CONTEXT), queries.recalls(ours, uses), strict=True))
        )
        for name, uses in samples.items()
    }


def _score_controls(url: str, suite: Suite) -> dict[str, Quality]:
    quality = {}
    with mpvsm_db.connect(url) as db, open_connection(url) as connection:
        for control, options in _CONTROLS.items():
            _announce(f"Training and scoring the control with {control}")
            db.train(corpus=MODEL, **options)
            quality[control] = score_system(SqlSystem(connection, options["name"]), suite)
    return quality


def _peer_note(peer: GensimSystem) -> str:
    return (
        "gensim has one vector a word, so contexts don't change its similarities or its synonyms, "
        "which are cleared of the word's own inflections as ours are. Its senses come from k-means "
        f"on the average vectors of up to {MAX_OCCURRENCES:,} contexts in the corpus, with "
        f"k = {peer.senses_a_word}, the best from {min(SENSE_COUNTS)} to {max(SENSE_COUNTS)} on "
        "coarsewsd train. The controls are mpvsm models of the same corpus. Only the column "
        f"{WITH_PRIOR!r} uses a pretrained model: {priors.PRIOR}."
    )


def _announce(stage: str) -> None:
    print(f"{stage}...", file=sys.stderr, flush=True)
