"""The costs of building and of querying, side by side."""

import numpy as np

from .markdown import section
from .queries import JOIN_ROUNDS, JOIN_ROWS, TURN
from .results import OURS, PEER, Results


def build_section(results: Results) -> str:
    """Time, memory and size."""
    builds, warm_up = results.builds.values(), results.warm_up
    cache = "was warm" if results.cache_was_warm else "was only partly warm: the build compiled too"
    counted = (
        "RSS, since this system withholds PSS, so shared pages count more than once"
        if any(build.memory.used_rss for build in builds)
        else "PSS, so a shared page counts once"
    )
    return section(
        "Build",
        ["Measure", *results.builds],
        [
            ["Wall time of the whole process", *(f"{b.seconds:.1f} s" for b in builds)],
            ["Peak memory", *(f"{b.memory.peak_bytes / 1e9:.2f} GB" for b in builds)],
            ["Size on disk", *(f"{b.stored_bytes / 1e6:,.0f} MB" for b in builds)],
            ["Tokens read", *(f"{b.tokens:,}" for b in builds)],
            ["Vocabulary", *(f"{b.words:,}" for b in builds)],
            ["CPU spent on sampling memory", *(f"{b.memory.cpu_seconds:.1f} s" for b in builds)],
        ],
        f"{OURS} is `mpvsm build` into an empty database on a server that is already running. Its "
        "memory includes the server's processes, and its size is the whole database, text and all. "
        f"{PEER} is WikiCorpus, parsed once, then default Word2Vec with `corpus_file`. "
        f"Its size is the vectors alone. Both use every core. Memory is sampled {counted}.",
        f"numba's cache {cache}. Filling it costs {warm_up.cold - warm_up.warm:.1f} s, once: the "
        f"demo's excerpt took {warm_up.cold:.1f} s with it empty and {warm_up.warm:.1f} s after.",
    )


def steps_section(results: Results) -> str:
    """Where each build's time went."""
    rows = []
    for name, build in results.builds.items():
        steps = build.steps | {"Start, set-up and exit": build.seconds - sum(build.steps.values())}
        rows += [[name, step, f"{seconds:.1f}"] for step, seconds in steps.items()]
    return section(
        "Build steps",
        ["System", "Step", "Seconds"],
        rows,
        "Set-up includes creating mpvsm's tables and functions in the empty database.",
    )


def queries_section(results: Results) -> str:
    """Latency and recall on each sample of words."""
    return section(
        "Queries for the top ten",
        ["Words", "Call", "Median ms", "Mean ms", "95th percentile ms", "Recall of an exact scan"],
        (
            [
                f"{len(seconds)} {sample}",
                call,
                *(
                    f"{1000 * figure:.3f}"
                    for figure in (np.median(seconds), np.mean(seconds), np.quantile(seconds, 0.95))
                ),
                f"{queries.recall[call]:.1%}" if call in queries.recall else "exact",
            ]
            for sample, queries in results.queries.items()
            for call, seconds in queries.seconds.items()
        ),
        "Words are seeded samples from the commonest twentieth and the rarer half of those that "
        "both sides know, and contexts are their sentences in the corpus. Each is timed once, "
        f"through the connected Python client, in turns of {TURN} calls with gensim's.",
    )


def join_section(results: Results) -> str:
    """A function on each row, against the least that the same answer could cost."""
    times = {
        "semantic_similarity": results.join.function,
        "Plain join with one inner product": results.join.plain,
    }
    return section(
        f"Similarity of {JOIN_ROWS:,} random pairs",
        ["Query", f"Seconds, median of {JOIN_ROUNDS}", "µs a row"],
        ([name, f"{time:.2f}", f"{time / JOIN_ROWS * 1e6:.1f}"] for name, time in times.items()),
    )
