"""The user's model, the pinned ones, the recommended forecast and the baselines, on one test."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lagwise.errors import LagwiseError, TooShortError
from lagwise.evaluation.backtest import Backtest
from lagwise.forecasters.verdicts import FEWEST_ORIGINS, Verdict, verdict
from lagwise.sarima.spec import Model
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.study import Study


class Comparison(NamedTuple):
    charted: str  # the name of the forecast that is charted
    backtests: dict[str, Backtest]  # on the origins that all have, the most accurate first
    verdict: Verdict
    caveats: list[str]
    models: dict[str, Model]  # the SARIMAs among the backtests

    @property
    def tested(self) -> Backtest:
        """That of the charted forecast."""
        if self.charted not in self.backtests:
            raise TooShortError(self.verdict.sentence)
        return self.backtests[self.charted]


def under(model: Model, period: int) -> Model | None:
    """A model that was pinned under another season length follows the present one if it can."""
    if model.is_seasonal and model.preprocessing.period != period:
        return None
    return replace(model, preprocessing=replace(model.preprocessing, period=period))


def pinned_models(study: Study) -> list[Model]:
    return [model for each in study.choices.pins if (model := under(each, study.period))]


def compare(forecast: SeriesForecast, with_models: bool = True) -> Comparison:
    """Without `with_models`, the only SARIMA is a charted one, so no search is waited for."""
    key = (compare, forecast.choices, forecast.analysis.outlook, forecast.horizon, forecast.point)
    return forecast.data.derived.get((key, with_models), lambda: _compared(forecast, with_models))


def _compared(forecast: SeriesForecast, with_models: bool) -> Comparison:
    study = forecast.study
    charted = forecast.method
    models = {charted: study.model} if forecast.charts_own_model else {}
    if with_models:
        with suppress(LagwiseError):  # no SARIMA fits, yet the other forecasts stand
            models = {each.name: each for each in (study.model, *pinned_models(study))}
    sarimas = {name: study.sarima(model) for name, model in models.items()}
    forecasters = study.forecasts.forecasters | sarimas
    backtests = {name: forecast.backtest(each) for name, each in forecasters.items()}
    own = backtests[charted]
    # A rival that could be fitted at only some origins would take the others' away.
    enough = max(min(own.n_origins, FEWEST_ORIGINS), own.n_origins - 2, 1)
    kept = {name: each for name, each in backtests.items() if each.n_origins >= enough}
    shared = {name: each.shared_with(*kept.values()) for name, each in kept.items()}
    rivals = {name: each for name, each in shared.items() if name not in (charted, *models)}
    sentence, tone = verdict(shared.get(charted, own), rivals, study.forecasts.seasonal)
    effects = study.choices.effects
    caveats = []

    if forecast.charts_own_model and tone == "good":
        sentence += " Its orders were chosen with hindsight."
    if forecast.uses_drivers and effects.drivers and own.n_origins >= FEWEST_ORIGINS:
        sentence += " The backtest used the drivers' actual values."
    if own.failures and not own.n_origins:
        sentence = f"No past forecast could be made. {own.failures[0]}"
        tone = "neutral"

    if models:
        caveats.append(
            "The SARIMA orders were chosen on data that the backtest also scores, which flatters "
            "those models a little. The recommended forecast chooses anew at each origin."
        )
    if effects.drivers:
        caveats.append(
            "The backtest uses the drivers' actual values. A real forecast has only your "
            "estimates of them, and will be less accurate."
        )
    if effects.shocks:
        caveats.append("The shocks were marked with hindsight, which the past forecasts share.")
    if own.failures:
        caveats.append(f"{len(own.failures)} of the origins gave no forecast. {own.failures[0]}")
    for name in models.keys() - kept.keys():
        caveats += [f"{name} is left out. {cause}" for cause in backtests[name].failures[:1]]
    ranked = sorted(shared.items(), key=lambda pair: pair[1].accuracy.mae)
    scored = {name: each for name, each in ranked if each.n_origins}
    return Comparison(charted, scored, Verdict(sentence, tone), caveats, models)
