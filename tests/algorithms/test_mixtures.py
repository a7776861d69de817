import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import logsumexp
from scipy.stats import vonmises_fisher
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from mpvsm_db.algorithms.arrays import unit_rows
from mpvsm_db.algorithms.mixtures import fit_mixture
from mpvsm_db.algorithms.mixtures.dirichlet import log_evidence
from mpvsm_db.algorithms.mixtures.movmf import fit_movmf
from mpvsm_db.algorithms.mixtures.points import prepare
from mpvsm_db.algorithms.mixtures.vmf import concentration_of, log_normalizer
from mpvsm_db.options import CLUSTERINGS

MOVMF = ["movmf", "movmf-hard"]
FIXED_COUNT = [*MOVMF, "kmeans"]
both_kinds = pytest.mark.parametrize("kind", [np.asarray, csr_array], ids=["dense", "sparse"])


def planted(concentrations, sizes, dimensions=24):
    random = np.random.default_rng(0)
    directions = unit_rows(random.standard_normal((len(sizes), dimensions)))
    clusters = zip(directions, concentrations, sizes, strict=True)
    points = [vonmises_fisher(mu, kappa).rvs(n, random_state=random) for mu, kappa, n in clusters]
    return directions, np.vstack(points)


def planted_topics(vocabularies, size, background=1000):
    """Rows of 8 words from their topic's vocabulary and 7 from a common one, and their means."""
    random = np.random.default_rng(0)
    points = np.zeros((len(vocabularies), size, background + sum(vocabularies)), np.float32)
    means = np.zeros_like(points[:, 0])
    means[:, :background] = 7 / background
    for topic, count in enumerate(vocabularies):
        words = background + sum(vocabularies[:topic]) + np.arange(count)
        means[topic, words] = 8 / count
        for row in points[topic]:
            row[random.choice(words, 8, replace=False)] = 1
            row[random.choice(background, 7, replace=False)] = 1
    return means / np.sqrt(15), np.vstack(points) / np.float32(np.sqrt(15))


def fit(points, clusters, algorithm="movmf", seed=0, **options):
    random = np.random.default_rng(seed)
    return fit_mixture(points, clusters, random, algorithm=algorithm, **options)


def best_fit(points, clusters, algorithm):
    mixtures = (fit(points, clusters, algorithm, seed) for seed in range(5))
    return max(mixtures, key=lambda mixture: mixture.log_likelihood)


def total_cosine(points, labels):
    return np.linalg.norm(np.eye(labels.max() + 1)[labels].T @ points, axis=1).sum()


@both_kinds
@pytest.mark.parametrize("algorithm", CLUSTERINGS)
def test_planted_clusters_are_recovered(algorithm, kind):
    concentrations, sizes = [60, 150, 400], [900, 600, 300]
    directions, points = planted(concentrations, sizes)
    mixture = best_fit(kind(points), 3, algorithm)
    found = (directions @ mixture.directions.T).argmax(axis=1)
    assert (directions * mixture.directions[found]).sum(axis=1) == pytest.approx(1, abs=0.01)
    assert mixture.concentrations[found] == pytest.approx(concentrations, rel=0.1)
    assert mixture.weights[found] == pytest.approx(np.divide(sizes, 1800), abs=0.01)
    assert np.mean(mixture.labels == np.repeat(found, sizes)) > 0.99


@pytest.mark.parametrize("algorithm", CLUSTERINGS)
def test_planted_topics_are_recovered(algorithm):
    means, points = planted_topics([20, 40, 80], 200)
    sparse = csr_array(points)
    used = list(dict.fromkeys(sparse.indices))
    mixture = best_fit(sparse, 3, algorithm)
    found = mixture.labels[::200]
    assert np.mean(mixture.labels == np.repeat(found, 200)) > 0.99
    assert (unit_rows(means)[:, used] * mixture.directions[found]).sum(axis=1).min() > 0.95
    expected = [concentration_of(len(used), length) for length in np.linalg.norm(means, axis=1)]
    assert mixture.concentrations[found] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("algorithm", MOVMF)
def test_labels_and_likelihood_are_those_of_the_returned_mixture(algorithm):
    _, points = planted([12, 15, 20], [300, 200, 100])
    mixture = fit(points, 3, algorithm)
    components = zip(mixture.directions, mixture.concentrations, mixture.weights, strict=True)
    joint = np.array(
        [
            np.log(weight) + vonmises_fisher(unit_rows(mu.astype(float)), kappa).logpdf(points)
            for mu, kappa, weight in components
        ]
    )
    likelihoods = logsumexp(joint, axis=0) if algorithm == "movmf" else joint.max(axis=0)
    assert np.mean(mixture.labels == joint.argmax(axis=0)) > 0.995
    assert mixture.log_likelihood == pytest.approx(likelihoods.mean(), abs=0.001)


def naive_held_out_pass(points, shares, hard):
    """Update the shares, with every sum worked out afresh, and return the concentrations used."""
    dimensions, sizes = points.any(axis=0).sum(), shares.sum(axis=0)
    pairs = 1 - np.eye(len(points))
    agreement = np.diag(shares.T @ (points @ points.T * pairs) @ shares) / sizes
    evidence = np.diag(shares.T @ pairs @ shares) / sizes
    pair_cosines = (agreement + agreement.sum() / evidence.sum()) / (evidence + 1)
    expected = pair_cosines / np.sqrt(pair_cosines + (1 - pair_cosines) / (sizes - 1))
    slopes = np.array([concentration_of(dimensions, cosine) for cosine in expected])
    biases = np.log(sizes) + [log_normalizer(dimensions, slope) for slope in slopes]
    for i, point in enumerate(points):
        shares[i] = 0
        scores = biases + slopes * (unit_rows(shares.T @ points) @ point)
        shares[i] = scores == scores.max() if hard else np.exp(scores - logsumexp(scores))
    return [concentration_of(dimensions, length) for length in np.sqrt(pair_cosines)]


@pytest.mark.parametrize("hard", [False, True])
def test_sparse_points_are_held_out_as_in_the_naive_form(hard):
    _, points = planted_topics([30, 40, 50], 30, background=60)
    labels = np.random.default_rng(0).integers(0, 3, len(points))
    shares = np.eye(3)[labels]
    for _ in range(2):
        concentrations = naive_held_out_pass(points.astype(float), shares, hard)
    mixture = fit_movmf(prepare(csr_array(points)), labels, 3, 2, 0.0, hard=hard)
    assert mixture.labels.tolist() == shares.argmax(axis=1).tolist()
    assert mixture.concentrations == pytest.approx(concentrations, rel=1e-3)


@pytest.mark.parametrize("algorithm", MOVMF)
@pytest.mark.parametrize("seed", range(3))
def test_likelihood_rises(seed, algorithm):
    _, points = planted([10, 12, 15, 20], [200] * 4)
    fits = [fit(points, 4, algorithm, seed, iterations=n) for n in range(1, 12)]
    likelihoods = [mixture.log_likelihood for mixture in fits]
    assert np.diff(likelihoods).min() > -1e-4
    assert likelihoods[-1] > likelihoods[0] + 0.01


def test_pooling_draws_concentrations_together():
    _, points = planted([100, 5000], [300, 20])
    free, pooled = (fit(points, 2, seed=1, pooling=n).concentrations for n in (0, 200))
    assert len(free) == len(pooled) == 2
    assert np.ptp(pooled) < np.ptp(free) / 10


@both_kinds
def test_kmeans_objective_rises_to_scikit_learns_or_beyond(kind):
    _, points = planted_topics([100, 200], 150)
    fits = [fit(kind(points), 10, "kmeans", iterations=n) for n in range(1, 11)]
    objectives = [total_cosine(points, mixture.labels) for mixture in fits]
    assert np.diff(objectives).min() >= 0
    assert objectives[-1] > objectives[0]
    assert objectives[-1] >= total_cosine(points, KMeans(10, random_state=0).fit_predict(points))


@both_kinds
def test_no_single_move_improves_on_kmeans(kind):
    _, points = planted([10, 20], [15, 15])
    labels = fit(kind(points), 5, "kmeans").labels
    moves = (np.where(np.arange(30) == i, k, labels) for i in range(30) for k in range(5))
    best = max(total_cosine(points, moved) for moved in moves)
    assert best == pytest.approx(total_cosine(points, labels), rel=1e-3)


@both_kinds
@pytest.mark.parametrize("algorithm", FIXED_COUNT)
@pytest.mark.parametrize(("count", "clusters"), [(600, 2), (600, 20), (600, 200), (30, 30)])
def test_every_cluster_asked_for_is_used(count, clusters, algorithm, kind):
    _, points = planted_topics([100, 200], count // 2)
    assert set(fit(kind(points), clusters, algorithm).labels) == set(range(clusters))


def test_a_few_distinct_points_are_found_among_many_copies():
    points = np.eye(8)[[0] * 3000 + [1, 2, 3]]
    assert sorted(np.bincount(fit(points, 8, "kmeans").labels)) == [1, 1, 1, 3000]


@pytest.mark.parametrize("cap", [16, 50])
@pytest.mark.parametrize("count", [1, 3, 6])
@pytest.mark.parametrize("data", ["24 dimensions", "176 dimensions", "sparse"])
def test_the_dirichlet_process_finds_how_many_clusters_were_planted(data, count, cap):
    if data == "sparse":
        points = csr_array(planted_topics([50] * count, 150)[1])
    else:
        _, points = planted([80, 160, 240, 80, 160, 240][:count], [150] * count, int(data[:3]))
    mixture = fit(points, cap, "dp")
    assert len(mixture.weights) == count
    assert adjusted_rand_score(np.arange(150 * count) // 150, mixture.labels) > 0.95


def test_the_dirichlet_process_keeps_to_its_cap():
    _, points = planted([200] * 6, [50] * 6)
    assert len(fit(points, 4, "dp").weights) == 4


def test_evidence_is_the_density_averaged_over_directions():
    _, points = planted([5], [6], dimensions=2)
    total = points.sum(axis=0)
    kappa = concentration_of(2.0, np.sqrt((total @ total - 6) / 30))
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    densities = [vonmises_fisher([np.cos(a), np.sin(a)], kappa).pdf(points).prod() for a in angles]
    assert log_evidence(2.0, 6.0, total @ total) == pytest.approx(np.log(np.mean(densities)), 1e-4)


@both_kinds
@pytest.mark.parametrize("algorithm", CLUSTERINGS)
def test_the_seed_decides_the_result_and_the_points_are_untouched(algorithm, kind):
    _, original = planted_topics([50, 80], 100)
    points = kind(original.copy())
    first, second = (fit(points, 7, algorithm) for _ in range(2))
    assert first.labels.tolist() == second.labels.tolist()
    assert first.log_likelihood == second.log_likelihood
    assert abs(points - kind(original)).max() == 0


@pytest.mark.parametrize("algorithm", CLUSTERINGS)
def test_unused_columns_change_nothing(algorithm):
    narrow = csr_array(planted_topics([50, 80], 100)[1])
    wide = csr_array((narrow.data, narrow.indices * 80, narrow.indptr), shape=(200, 100_000))
    assert fit(wide, 4, algorithm).log_likelihood == fit(narrow, 4, algorithm).log_likelihood


@pytest.mark.parametrize("algorithm", CLUSTERINGS)
@pytest.mark.parametrize("dimensions", [2, 100_000])
def test_clusters_are_found_in_any_dimension(dimensions, algorithm):
    noise = unit_rows(np.random.default_rng(0).standard_normal((40, dimensions), np.float32))
    points = unit_rows(np.repeat(np.eye(2, dimensions, dtype=np.float32), 20, axis=0) + noise / 10)
    mixture = fit(points, 2, algorithm)
    assert adjusted_rand_score(np.arange(40) // 20, mixture.labels) == 1
    assert np.isfinite([*mixture.concentrations, mixture.log_likelihood]).all()


DEGENERATE = {
    "identical": (unit_rows(np.ones((50, 8))), 1),
    "one column": (np.eye(8)[[0] * 50], 1),
    "two kinds": (np.eye(8)[[0, 1] * 25], 2),
    "one": (np.eye(8)[:1], 1),
    "three": (np.eye(8)[:3], 3),
    "opposite": (np.vstack([np.eye(8)[0], -np.eye(8)[0]]), 2),
    "zero": (np.zeros((50, 8)), 1),
    "some zero": (np.vstack([np.zeros((25, 8)), np.eye(8)[[0, 1] * 25]]), 2),
}


@both_kinds
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("algorithm", CLUSTERINGS)
@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_points_give_a_finite_mixture_with_no_empty_cluster(case, algorithm, kind):
    points, distinct = DEGENERATE[case]
    mixture = fit(kind(points), 5, algorithm)
    count = len(mixture.weights)
    assert count <= distinct if algorithm == "dp" else count == distinct
    assert set(mixture.labels) == set(range(count))
    assert mixture.weights.sum() == pytest.approx(1)
    assert np.isfinite([*mixture.directions.flat, *mixture.concentrations]).all()
    assert np.isfinite(mixture.log_likelihood)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="kmeans, dp, not 'k-means'"):
        fit(np.eye(3), 2, "k-means")
    with pytest.raises(ValueError, match="clusters=0"):
        fit(np.eye(3), 0)
    with pytest.raises(ValueError, match="0 points"):
        fit(np.eye(3)[:0], 2)
