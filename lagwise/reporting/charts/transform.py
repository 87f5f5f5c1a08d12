"""Step 2: the series as the model will see it."""

import pandas as pd

from lagwise.core.wording import counted
from lagwise.errors import TooShortError
from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import BLUE, GREY, Chart
from lagwise.sarima.spec import Preprocessing
from lagwise.stats import spread
from lagwise.stats.correlogram import default_lags
from lagwise.workspace.steps.study import Study


def _differenced(study: Study) -> pd.Series:
    series = study.differenced.series
    if series.count() < 4:
        raise TooShortError("Differencing leaves too few values to show. Difference less.")
    # Box-Cox as textbooks scale it, like the other charts. A difference cancels the offset.
    return series if study.preprocessing.lost else series + study.preprocessing.transform.offset


def transformed(study: Study) -> Chart:
    is_net = study.stage.regressors.shape[1] or study.stage.adjusted.removed
    return Chart(
        f"{'Net of effects' if is_net else 'The series'}: {study.preprocessing.label}",
        draw.figure([draw.line(_differenced(study), "Value", BLUE)], 240, y=draw.axis()),
        study.differenced.tests.reading,
        "A stationary series swings around one level with one spread, so that any stretch looks "
        "like any other. d subtracts the previous value, which removes a trend; D subtracts the "
        "value a season earlier, which removes a season. Use as few as will do.",
        units=f"{study.name}, {study.preprocessing.label}",
    )


def mean_against_spread(study: Study) -> Chart:
    transform = study.preprocessing.transform
    values = study.stage.net(transform).to_numpy()
    length = spread.window_length(len(values), study.stage.plain_period)
    means, spreads = spread.stretches(values, length)
    return Chart(
        "Mean against spread",
        draw.figure(
            [draw.dots(pd.Series(spreads, means + transform.offset), "Stretch", BLUE, 7)],
            200,
            draw.axis(f"Mean of {length:,} points"),
            draw.axis("Standard deviation", rangemode="tozero"),
            hovermode="closest",
        ),
        spread.spread_reading(means, spreads),
        "Each dot is one stretch of the series, transformed but not differenced. Dots that climb "
        "to the right call for the log or a lower λ; a level cloud needs no change.",
    )


def rolling(study: Study) -> Chart:
    series = _differenced(study)
    table = spread.rolling(series, spread.window_length(len(series), study.stage.plain_period))
    return Chart(
        "Rolling mean and deviation",
        draw.figure(draw.lines(table), 200, y=draw.axis(), legend=True),
        spread.rolling_reading(series),
        "Both lines should stay about level. A mean that drifts calls for a difference, and a "
        "deviation that grows calls for the log.",
        units=f"{study.name}, {study.preprocessing.label}",
    )


def acf_before_and_after(study: Study) -> Chart:
    lags = default_lags(study.period)
    before = study.stage.differenced(Preprocessing(period=study.period)).correlogram(lags).acf
    after = study.differenced.correlogram(lags).acf
    lag = pd.RangeIndex(1, lags + 1)
    traces = [
        draw.bars(
            pd.Series(before.values, lag[: len(before.values)]), "Before", draw.faint(GREY, 0.4)
        ),
        draw.bars(pd.Series(after.values, lag[: len(after.values)]), "After", BLUE),
    ]
    reading = (
        f"The raw series has {counted(len(before.spikes), 'significant lag')} of "
        f"{len(before.values)}, and this one has {len(after.spikes)}. "
        f"Lag 1 goes from {before.values[0]:.2f} to {after.values[0]:.2f}."
    )
    if study.preprocessing.transform.lam is None and not study.preprocessing.lost:
        reading = "There is no transform or difference, so the ACF is that of the raw series."
    return Chart(
        "ACF before and after",
        draw.figure(traces, 200, draw.axis("Lag"), draw.axis(), legend=True, barmode="overlay"),
        reading,
        "Bars that fade slowly mean a trend, and humps that return each season mean a season. "
        "After the right differencing only a few stand out. Lag 1 below −0.5 warns of too much.",
        units="ACF",
    )
