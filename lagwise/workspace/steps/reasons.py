"""Each choice of an analysis in words: what it is, and what the app suggests and why."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from lagwise.core.suggestion import Suggestion
from lagwise.core.wording import counted
from lagwise.sarima.candidates import Ranges
from lagwise.workspace.steps.study import Study

PROVISIONAL = "It stands in for the winner, as the search was cancelled."


class Reason(NamedTuple):
    subject: str
    chosen: str
    suggested: str
    why: str

    @property
    def followed(self) -> bool:
        return self.chosen == self.suggested

    @property
    def sentence(self) -> str:
        if self.followed:
            return self.why
        return f"Chosen by the analyst. The suggestion was {self.suggested}: {self.why}"


def reason(
    subject: str, chosen: Any, found: Suggestion, show: Callable[[Any], str] = str
) -> Reason:
    return Reason(subject, show(chosen), show(found.value), found.reason)


def holdout(study: Study) -> Reason:
    return reason(
        "Hold-out", study.holdout, study.data.suggested_holdout, partial(counted, noun="point")
    )


def history(study: Study) -> Reason:
    most = study.suggested_history
    learnt = len(study.stage.series)
    every = len(study.data.series)
    chosen = "all points" if learnt == every else f"the latest {learnt:,} points"
    suggested = f"the latest {most:,} points" if learnt > most else chosen
    why = f"{most:,} points settle a model, and more only slow it."
    if learnt < min(most, every):
        why = "Seasons and holidays are measured that far back."
    return Reason("SARIMA learns from", chosen, suggested, why)


def season(study: Study) -> Reason:
    return reason("Season length", study.period, study.data.suggested_period)


def transform(study: Study) -> Reason:
    chosen = study.preprocessing.transform
    found = study.stage.suggested_transform
    return reason("Transform", chosen, found, attrgetter("label"))


def seasonal_difference(study: Study) -> Reason:
    chosen = study.preprocessing
    found = study.stage.suggested_D(chosen.transform)
    return reason("Seasonal differences", chosen.D, found, "D = {}".format)


def difference(study: Study) -> Reason:
    chosen = study.preprocessing
    found = study.stage.suggested_d(chosen.transform, chosen.D)
    return reason("Differences", chosen.d, found, "d = {}".format)


def ranges(study: Study) -> Reason:
    def described(each: Ranges) -> str:
        names = "pqPQ" if study.period > 1 else "pq"
        limits = ", ".join("{} {}–{}".format(name, *getattr(each, name)) for name in names)
        return f"{limits}, stepwise" if each.stepwise else limits

    found = study.stage.differenced(study.own_preprocessing).suggested_ranges
    return reason("Search ranges", study.ranges, found, described)


def model(study: Study) -> Reason:
    """Waits for the search."""
    winner, why = study.job.selection
    if len(study.job.search.found) > 1:
        why = f"Its family forecasts the last fifth of the series best. {why}"
    return Reason("Model", study.model.name, winner.model.name, why)
