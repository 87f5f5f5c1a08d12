"""All that an analysis rests on, as rows of setting, value and reason."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd

from lagwise.core.wording import stretch
from lagwise.errors import LagwiseError
from lagwise.regressors.calendar.columns import LABELS
from lagwise.regressors.naming import driver_names, shock_time
from lagwise.regressors.seasons.fourier import season_name
from lagwise.reporting.blocks import Table, column
from lagwise.version import __version__
from lagwise.workspace.series import summaries
from lagwise.workspace.series.attribution import assumption_sentences, override_sentences
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps import reasons
from lagwise.workspace.steps.study import Study

Row = tuple[str, str, str]


def explained(subject: Any, *choices: Callable[[Any], reasons.Reason]) -> list[Row]:
    rows = []
    for choice in choices:
        with suppress(LagwiseError):  # the recommended forecast can do without the steps
            reason = choice(subject)
            rows.append((reason.subject, reason.chosen, reason.sentence))
    return rows


def data_rows(study: Study) -> list[Row]:
    index = study.data.series.index
    frequency = study.frequency
    effects = study.effects
    calendar = [LABELS[name] for name, on in vars(effects.calendar).items() if on is True]
    if effects.calendar.place:
        calendar.append(f"Holidays of {effects.calendar.place.name}")
    return [
        ("File", study.data.source.name, ""),
        ("Series", study.name, ""),
        ("Frequency", frequency.name, ""),
        ("Dates", stretch(index, frequency.name), ""),
        *explained(study, reasons.holdout, reasons.history, reasons.season),
        *(("Driver", name, "") for name in driver_names(effects)),
        *(("Calendar", name, "") for name in calendar),
        *(
            (f"Shock ({each.kind})", shock_time(each, frequency), each.label)
            for each in effects.shocks
        ),
        *(
            (
                "Further season",
                season_name(each.length, frequency),
                f"{each.harmonics} Fourier pairs",
            )
            for each in effects.seasons
        ),
    ]


def transform_rows(study: Study) -> list[Row]:
    return explained(study, reasons.transform, reasons.seasonal_difference, reasons.difference)


def model_rows(study: Study) -> list[Row]:
    if study.choices.orders and not study.job.finished:
        why = reasons.PROVISIONAL if study.choices.provisional else "Chosen by the analyst."
        return [("Model", study.model.name, why)]
    return explained(study, reasons.ranges, reasons.model)


def forecast_rows(forecast: SeriesForecast) -> list[Row]:
    method = ("Forecast", forecast.method, summaries.about_intervals(forecast))
    return [method, *explained(forecast, summaries.horizon_reason, summaries.point_reason)]


def choices(rows: list[Row]) -> Table:
    frame = pd.DataFrame(rows, columns=["setting", "value", "reason"])
    return Table("", frame, [column(name.capitalize()) for name in frame], is_wordy=True)


def settings(forecast: SeriesForecast) -> Table:
    study = forecast.study
    rows = [
        *data_rows(study),
        *(("Note on the data", note, "") for note in study.data.reading.notes),
        *([*transform_rows(study), *model_rows(study)] if forecast.has_model else []),
        *forecast_rows(forecast),
        *(("Override", sentence, "") for sentence in override_sentences(forecast)),
        *(("Future values", sentence, "") for sentence in assumption_sentences(forecast)),
        ("Made with", f"lagwise {__version__}", ""),
    ]
    return choices(rows)
