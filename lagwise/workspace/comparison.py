"""The user's model, the pinned ones, the recommended forecast and the baselines, on one test."""

from dataclasses import replace
from typing import NamedTuple

from lagwise.errors import LagwiseError
from lagwise.evaluation import Backtest, Verdict, verdict
from lagwise.evaluation.verdicts import FEWEST_ORIGINS
from lagwise.sarima.spec import Model
from lagwise.workspace.study import Study

RECOMMENDED = "Recommended"


class Comparison(NamedTuple):
    charted: str  # the name of the forecast that is charted
    backtests: dict[str, Backtest]  # on the origins that all have
    verdict: Verdict
    caveats: list[str]

    @property
    def has_points(self) -> bool:
        return self.charted in self.backtests and self.backtests[self.charted].n_origins > 0

    @property
    def ranking(self) -> list[str]:
        """Most accurate first."""
        return sorted(self.backtests, key=lambda name: self.backtests[name].accuracy.mae)


def full_name(model: Model) -> str:
    transform = model.preprocessing.transform
    return f"{model.kind}{model.label}{'' if transform.lam is None else f', {transform.label}'}"


def under(model: Model, period: int) -> Model | None:
    """A model that was pinned under another season length follows the present one if it can."""
    if model.is_seasonal and model.preprocessing.period != period:
        return None
    return replace(model, preprocessing=replace(model.preprocessing, period=period))


def pinned_models(study: Study) -> list[Model]:
    return [model for each in study.analysis.pins if (model := under(each, study.period))]


def compare(study: Study) -> Comparison:
    split, horizon, analysis = study.split, study.horizon, study.analysis
    own, baselines = study.backtest(), split.baseline_backtests(horizon)
    rivals, caveats = {RECOMMENDED: split.recommended_backtest(horizon)}, _caveats(study, own)
    try:
        models = [study.model, *pinned_models(study)]
    except LagwiseError:  # no SARIMA fits, yet the recommended forecast stands
        models = []
    for model in models:
        try:
            model_results = study.training.model_results(model)
            rivals[full_name(model)] = model_results.backtest(horizon, analysis.textbook_bands)
        except LagwiseError as error:
            caveats.append(f"{full_name(model)} is left out. {error}")
    charted = RECOMMENDED if analysis.recommended else full_name(study.model)
    # A rival that could be fitted at hardly any origin would take the others' away.
    enough = max(min(own.n_origins, FEWEST_ORIGINS), 1)
    kept = {name: each for name, each in (rivals | baselines).items() if each.n_origins >= enough}
    shared = {name: each.shared_with(*kept.values()) for name, each in kept.items()}
    others = {name: shared[name] for name in baselines if name in shared}
    if charted != RECOMMENDED and RECOMMENDED in shared:
        others["the recommended forecast"] = shared[RECOMMENDED]
    found = verdict(shared.get(charted, own), others, split.plain_period, study.frequency.name)
    if own.failures and not own.n_origins:
        found = Verdict(f"No past forecast could be made. {own.failures[0]}", "neutral")
    return Comparison(charted, shared, found, caveats)


def _caveats(study: Study, own: Backtest) -> list[str]:
    caveats = []
    if own.n_origins and own.points["time"].min() <= study.split.training.index[-1]:
        caveats.append(
            "The SARIMA orders were chosen on data that the backtest also scores, which flatters "
            "those models a little. The recommended forecast chooses anew at each origin."
        )
    if study.effects.drivers:
        caveats.append(
            "The backtest uses the drivers' actual values. A real forecast has only your "
            "estimates of them, and will be less accurate."
        )
    if study.effects.shocks:
        caveats.append("The shocks were marked with hindsight, which the past forecasts share.")
    if own.failures:
        caveats.append(f"{len(own.failures)} of the origins gave no forecast. {own.failures[0]}")
    return caveats
