"""Four times Next: every choice of the five steps, made from the series alone."""

from dataclasses import dataclass

from lagwise.box_jenkins.adjusted import AdjustedSeries, Recipe
from lagwise.box_jenkins.forecaster import OWN_MODEL, SarimaFit
from lagwise.box_jenkins.identification import Identification
from lagwise.core.suggestion import Suggestion
from lagwise.core.threads import one_thread
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.seasons.period import suggest_period
from lagwise.sarima.candidates import Ranges
from lagwise.sarima.search import Search
from lagwise.sarima.selection import select

GIVEN = "It was given."


@dataclass(frozen=True)
class AutoSarima:
    """A choice that is given is kept. The others are made anew for each series, or each origin."""

    recipe: Recipe = Recipe(assumptions=Assumptions())
    period: int | None = None
    transform: Transform | None = None
    d: int | None = None
    D: int | None = None
    ranges: Ranges | None = None
    textbook: bool = False
    name: str = OWN_MODEL

    def fit(self, series: TimeSeries) -> SarimaFit:
        return self.fit_adjusted(self.recipe.fit(series))

    @one_thread
    def fit_adjusted(self, adjusted: AdjustedSeries) -> SarimaFit:
        series = adjusted.given
        if given := self.period or series.chosen_period:
            period = Suggestion(given, GIVEN)
        else:
            period = suggest_period(series.values, series.frequency)
        found = Identification(adjusted, period.value)
        chosen = found.preprocessing(self.transform, self.d, self.D)
        differenced = found.differenced(chosen)
        ranges = Suggestion(self.ranges, GIVEN) if self.ranges else differenced.suggested_ranges
        search = Search([differenced.estimator], ranges.value.grid)
        search.run()
        winner, why = select(search.ranked())
        transform = chosen.transform
        reasons = {
            "period": period.reason,
            "transform": GIVEN if self.transform else found.suggested_transform.reason,
            "D": found.suggested_D(transform).reason if self.D is None else GIVEN,
            "d": found.suggested_d(transform, chosen.D).reason if self.d is None else GIVEN,
            "ranges": ranges.reason,
            "orders": why,
        }
        return SarimaFit(found.adjusted, winner, self.textbook, reasons)
