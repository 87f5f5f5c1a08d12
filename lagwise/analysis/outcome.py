"""One model put to work: on the training part, against the hold-out, and on all the data."""

from dataclasses import replace

import pandas as pd

from lagwise import evaluation
from lagwise.analysis.parts import Parts
from lagwise.effects import FutureValue
from lagwise.memo import once, remembered
from lagwise.model.estimate import Estimate
from lagwise.model.estimator import Estimator, descend
from lagwise.model.fitted import FittedModel
from lagwise.model.problem import LONG, Problem, lenient_problem
from lagwise.model.spec import Model
from lagwise.outlook import Outlook


class Outcome:
    def __init__(self, parts: Parts, estimator: Estimator, model: Model) -> None:
        self._parts, self._estimator, self.model = parts, estimator, model

    @once
    def estimate(self) -> Estimate:
        """On the training part: the very one that the leaderboard lists."""
        return self._estimator.fit(self.model.orders)

    @once
    def trained(self) -> FittedModel:
        return FittedModel(self.estimate)

    @once
    def final(self) -> FittedModel:
        """Refitted on all the data."""
        parts = self._parts
        if parts.held_out.empty:
            return self.trained
        problem = lenient_problem(parts.whole, self.model.family, parts.regressors)
        if self.estimate.problem.n_given > LONG:  # so long that the rest hardly moves the optimum
            return FittedModel(descend(problem, self.model.orders, [self.estimate.x]))
        return FittedModel(Estimator(problem).fit(self.model.orders))

    @remembered(2)
    def held_out(self, textbook: bool) -> pd.DataFrame | None:
        """The forecast of the hold-out from the end of the training part."""
        steps = len(self._parts.held_out)
        return _outlook(self.trained, steps, textbook).table() if steps else None

    @remembered(4)
    def ahead(self, future: tuple[FutureValue, ...], horizon: int, scenario: int) -> FittedModel:
        """The final fit, with the regressors' future rows."""
        regressors = self._parts.regressors_ahead(future, horizon, scenario)
        if regressors is None:
            return self.final
        fitted = self.final.estimate.problem
        problem = Problem(fitted.series, fitted.family, regressors[fitted.regressors.columns])
        return FittedModel(replace(self.final.estimate, problem=problem))

    @remembered(4)
    def outlook(
        self, future: tuple[FutureValue, ...], horizon: int, scenario: int, textbook: bool
    ) -> Outlook:
        return _outlook(self.ahead(future, horizon, scenario), horizon, textbook)

    @remembered(2)
    def backtest(self, horizon: int, textbook: bool) -> evaluation.Backtest:
        parts = self._parts
        forecaster = evaluation.model_forecaster(self.estimate, parts.regressors, not textbook)
        return parts.backtest(forecaster, horizon)


def _outlook(fitted: FittedModel, horizon: int, textbook: bool) -> Outlook:
    if textbook:
        return evaluation.textbook_outlook(fitted, horizon)
    return evaluation.calibrated_outlook(fitted.estimate, horizon)
