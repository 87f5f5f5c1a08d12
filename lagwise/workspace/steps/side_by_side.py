"""The adopted model and the pinned ones, as a journal prints them."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

import pandas as pd

from lagwise.core.wording import aligned
from lagwise.errors import LagwiseError
from lagwise.sarima import tables
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.spec import Model
from lagwise.workspace.series.comparison import pinned_models
from lagwise.workspace.steps.leaderboard import refit_rmse
from lagwise.workspace.steps.study import Study

GROUPS_KEY = "Criteria compare only within a group: the same transform, differencing and delay."


class SideBySide(NamedTuple):
    fits: Sequence[FittedModel]
    failures: dict[Model, str]
    rows: tables.Rows
    note: str


def side_by_side(study: Study) -> SideBySide:
    fits = []
    failures = {}
    for model in dict.fromkeys([study.model, *pinned_models(study)]):
        try:
            fits.append(study.stage.fitted(model))
        except LagwiseError as error:
            failures[model] = str(error)
    more = {}
    note = tables.STARS_KEY
    if study.holdout:
        errors = (refit_rmse(each.estimate, study.split) for each in fits)
        more["Refit RMSE"] = [aligned(error) for error in errors]
    if len(set(groups := _groups(fits))) > 1:
        more["Group"] = groups
        note = f"{note} {GROUPS_KEY}"
    return SideBySide(fits, failures, tables.side_by_side(fits, more) if fits else [], note)


def _groups(fits: Sequence[FittedModel]) -> list[str]:
    """A letter for each. Likelihoods compare only if they are of the same numbers."""
    problems = (each.estimate.problem for each in fits)
    samples = [(x.preprocessing.transform, x.preprocessing.lost, x.n_observed) for x in problems]
    return [ascii_uppercase[at] for at in pd.Series(samples).factorize()[0]]
