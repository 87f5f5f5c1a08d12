"""The pretrained member, with the smallest published weights."""

import sys

import pytest

from lagwise import LagwiseError, auto_forecast, cross_validate
from lagwise.forecasters import pretrained
from lagwise.forecasters.api import recommended_for
from tests.simulate import shop, timed

TINY = "amazon/chronos-bolt-tiny"
needs_extra = pytest.mark.skipif(not pretrained.is_installed(), reason="needs the pretrained extra")


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(pretrained, "is_installed", lambda: False)
    monkeypatch.setattr(sys, "prefix", "elsewhere")

    with pytest.raises(LagwiseError, match=r"pip install .chronos-forecasting"):
        auto_forecast(shop(60)[0], 7, pretrained=True)


@needs_extra
def test_it_joins_the_ensemble_and_the_backtest():
    sales, truth = shop(214)
    series = timed(sales[:200])

    fitted = recommended_for(series, pretrained=TINY).fit(series)
    points = cross_validate(sales, 7, origins=2, pretrained=TINY).query("forecaster == 'Chronos'")

    assert "Chronos" in [each.name for each in fitted.members(14)]
    assert fitted.forecast(14).median == pytest.approx(truth[200:], rel=0.04)
    assert points["forecast"][-7:].tolist() == pytest.approx(own_median(sales[:-7], 7), rel=1e-3)


def own_median(past, horizon):
    """As the model's own library gives it."""
    import torch
    from chronos import BaseChronosPipeline

    pipeline = BaseChronosPipeline.from_pretrained(TINY)
    return (
        pipeline.predict_quantiles(torch.tensor(past.tolist()), horizon, [0.5])[0].ravel().tolist()
    )


@needs_extra
def test_a_folder_without_weights_is_refused(tmp_path):
    with pytest.raises(LagwiseError, match="could not be loaded"):
        auto_forecast(shop(60)[0], 7, pretrained=str(tmp_path))
