"""The user's model, the pinned ones, the recommended forecast and the baselines, on one test."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lagwise.errors import LagwiseError
from lagwise.evaluation.backtest import Backtest
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.forecasters.verdicts import FEWEST_ORIGINS, Verdict, verdict
from lagwise.sarima.spec import Model
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.study import Study


class Comparison(NamedTuple):
    charted: str  # the name of the forecast that is charted
    backtests: dict[str, Backtest]  # on the origins that all have
    verdict: Verdict
    caveats: list[str]
    models: dict[str, Model]  # the SARIMAs among the backtests

    @property
    def has_points(self) -> bool:
        return self.charted in self.backtests and self.backtests[self.charted].n_origins > 0

    @property
    def ranking(self) -> list[str]:
        """Most accurate first."""
        return sorted(self.backtests, key=lambda name: self.backtests[name].accuracy.mae)


def under(model: Model, period: int) -> Model | None:
    """A model that was pinned under another season length follows the present one if it can."""
    if model.is_seasonal and model.preprocessing.period != period:
        return None
    return replace(model, preprocessing=replace(model.preprocessing, period=period))


def pinned_models(study: Study) -> list[Model]:
    return [model for each in study.choices.pins if (model := under(each, study.period))]


def charted_name(forecast: SeriesForecast) -> str:
    return forecast.study.model.name if forecast.charts_own_model else forecast.forecaster.name


def compare(forecast: SeriesForecast, with_models: bool = True) -> Comparison:
    """Without `with_models`, the only SARIMA is a charted one, so no search is waited for."""
    key = (
        compare,
        forecast.choices,
        forecast.analysis.outlook,
        forecast.horizon,
        forecast.point,
        with_models,
    )
    return forecast.data.derived.get(key, lambda: _compared(forecast, with_models))


def _compared(forecast: SeriesForecast, with_models: bool) -> Comparison:
    forecasters, charted = dict(forecast.study.forecasts.forecasters), charted_name(forecast)
    models = {charted: forecast.study.model} if forecast.charts_own_model else {}
    if with_models:
        with suppress(LagwiseError):  # no SARIMA fits, yet the other forecasts stand
            models = {
                each.name: each for each in (forecast.study.model, *pinned_models(forecast.study))
            }
    forecasters |= {name: forecast.study.sarima(model) for name, model in models.items()}
    forecasters[charted] = forecast.forecaster
    backtests = {name: forecast.backtest(each) for name, each in forecasters.items()}
    own, caveats = backtests[charted], _caveats(forecast, backtests[charted], with_models)
    # A rival that could be fitted at only some origins would take the others' away.
    enough = max(min(own.n_origins, FEWEST_ORIGINS), own.n_origins - 2, 1)
    kept = {name: each for name, each in backtests.items() if each.n_origins >= enough}
    for name in backtests.keys() - kept.keys() - forecast.study.forecasts.forecasters.keys():
        caveats += [f"{name} is left out. {cause}" for cause in backtests[name].failures[:1]]
    shared = {name: each.shared_with(*kept.values()) for name, each in kept.items()}
    rivals = {
        name: shared[name]
        for name in forecast.study.forecasts.forecasters
        if name in shared and name != charted
    }
    found = verdict(shared.get(charted, own), rivals, forecast.study.forecasts.seasonal)
    if forecast.charts_own_model and found.tone == "good":
        found = found._replace(sentence=f"{found.sentence} Its orders were chosen with hindsight.")
    uses_drivers = forecast.charts_own_model or charted == RECOMMENDED
    if uses_drivers and forecast.choices.effects.drivers and own.n_origins >= FEWEST_ORIGINS:
        found = found._replace(
            sentence=f"{found.sentence} The backtest used the drivers' actual values."
        )
    if own.failures and not own.n_origins:
        found = Verdict(f"No past forecast could be made. {own.failures[0]}", "neutral")
    return Comparison(charted, shared, found, caveats, models)


def _caveats(forecast: SeriesForecast, own: Backtest, with_models: bool) -> list[str]:
    caveats = []
    if (with_models or forecast.charts_own_model) and own.n_origins:
        caveats.append(
            "The SARIMA orders were chosen on data that the backtest also scores, which flatters "
            "those models a little. The recommended forecast chooses anew at each origin."
        )
    if forecast.choices.effects.drivers:
        caveats.append(
            "The backtest uses the drivers' actual values. A real forecast has only your "
            "estimates of them, and will be less accurate."
        )
    if forecast.choices.effects.shocks:
        caveats.append("The shocks were marked with hindsight, which the past forecasts share.")
    if own.failures:
        caveats.append(f"{len(own.failures)} of the origins gave no forecast. {own.failures[0]}")
    return caveats
