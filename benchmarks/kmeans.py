"""Spherical k-means beside scikit-learn's KMeans: `python -m benchmarks.kmeans DUMP...`.

Both sides get the same unit rows and one thread, start once from k-means++, and are timed in CPU
seconds. They optimise slightly different things, so both partitions are scored both ways.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from mpvsm_db.algorithms.arrays import Floats, Ints
from mpvsm_db.algorithms.mixtures import fit_mixture
from mpvsm_db.loaders import plan_parts

from .markdown import section

CLUSTERS = (2, 5, 10, 20, 50, 100)
WORDS = 20
OCCURRENCES = 1000
WINDOW = 10
IGNORED_WORDS = 100
FEATURES = 16_000
DENSE_DIMENSIONS = 176

OccurrenceSet = Floats | csr_array
Clusterer = Callable[[OccurrenceSet, int, int], Ints]


class Result(NamedTuple):
    """Means over the occurrence sets."""

    milliseconds: float
    cosine: float
    """Of a point with its centroid: what spherical k-means raises."""
    inertia: float
    """A point's squared distance from its cluster's mean: what KMeans lowers."""


def tfidf_sets(dumps: Sequence[str]) -> list[csr_array]:
    """The contexts of the commonest words that aren't ignored, as unit tf-idf rows."""
    texts = [doc.text for part in plan_parts(dumps) for doc in part.read() if doc.text]
    counter = CountVectorizer(max_features=IGNORED_WORDS + FEATURES)
    counts = csr_array(counter.fit_transform(texts))
    ranked = np.argsort(-counts.sum(axis=0), kind="stable")[IGNORED_WORDS:]
    idf = np.log(len(texts) / np.bincount(counts.indices)[ranked])
    ids = {word: id for id, word in enumerate(counter.get_feature_names_out()[ranked])}
    split, gap = counter.build_analyzer(), [""] * WINDOW
    tokens = np.array([ids.get(word, -1) for text in texts for word in gap + split(text) + gap])

    random, sets = np.random.default_rng(0), []
    for word in range(WORDS):
        positions = random.permutation(np.flatnonzero(tokens == word))[:OCCURRENCES]
        windows = tokens[positions[:, None] + np.arange(-WINDOW, WINDOW + 1)]
        kept = (windows >= 0) & (windows != word)
        rows, columns = np.nonzero(kept)[0].astype(np.int32), windows[kept].astype(np.int32)
        contexts = csr_array((idf[columns], (rows, columns)), shape=(len(positions), len(ids)))
        contexts = contexts[contexts.sum(axis=1) > 0]
        sets.append(csr_array(normalize(contexts), dtype=np.float32))
    return sets


def narrowed(contexts: csr_array) -> csr_array:
    """Without unused columns, which would slow only scikit-learn: its centroids are dense."""
    return csr_array(contexts[:, np.unique(contexts.indices)])


def dense_sets(sparse: Sequence[csr_array]) -> list[Floats]:
    """The same contexts in their strongest directions, as wide as the dense method's."""
    space = TruncatedSVD(DENSE_DIMENSIONS, n_iter=2, random_state=0).fit(vstack(sparse))
    return [normalize(space.transform(contexts)).astype(np.float32) for contexts in sparse]


def ours(points: OccurrenceSet, clusters: int, seed: int) -> Ints:
    return fit_mixture(points, clusters, np.random.default_rng(seed), algorithm="kmeans").labels


def theirs(points: OccurrenceSet, clusters: int, seed: int) -> Ints:
    return np.asarray(KMeans(clusters, n_init=1, random_state=seed).fit(points).labels_)


def objectives(points: OccurrenceSet, labels: Ints) -> tuple[float, float]:
    """The mean cosine and inertia of a partition of unit rows."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    squares = ((points.T @ np.eye(len(sizes))[labels]) ** 2).sum(axis=0)
    return np.sqrt(squares).sum() / len(labels), 1 - (squares / sizes).sum() / len(labels)


def measure(cluster: Clusterer, sets: Sequence[OccurrenceSet], clusters: int) -> Result:
    cluster(sets[0], clusters, 0)  # loads compiled code
    results = []
    for seed, points in enumerate(sets):
        started = time.process_time()
        labels = cluster(points, clusters, seed)
        results.append((1000 * (time.process_time() - started), *objectives(points, labels)))
    return Result(*np.mean(results, axis=0))


def report(title: str, sets: Sequence[OccurrenceSet]) -> str:
    sizes, widths = np.array([points.shape for points in sets]).T
    rows = []
    for clusters in (count for count in CLUSTERS if count <= sizes.min()):
        own, other = measure(ours, sets, clusters), measure(theirs, sets, clusters)
        rows.append(
            [
                str(clusters),
                f"{own.milliseconds:.2f} / {other.milliseconds:.2f}",
                f"{other.milliseconds / own.milliseconds:.1f}x",
                f"{own.cosine:.4f} / {other.cosine:.4f}",
                f"{own.inertia:.4f} / {other.inertia:.4f}",
            ]
        )
    return section(
        title,
        ["K", "CPU ms a word", "Speed-up", "Cosine (higher is better)", "Inertia (lower)"],
        rows,
        f"mpvsm / scikit-learn, on {len(sets)} words with a mean of {sizes.mean():,.0f} "
        f"occurrences in {widths.mean():,.0f} columns.",
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.kmeans", description=__doc__)
    parser.add_argument("dumps", nargs="+", metavar="DUMP")
    dumps = parser.parse_args().dumps
    with threadpool_limits(1):
        sparse = tfidf_sets(dumps)
        print(report("Sparse tf-idf contexts", [narrowed(contexts) for contexts in sparse]))
        print(report("Dense contexts (tf-idf reduced by SVD)", dense_sets(sparse)))


if __name__ == "__main__":
    main()
