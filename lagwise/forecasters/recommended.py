"""The recommended forecast: the one policy behind the app, the command line and `auto_forecast`."""

from dataclasses import dataclass

from lagwise.core.timeseries import TimeSeries
from lagwise.forecasters.blend import BlendFit, blend
from lagwise.forecasters.ensemble import Member
from lagwise.forecasters.structural import Structural
from lagwise.regressors.adjustment import Assumptions

RECOMMENDED = "Recommended"


@dataclass(frozen=True)
class Recommended:
    """The structural forecast, blended with any further members."""

    assumptions: Assumptions = Assumptions()
    extra: tuple[Member, ...] = ()
    name: str = RECOMMENDED

    def fit(self, series: TimeSeries) -> BlendFit:
        return blend(Structural(self.assumptions), self.extra, series)
