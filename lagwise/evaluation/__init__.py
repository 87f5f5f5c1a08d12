"""How good a forecast is, and the recommended one. `docs/forecasts.md` gives the methods."""

from lagwise.evaluation.backtests import Backtest, Forecaster, backtest, choose_origins
from lagwise.evaluation.baselines import baseline_forecasters
from lagwise.evaluation.intermittent import intermittent_warning
from lagwise.evaluation.measures import Accuracy, accuracy
from lagwise.evaluation.own_model import (
    calibrated_distribution,
    model_forecaster,
    textbook_distribution,
)
from lagwise.evaluation.recommended import (
    RECIPE,
    Member,
    Recommendation,
    auto_forecast,
    recommend,
    recommended_forecaster,
)
from lagwise.evaluation.verdicts import Verdict, coverage_sentence, verdict

__all__ = [
    "RECIPE",
    "Accuracy",
    "Backtest",
    "Forecaster",
    "Member",
    "Recommendation",
    "Verdict",
    "accuracy",
    "auto_forecast",
    "backtest",
    "baseline_forecasters",
    "calibrated_distribution",
    "choose_origins",
    "coverage_sentence",
    "intermittent_warning",
    "model_forecaster",
    "recommend",
    "recommended_forecaster",
    "textbook_distribution",
    "verdict",
]
