from pathlib import Path

import pandas as pd
import pytest

from lagwise import fit


def test_the_airline_models_summary_matches_r():
    # R: arima(log(AirPassengers), c(0, 1, 1), c(0, 1, 1)) gives sma1 -0.5569 with s.e. 0.0731,
    # sigma^2 0.001348 and nobs 131; z and the interval follow from those.
    values = pd.read_csv(Path(__file__).parents[2] / "data" / "AirPassengers.csv").Passengers

    summary = fit(values, (0, 1, 1), (0, 1, 1), 12, log=True).summary()

    expected = [-0.5569, 0.0731, -7.618, 0, -0.7002, -0.4136]
    assert summary.table.loc["sma1"].tolist() == pytest.approx(expected, rel=2e-3, abs=1e-6)
    assert (summary.facts["σ²"], summary.facts["After differencing"]) == ("0.001348", "131")
    assert "P>|z|" in str(summary)
