import json

import numpy as np
import pytest
from statsmodels.tsa.stattools import acf

from lagwise.errors import DataError, SpecError
from lagwise.stats.correlogram import correlogram
from lagwise.stats.unit_roots import unit_root_tests
from tests.simulate import arma


def test_lake_huron_matches_r(shared, reference):
    r = json.loads((shared / "textbook" / "expected.json").read_text())
    r, levels = r["unit_root_statistics_of_lake_huron"], reference("lake-huron", "textbook")

    found = [
        unit_root_tests(levels, lags=2)[0],
        unit_root_tests(levels, trend=True, lags=2)[0],
        unit_root_tests(levels, lags=3)[2],
    ]

    assert [each.statistic for each in found] == pytest.approx(list(r.values()), abs=1e-3)
    assert found[2].critical_values["5%"] == 0.463  # Kwiatkowski and others' table


@pytest.mark.parametrize(("trend", "statistic"), [(False, -3.0327), (True, -3.3507)])
def test_phillips_perron_matches_the_arch_package(reference, trend, statistic):
    found = unit_root_tests(reference("lake-huron", "textbook"), trend, lags=3)[1]

    assert found.statistic == pytest.approx(statistic, abs=1e-3)


def test_the_tests_tell_noise_from_random_walks():
    for values, is_stationary in ((arma, True), (lambda *x: np.cumsum(arma(*x)), False)):
        verdicts = [
            [x.finds_stationary for x in unit_root_tests(values(n, 300))] for n in range(60)
        ]
        assert (np.mean(np.array(verdicts) == is_stationary, axis=0) >= 0.75).all()


def test_what_cannot_be_tested_is_refused():
    for values in (np.ones(50), arma(0, 6)):
        with pytest.raises(DataError):
            unit_root_tests(values)
    with pytest.raises(SpecError, match="Use 0 to 22"):
        unit_root_tests(arma(0, 50), lags=30)


def test_the_table_of_correlations_matches_statsmodels():
    values = arma(0, 120, [0.3])
    theirs = acf(values, nlags=10, qstat=True, alpha=0.05, result_object=True)

    table = correlogram(values, 10).table()

    assert table["q"].tolist() == pytest.approx(theirs.qstat)
    assert table["p_value"].tolist() == pytest.approx(theirs.pvalues)
    assert (table["acf"] + 1.959964 * table["acf_se"]).tolist() == pytest.approx(
        theirs.confint[1:, 1]
    )
