import numpy as np
import pytest
from scipy.special import gammaln, ive, logsumexp

from mpvsm_db.algorithms.mixtures.vmf import concentration_of, log_normalizer


@pytest.mark.parametrize("dimensions", [2, 3, 8, 24, 176, 400])
@pytest.mark.parametrize("concentration", [10.0, 29.0, 31.0, 3000.0, 2e5])
def test_log_normalizer_is_the_bessel_form(dimensions, concentration):
    order = dimensions / 2 - 1
    log_bessel = np.log(ive(order, concentration)) + concentration
    exact = order * np.log(concentration) - dimensions / 2 * np.log(2 * np.pi) - log_bessel
    assert log_normalizer(float(dimensions), concentration) == pytest.approx(exact, abs=1e-4)


@pytest.mark.parametrize("dimensions", [2, 5000, 100_000])
@pytest.mark.parametrize("concentration", [1e-3, 1.0, 1e3, 1e5])
def test_log_normalizer_is_the_series_where_bessel_functions_fail(dimensions, concentration):
    order, m = dimensions / 2 - 1, np.arange(100_000)
    terms = (2 * m + order) * np.log(concentration / 2) - gammaln(m + 1) - gammaln(m + order + 1)
    exact = order * np.log(concentration) - dimensions / 2 * np.log(2 * np.pi) - logsumexp(terms)
    assert log_normalizer(float(dimensions), concentration) == pytest.approx(exact, abs=1e-4)


@pytest.mark.parametrize("concentration", [5.0, 50.0, 500.0])
def test_concentration_inverts_the_mean_resultant(concentration):
    resultant = ive(50, concentration) / ive(49, concentration)
    assert concentration_of(100.0, resultant) == pytest.approx(concentration, rel=0.01)
