"""The methods that lagwise knows. A line here puts one in the backtest, the pages and the report.

Its weight is its share of the recommended ensemble before cross-validation; 0 keeps it out.
"""

from dataclasses import dataclass

from lagwise.core.forecaster import FittedForecaster
from lagwise.core.timeseries import TimeSeries
from lagwise.forecasters.autoregression import Autoregression
from lagwise.forecasters.ensemble import Member, Method
from lagwise.forecasters.naive import Drift, Naive, SeasonalNaive, WeeklyNaive
from lagwise.forecasters.sarima_average import SarimaAverage
from lagwise.forecasters.smoothing import DampedTrend, Theta
from lagwise.regressors.seasons.period import with_season

MEMBERS = (
    Member(SarimaAverage(), 0.5),
    Member(Theta(), 0.25),
    Member(DampedTrend(), 0.25),
    Member(Autoregression(), 1.0),
    Member(SeasonalNaive(), 0),
    Member(Naive(), 0),
    Member(Drift(), 0),
    Member(WeeklyNaive(), 0),
)
# For a series of a large table, where the trees make up for the others.
QUICK_MEMBERS = (Member(Theta(), 1.0), Member(Autoregression(), 1.0))


@dataclass(frozen=True)
class Alone:
    """A method by itself. Like the recommended forecast, it finds an undated series' season."""

    method: Method

    @property
    def name(self) -> str:
        return self.method.name

    def fit(self, series: TimeSeries) -> FittedForecaster:
        return self.method.fit(with_season(series))
