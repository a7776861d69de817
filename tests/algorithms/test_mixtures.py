import numpy as np
import pytest
from scipy.special import ive, logsumexp
from scipy.stats import vonmises_fisher

from mpvsm_db.algorithms.arrays import unit_rows
from mpvsm_db.algorithms.mixtures import fit_mixture
from mpvsm_db.algorithms.mixtures.vmf import concentration_of, log_normalizer

DIMENSIONS = 24


def planted(concentrations, sizes):
    random = np.random.default_rng(0)
    directions = unit_rows(random.standard_normal((len(sizes), DIMENSIONS)))
    clusters = zip(directions, concentrations, sizes, strict=True)
    points = [vonmises_fisher(mu, kappa).rvs(n, random_state=random) for mu, kappa, n in clusters]
    return directions, np.vstack(points)


def fit(points, clusters, seed=0, **options):
    return fit_mixture(points, clusters, np.random.default_rng(seed), algorithm="movmf", **options)


@pytest.mark.parametrize("dimensions", [8, 24, 176, 400])
@pytest.mark.parametrize("concentration", [10.0, 100.0, 3000.0, 2e5])
def test_log_normalizer_is_the_bessel_form(dimensions, concentration):
    order = dimensions / 2 - 1
    log_bessel = np.log(ive(order, concentration)) + concentration
    exact = order * np.log(concentration) - dimensions / 2 * np.log(2 * np.pi) - log_bessel
    assert log_normalizer(dimensions, concentration) == pytest.approx(exact, abs=2e-3)


def test_log_normalizer_is_finite_where_bessel_functions_are_not():
    assert np.isfinite([log_normalizer(2000, kappa) for kappa in (0.0, 1e-3, 1e9)]).all()


@pytest.mark.parametrize("concentration", [5.0, 50.0, 500.0])
def test_concentration_inverts_the_mean_resultant(concentration):
    resultant = ive(50, concentration) / ive(49, concentration)
    assert concentration_of(100, resultant) == pytest.approx(concentration, rel=0.01)


def test_planted_clusters_are_recovered():
    concentrations, sizes = [60, 150, 400], [900, 600, 300]
    directions, points = planted(concentrations, sizes)
    mixture = max((fit(points, 3, seed) for seed in range(5)), key=lambda m: m.log_likelihood)
    found = (directions @ mixture.directions.T).argmax(axis=1)
    assert (directions * mixture.directions[found]).sum(axis=1) == pytest.approx(1, abs=0.01)
    assert mixture.concentrations[found] == pytest.approx(concentrations, rel=0.1)
    assert mixture.weights[found] == pytest.approx(np.divide(sizes, 1800), abs=0.01)
    assert np.mean(mixture.labels == np.repeat(found, sizes)) > 0.99


def test_labels_and_likelihood_are_those_of_the_returned_mixture():
    _, points = planted([12, 15, 20], [300, 200, 100])
    mixture = fit(points, 3)
    components = zip(mixture.directions, mixture.concentrations, mixture.weights, strict=True)
    joint = np.array(
        [
            np.log(weight) + vonmises_fisher(unit_rows(mu.astype(float)), kappa).logpdf(points)
            for mu, kappa, weight in components
        ]
    )
    assert np.mean(mixture.labels == joint.argmax(axis=0)) > 0.995
    assert mixture.log_likelihood == pytest.approx(logsumexp(joint, axis=0).mean(), abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_likelihood_rises(seed):
    _, points = planted([10, 12, 15, 20], [200] * 4)
    likelihoods = [fit(points, 4, seed, iterations=n).log_likelihood for n in range(1, 12)]
    assert np.diff(likelihoods).min() > -1e-4
    assert likelihoods[-1] > likelihoods[0] + 0.01


def test_pooling_draws_concentrations_together():
    _, points = planted([100, 5000], [300, 20])
    free, pooled = (fit(points, 2, 1, pooling=pooling).concentrations for pooling in (0.0, 200.0))
    assert len(free) == len(pooled) == 2
    assert np.ptp(pooled) < np.ptp(free) / 10


@pytest.mark.parametrize(
    ("points", "most"),
    [
        (np.eye(8)[[0] * 50], 1),
        (np.eye(8)[[0, 1] * 25], 2),
        (np.eye(8)[:1], 1),
        (np.eye(8)[:3], 3),
        (np.vstack([np.eye(8)[0], -np.eye(8)[0]]), 2),
        (np.zeros((50, 8)), 1),
        (np.vstack([np.zeros((25, 8)), np.eye(8)[[0] * 25]]), 1),
    ],
    ids=["identical", "two kinds", "one", "three", "opposite", "zero", "some zero"],
)
def test_degenerate_points_give_a_finite_mixture_with_no_empty_cluster(points, most):
    mixture = fit(points, 5)
    assert len(mixture.weights) == most
    assert set(mixture.labels) == set(range(most))
    assert mixture.weights.sum() == pytest.approx(1)
    assert np.isfinite([*mixture.directions.flat, *mixture.concentrations]).all()
    assert np.isfinite(mixture.log_likelihood)
