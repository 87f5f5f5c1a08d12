"""Each choice of an analysis in words: what it is, and what the app suggests and why."""

from typing import NamedTuple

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


def holdout(study: Study) -> Reason:
    found = study.data.suggested_holdout
    return Reason(
        "Hold-out", counted(study.holdout, "point"), counted(found.value, "point"), found.reason
    )


def history(study: Study) -> Reason:
    most, learnt, every = study.suggested_history, len(study.stage.series), len(study.data.series)
    chosen = "all points" if learnt == every else f"the latest {learnt:,} points"
    suggested = f"the latest {most:,} points" if learnt > most else chosen
    why = f"{most:,} points settle a model, and more only slow it."
    if learnt < min(most, every):
        why = "Seasons and holidays are measured that far back."
    return Reason("SARIMA learns from", chosen, suggested, why)


def season(study: Study) -> Reason:
    found = study.suggested_period
    return Reason("Season length", str(study.period), str(found.value), found.reason)


def transform(study: Study) -> Reason:
    found = study.stage.suggested_transform
    return Reason("Transform", study.preprocessing.transform.label, found.value.label, found.reason)


def seasonal_difference(study: Study) -> Reason:
    found = study.stage.suggested_D(study.preprocessing.transform)
    return Reason(
        "Seasonal differences", f"D = {study.preprocessing.D}", f"D = {found.value}", found.reason
    )


def difference(study: Study) -> Reason:
    found = study.stage.suggested_d(study.preprocessing.transform, study.preprocessing.D)
    return Reason("Differences", f"d = {study.preprocessing.d}", f"d = {found.value}", found.reason)


def ranges(study: Study) -> Reason:
    def described(each: Ranges) -> str:
        names = "pqPQ" if study.period > 1 else "pq"
        parts = [f"{name} {getattr(each, name)[0]}–{getattr(each, name)[1]}" for name in names]
        return ", ".join(parts + ["stepwise"] * each.stepwise)

    found = study.stage.differenced(study.own_preprocessing).suggested_ranges
    return Reason("Search ranges", described(study.ranges), described(found.value), found.reason)


def model(study: Study) -> Reason:
    """Waits for the search."""
    winner, why = study.job.selection
    if len(study.job.search.found) > 1:
        why = f"Its family forecasts the last fifth of the series best. {why}"
    return Reason("Model", study.model.name, winner.model.name, why)
