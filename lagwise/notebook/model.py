"""`auto_fit` and `auto_forecast`, as `docs/api.md` describes them."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pandas as pd

from lagwise.core import exog
from lagwise.core.distribution import LEVELS, ForecastDistribution
from lagwise.core.forecaster import LEVEL, FittedForecaster
from lagwise.core.frequency import steps_in
from lagwise.core.series import check_horizon
from lagwise.core.timeseries import TimeSeries, time_series
from lagwise.core.wording import counted, number, stamp, stretch
from lagwise.errors import RegressorError
from lagwise.evaluation.cross_validation import usual_horizon
from lagwise.forecasters.api import recommended_for
from lagwise.forecasters.blend import BlendFit
from lagwise.forecasters.seasonal_adjustment import ADJUSTED, REMAINDER, seasonal_adjustment
from lagwise.notebook.adapter import joined
from lagwise.reporting.charts import drawing as draw

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Fit = TypeVar("Fit", bound=FittedForecaster)


class Predictor(Generic[Fit]):
    """A fit, with the regressors' future values that came with its series."""

    def __init__(self, fitted: Fit, future: pd.DataFrame) -> None:
        self._fitted = fitted
        self._future = future
        self._series = fitted.series

    def distribution(self, horizon: int | str, future: Any = None) -> ForecastDistribution:
        """With any quantile, the mean and sample paths."""
        return self._fitted.forecast(*self._ahead(horizon, future))

    def forecast(
        self, horizon: int | str, future: Any = None, levels: Iterable[float] = LEVELS
    ) -> pd.DataFrame:
        """The median and its bands. `.attrs` holds its `notes` and its `mean`."""
        horizon, drivers = self._ahead(horizon, future)
        made = self._fitted.forecast(horizon, drivers)
        table = made.table(levels)
        table.attrs = {
            "notes": self._fitted.notes(horizon, drivers),
            "mean": tuple(made.mean.tolist()),
        }
        return table

    def _ahead(self, horizon: int | str, future: Any) -> tuple[int, pd.DataFrame]:
        steps = steps_in(horizon, self._series.frequency)
        return steps, self._drivers(steps, future)

    def _drivers(self, horizon: int, future: Any) -> pd.DataFrame:
        """Those that are given here, by date or else in order, over those given with the series."""
        if future is None:
            return self._future
        index = self._series.future_index(check_horizon(horizon))
        names = self._series.drivers.columns
        given = pd.DataFrame(future).rename(columns=str)
        if unknown := given.columns.difference(names).tolist():
            raise RegressorError(
                f"The model has no regressor called {unknown[0]}. Fit it with one."
            )
        is_dated = isinstance(given.index, pd.DatetimeIndex | pd.PeriodIndex)
        rows = exog.line_up(
            given if is_dated else given.reset_index(drop=True).reindex(range(horizon)), index
        )
        if len(given) and rows[:horizon].isna().all(axis=None):
            raise RegressorError(
                f"The future values have none from {stamp(index[0])} on. Check their dates."
            )
        return rows.reset_index(drop=True).combine_first(self._future.reset_index(drop=True))


class AutoModel(Predictor[BlendFit]):
    """The recommended forecaster, fitted to one series."""

    @property
    def components(self) -> pd.DataFrame:
        """The series split into columns that add up to it."""
        if (table := seasonal_adjustment(self._fitted.lead)) is not None:
            return table.drop(columns=["Value", ADJUSTED])
        values = self._series.values
        level = values.rolling(2 * usual_horizon(self._series) + 1, 1, center=True).mean()
        return pd.DataFrame({LEVEL: level, REMAINDER: values - level})

    def forecast_components(self, horizon: int | str, future: Any = None) -> pd.DataFrame:
        """Columns that add up to the forecast's mean."""
        return self._fitted.components(*self._ahead(horizon, future))

    @property
    def effects(self) -> pd.DataFrame:
        """Of drivers, events and holidays, with 95% intervals."""
        return self._fitted.effects

    @property
    def members(self) -> pd.DataFrame:
        """The methods in the blend, with weights that add up to one."""
        found = self._fitted.members(1, self._future)
        rows = [(each.name, each.weight, each.description) for each in found]
        table = pd.DataFrame(
            rows or [(self._fitted.method, 1.0, "")], columns=["name", "weight", "description"]
        )
        return table.assign(weight=table["weight"] / table["weight"].sum())

    def plot(
        self, horizon: int | str, future: Any = None, levels: Iterable[float] = LEVELS
    ) -> "Figure":
        from plotly.graph_objects import Figure  # which takes a second

        made = self.distribution(horizon, future)
        levels = tuple(levels)
        table = made.table(levels)
        past = self._series.values.iloc[-max(4 * len(made.index), 150) :]
        traces = [
            draw.line(past, "Actual", draw.GREY),
            *draw.fan(table, "Forecast", draw.BLUE, levels),
            draw.line(pd.Series(made.mean, made.index), "Mean", draw.GREEN, 1.2, "dot"),
        ]
        return Figure(draw.figure(traces, 360, legend=True))

    def __repr__(self) -> str:
        series = self._series
        frequency = self._series.frequency
        span = stretch(series.index, frequency.name)
        return f"<Model of {counted(len(series), frequency.unit)}, {span}: {self._fitted.method}>"

    def _repr_html_(self) -> str:
        notes = self._fitted.notes(usual_horizon(self._series), self._future)
        tables = {"Members": self.members, "Effects": self.effects.drop(columns="sentence")}
        return "".join(
            [
                f"<p><strong>{escape(repr(self)[1:-1])}</strong></p>",
                f"<ul>{''.join(f'<li>{escape(each)}</li>' for each in notes)}</ul>",
                *(
                    f"<h4>{title}</h4>{table.to_html(index=False, float_format=number)}"
                    for title, table in tables.items()
                    if len(table)
                ),
            ]
        )


def auto_fit(
    series: Any,
    period: int | None = None,
    regressors: Any = None,
    *,
    country: str | bool | None = None,
    subdivision: str | None = None,
    events: Mapping[str, Any] | None = None,
    pretrained: bool | str = False,
    forecasters: Any = (),
) -> AutoModel:
    """`forecasters` of the caller's join the blend, each weighed by how well it does."""
    data, future = checked(series, period, regressors)
    recommended = joined(
        recommended_for(data, country, subdivision, events, pretrained), forecasters
    )
    return AutoModel(recommended.fit(data), future)


def auto_forecast(
    series: Any,
    horizon: int | str,
    period: int | None = None,
    regressors: Any = None,
    *,
    country: str | bool | None = None,
    subdivision: str | None = None,
    events: Mapping[str, Any] | None = None,
    levels: Iterable[float] = LEVELS,
    pretrained: bool | str = False,
    forecasters: Any = (),
) -> pd.DataFrame:
    """The recommended forecast with its bands. `.attrs` holds its `notes` and its `mean`."""
    model = auto_fit(
        series,
        period,
        regressors,
        country=country,
        subdivision=subdivision,
        events=events,
        pretrained=pretrained,
        forecasters=forecasters,
    )
    return model.forecast(horizon, levels=levels)


def checked(series: Any, period: int | None, regressors: Any) -> tuple[TimeSeries, pd.DataFrame]:
    """As in `fit`, a constant or collinear regressor is refused by name."""
    data, future = time_series(series, period, regressors)
    exog.require_useful(data.drivers, data.values)
    return data, future
