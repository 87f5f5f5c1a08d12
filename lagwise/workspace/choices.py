"""The `Analysis`: one immutable value that holds all that the user chose.

These classes are also the format of a saved analysis: see docs/saving.md before changing one.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

from lagwise.core.distribution import LEVELS
from lagwise.core.transform import Transform
from lagwise.errors import SpecError
from lagwise.forecasters.pretrained import Pretrained
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.forecasters.sarima import OWN_MODEL
from lagwise.io import ReadChoices, Source
from lagwise.panel.hierarchy import Key, Totals
from lagwise.panel.overrides import Override
from lagwise.panel.products import NewProduct
from lagwise.planning.archive import Archive
from lagwise.planning.orders import OrderPolicy, Stock
from lagwise.planning.plans import DriverPlan
from lagwise.planning.stored import StoredForecast
from lagwise.regressors import Effects
from lagwise.sarima.search import SearchSpace
from lagwise.sarima.spec import Model, Orders, Preprocessing
from lagwise.stats.decomposition import Method

MAX_PINS = 6
MAX_PLANS = 6
MAX_LEVELS = 5
ViewName = Literal["level", "change", "yearly_change", "running_total"]


@dataclass(frozen=True)
class Ranges:
    """The lowest and highest of each order to search."""

    p: tuple[int, int] = (0, 3)
    q: tuple[int, int] = (0, 3)
    P: tuple[int, int] = (0, 2)
    Q: tuple[int, int] = (0, 2)
    stepwise: bool = False

    def __post_init__(self) -> None:
        if not all(0 <= low <= high < 100 for low, high in (self.p, self.q, self.P, self.Q)):
            raise SpecError("A range runs backwards or out of bounds. Set its lower end first.")

    @property
    def grid(self) -> SearchSpace:
        p, q, P, Q = (tuple(range(a, b + 1)) for a, b in (self.p, self.q, self.P, self.Q))
        return SearchSpace(p, q, P, Q, stepwise=self.stepwise)


@dataclass(frozen=True)
class Question:
    """What is asked of the forecast. Times are keys, as `time_key` gives them."""

    by: str | None = None  # the unit of the table of totals
    average: bool | None = None  # None averages prices and rates, and adds up the rest
    first: str | None = None
    last: str | None = None
    target: float | None = None
    view: ViewName = "level"
    lead_time: int | None = None  # the steps that a stock is to cover
    service_level: float = 95  # in percent

    def __post_init__(self) -> None:
        if self.lead_time is not None and self.lead_time < 1:
            raise SpecError(f"The lead time is {self.lead_time}. Use 1 or more.")
        if not 50 <= self.service_level < 100:
            raise SpecError(
                f"The service level is {self.service_level:g}%. Use 50 to 99.9, such as 95."
            )


@dataclass(frozen=True)
class Revision:
    time: str
    old: float | None  # None is a gap
    new: float | None
    series: Key = ()


@dataclass(frozen=True)
class Update:
    """What the latest newer file changed in the data."""

    file: str
    added: int = 0  # values
    revisions: tuple[Revision, ...] = ()
    new: tuple[Key, ...] = ()
    moved: tuple[Key, ...] = ()  # to another group
    missing: tuple[Key, ...] = ()  # from the file, though they had not ended
    digests: tuple[str, ...] = ()  # of all the files so far


@dataclass(frozen=True)
class Roles:
    """The columns that the forecast is valued in and measured against."""

    price: str | None = None  # of one unit, for revenue
    budget: str | None = None


@dataclass(frozen=True)
class TableChoices:
    """All the series of the file. The analysis' other fields are those of the one in `focus`."""

    keys: tuple[str, ...]
    where: tuple[tuple[str | int, str], ...] = ()  # the filters that narrow the whole table
    is_wide: bool = False  # each series is a column
    split: str = ""  # the keys that its header is made of, as in "State / Industry"
    focus: Key = ()
    totals: Totals | None = None
    borrow: bool = True
    effects: Effects = field(default_factory=Effects)  # of the series without choices of their own
    own_calendar: bool = False
    available: str | None = None  # the column that is 0 where nothing could be sold
    products: tuple[NewProduct, ...] = ()
    others: tuple[tuple[Key, "Analysis"], ...] = ()  # their choices, without data


@dataclass(frozen=True)
class Analysis:
    """None follows the app's suggestion."""

    source: Source
    reading: ReadChoices = field(default_factory=ReadChoices)
    start: str | None = None
    end: str | None = None
    holdout: int | None = None
    period: int | None = None
    all_history: bool = False  # otherwise a long series' SARIMA learns from its latest points
    effects: Effects = field(default_factory=Effects)
    own_calendar: bool = False  # otherwise, with no country, the series shows whose holidays
    own_shocks: bool = False  # otherwise the outliers that are found join effects.shocks
    rejected_shocks: tuple[str, ...] = ()  # the first times of outliers that are to stay in
    decomposition: Method = "stl"
    transform: Transform | None = None
    d: int | None = None
    D: int | None = None
    lags: int | None = None
    ranges: Ranges | None = None
    across_preprocessing: bool = False
    orders: Orders | None = None  # None adopts the search's winner
    provisional: bool = False  # the orders stand in for the winner of a cancelled search
    pins: tuple[Model, ...] = ()
    horizon: int | None = None
    forecaster: str = OWN_MODEL  # the name of the one that is charted
    pretrained: str | None = None  # the name or folder of weights that join the ensemble
    origins: int | None = None  # of the backtest
    origin_span: int | None = None  # the steps from its first origin to its last
    textbook_bands: bool = False
    levels: tuple[float, ...] = LEVELS  # of the bands, in percent, the narrowest first
    question: Question = Question()
    update: Update | None = None
    overrides: tuple[Override, ...] = ()
    table: TableChoices | None = None
    name: str = ""  # otherwise that of the data file
    roles: Roles | None = None
    plans: tuple[DriverPlan, ...] = ()
    plan: str = ""  # the name of the one in force; otherwise the data file's own values are
    stock: Stock | None = None
    order_policy: OrderPolicy = field(default_factory=OrderPolicy)
    cycle_name: str = ""  # under which the next update archives the forecast
    # Records, which are no choices: two analyses are equal whatever these hold.
    archive: Archive = field(default=(), compare=False, repr=False)
    stored: StoredForecast | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        for name, value, lowest in (
            ("hold-out", self.holdout, 0),
            ("season length", self.period, 1),
            ("number of lags", self.lags, 2),
            ("horizon", self.horizon, 1),
            ("number of origins", self.origins, 1),
            ("span of the origins", self.origin_span, 1),
        ):
            if value is not None and value < lowest:
                raise SpecError(f"The {name} is {value}. Use {lowest} or more.")
        if not 0 < len(self.levels) <= MAX_LEVELS or not all(10 <= x < 100 for x in self.levels):
            raise SpecError(
                f"Give 1 to {MAX_LEVELS} bands, each from 10 to 99.9 percent, such as 50, 80, 97.5."
            )
        if len(self.pins) > MAX_PINS:
            raise SpecError(f"At most {MAX_PINS} models can be compared. Unpin one first.")
        if len(self.plans) > MAX_PLANS:
            raise SpecError(f"At most {MAX_PLANS} plans can be compared. Remove one first.")
        if len({each.name for each in self.plans}) < len(self.plans):
            raise SpecError("Two plans have the same name. Give each its own.")

    @property
    def title(self) -> str:
        return self.name or self.source.name.rpartition(".")[0] or self.source.name

    @property
    def files(self) -> tuple[str, ...]:
        """The digests of the files that its data come from."""
        return (self.update and self.update.digests) or (self.source.digest,)

    @property
    def plan_in_force(self) -> DriverPlan | None:
        return next((each for each in self.plans if each.name == self.plan), None)

    @property
    def focus(self) -> Key:
        """The keys by which overrides name the series of the five steps."""
        return self.table.focus if self.table else ()

    def adopting(self, model: Model) -> "Analysis":
        return self.with_preprocessing(model.preprocessing).with_orders(model)

    def with_preprocessing(self, chosen: Preprocessing) -> "Analysis":
        return replace(self, transform=chosen.transform, d=chosen.d, D=chosen.D)

    def with_orders(self, model: Model | None) -> "Analysis":
        """A mean is implied and not stored, so that it cannot turn into a drift with d."""
        orders = model.orders if model else None
        if model and len(model.preprocessing.constants) == 1:
            orders = model.orders._replace(constant=False)
        return replace(self, orders=orders, provisional=False)

    def with_effects(self, **changes: object) -> "Analysis":
        return replace(self, effects=replace(self.effects, **changes))  # type: ignore[arg-type]

    def with_pretrained(self, weights: str | None) -> "Analysis":
        is_lost = self.forecaster == Pretrained.name and not weights
        forecaster = RECOMMENDED if is_lost else self.forecaster
        return replace(self, pretrained=weights, forecaster=forecaster)

    def without_weights(self) -> "Analysis":
        """With no pretrained member in any series of its table either."""
        table = self.table
        if table:
            others = tuple((key, each.without_weights()) for key, each in table.others)
            table = replace(table, others=others)
        return replace(self.with_pretrained(None), table=table)

    def automatic(self) -> "Analysis":
        """Every step back on its suggestion, ending in the recommended forecast."""
        return replace(
            self.with_orders(None),
            transform=None,
            d=None,
            D=None,
            ranges=None,
            across_preprocessing=False,
            forecaster=RECOMMENDED,
        )
