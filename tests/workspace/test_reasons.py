"""A step's sentences must agree with the figures that they stand beside."""

import re

import numpy as np
import pytest

from lagwise.io import Source
from lagwise.sarima.search import error_ahead
from lagwise.workspace.choices import Analysis, Ranges
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps import reasons
from tests.simulate import arma, as_source, monthly

CLAIMS = {
    "both find it stationary": "Stationary",
    "both find that the series wanders": "Wanders",
    "disagree": "Tests disagree",
}


def generated(seed):
    rng = np.random.default_rng(seed)
    noise = arma(seed, 110, [rng.uniform(-0.3, 0.98)])
    season = rng.choice([0, 6]) * np.sin(np.arange(110) * np.pi / 6)
    values = 200 + (noise.cumsum() if seed % 3 == 0 else noise) + season
    return as_source(monthly(values + rng.choice([0, 0.05, 0.5]) * np.arange(110)))


def assert_step_2_agrees(study):
    why, verdicts = (
        reasons.difference(study.study).why,
        [tests.verdict for _, tests in study.study.trail],
    )
    if study.study.preprocessing.d == 2:
        assert verdicts[-2] == "Wanders"
    else:  # the row without the difference
        (claimed,) = (verdict for words, verdict in CLAIMS.items() if words in why)
        assert verdicts[-1 - study.study.preprocessing.d] == claimed


@pytest.mark.parametrize("seed", range(40))
def test_step_2_says_what_its_table_shows(seed):
    assert_step_2_agrees(SeriesForecast(Analysis.of(generated(seed))))


def test_step_2_on_amtrak(shared):
    source = Source.from_path(shared / "real-files" / "amtrak-ridership.csv")

    assert_step_2_agrees(SeriesForecast(Analysis.of(source)))


@pytest.mark.parametrize("seed", range(15))
def test_step_4_gives_the_figures_that_decided(seed):
    study = SeriesForecast(
        Analysis.of(generated(seed), ranges=Ranges((0, 2), (0, 2), (0, 1), (0, 1)))
    )
    winner, why = study.study.job.winner, reasons.model(study.study).why
    inside = [each for each in study.study.job.search.ranked() if each.status == "ok"]

    for name, shown in re.findall(r"best (AICc|BIC) \((.*?)\)", why):
        assert float(shown) <= min(getattr(each, name.lower()) for each in inside) + 0.005
    assert f"({winner.aicc:.2f})" in why or f"({winner.bic:.2f})" in why
    if errors := re.search(r"error of ([\d.]+\d) against ([\d.]+\d)", why):
        larger, simpler = map(float, errors.groups())
        wins = larger < 0.95 * simpler
        assert why.startswith("It has the best AICc") == wins
        assert error_ahead(winner) == pytest.approx(larger if wins else simpler, rel=1e-3)
