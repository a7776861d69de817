"""The costs of building and of querying, side by side."""

import numpy as np

from .bulk import PAIR_ROUNDS, ROWS, USES_A_WORD
from .commands import COMMAND_ROUNDS
from .markdown import section
from .queries import TURN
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


def pairs_section(results: Results) -> str:
    """Each way to score many pairs, beside the least that the same answer could cost."""
    return section(
        f"Similarity of {ROWS:,} random pairs",
        ["Query", f"Seconds, median of {PAIR_ROUNDS}", "µs a pair"],
        (
            [name, f"{seconds:.2f}", f"{seconds / ROWS * 1e6:.1f}"]
            for name, seconds in results.pair_seconds.items()
        ),
        "Each runs in one process of the server. In SQL the pairs come from a table and the scores "
        "are summed. The client sends two lists of words, and gets a list of scores back.",
    )


def disambiguation_section(results: Results) -> str:
    """A LATERAL join over a table of sentences, beside embedding them."""
    run = results.disambiguation
    plan = "parallel" if run.is_parallel else "serial"
    jobs = {
        "`disambiguate` in a LATERAL join": (run.rows, run.seconds),
        "all-MiniLM-L6-v2, ONNX Runtime": (run.sample, run.minilm_seconds),
    }
    return section(
        "Disambiguating a table",
        ["Job", "Sentences", "Seconds", "A second"],
        (
            [job, f"{count:,}", f"{seconds:.1f}", f"{count / seconds:,.0f}"]
            for job, (count, seconds) in jobs.items()
        ),
        f"The table holds {USES_A_WORD} of the corpus's sentences for each of the commonest "
        f"ambiguous words, shuffled. PostgreSQL chose a {plan} plan. MiniLM only embeds a random "
        "sample of them, on every core, with its weights loaded and like lengths batched.",
    )


def commands_section(results: Results) -> str:
    """A query from the shell, beside starting Python with the driver."""
    return section(
        "Whole processes",
        ["Command", f"Milliseconds, median of {COMMAND_ROUNDS}"],
        ([name, f"{1000 * seconds:.0f}"] for name, seconds in results.command_seconds.items()),
        "The word is the one with the most senses, and the local server is already running.",
    )
