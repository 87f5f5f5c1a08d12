"""The `Analysis`: all that the user chose, as immutable parts that change apart.

None stands for "as suggested". These classes are also the format of a saved analysis: see
docs/saving.md before changing one.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from lagwise.box_jenkins.forecaster import OWN_MODEL
from lagwise.core.distribution import LEVELS
from lagwise.core.point import Point, check_point
from lagwise.core.transform import Transform
from lagwise.errors import SpecError
from lagwise.forecasters.pretrained import Pretrained
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.io import MAX_BYTES, ReadChoices, Source
from lagwise.panel.hierarchy import Key, Totals
from lagwise.panel.overrides import Override
from lagwise.panel.products import NewProduct
from lagwise.planning.archive import Archive
from lagwise.planning.orders import OrderPolicy, Stock, check_service_level
from lagwise.planning.plans import DriverPlan
from lagwise.planning.stored import StoredForecast
from lagwise.planning.thresholds import Thresholds
from lagwise.regressors import Driver, Effects
from lagwise.regressors.terms import PlaceChoice
from lagwise.sarima.candidates import Ranges
from lagwise.sarima.spec import Model, Orders, Preprocessing
from lagwise.sarima.transfer import Transfer
from lagwise.stats.decomposition import Method

MAX_PINS = 6
MAX_PLANS = 6
MAX_LEVELS = 5
ViewName = Literal["level", "change", "yearly_change", "running_total"]


Part = TypeVar("Part", bound=Any)


def _changed(part: Part, changes: dict[str, Any]) -> Part:
    """With those of the changes that name its fields, which are taken out of `changes`."""
    return replace(part, **{name: changes.pop(name) for name in changes.keys() & vars(part)})


def _require_whole(name: str, value: Any, lowest: int) -> None:
    if value is not None and not (hasattr(value, "__index__") and value >= lowest):
        raise SpecError(f"The {name} is {value}. Use a whole number, {lowest} or more.")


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
    unfinished: str | None = None  # the part-filled last period, whose rows wait for the rest


@dataclass(frozen=True)
class Roles:
    """The columns that the forecast is valued in and measured against."""

    price: str | None = None  # of one unit, for revenue
    budget: str | None = None


@dataclass(frozen=True)
class Data:
    """The source, and how it is read. Without `keys` it is one series, a table of one."""

    source: Source
    reading: ReadChoices = field(default_factory=ReadChoices)
    keys: tuple[str, ...] = ()  # the columns that tell the series apart
    is_wide: bool = False  # each series is a column
    split: str = ""  # the keys that its header is made of, as in "State / Industry"
    available: str | None = None  # the column that is 0 where nothing could be sold
    roles: Roles | None = None
    update: Update | None = None
    digests: tuple[str, ...] = ()  # of the files that the source stands for, if not of itself
    limit: int = field(default=MAX_BYTES, compare=False)  # set by whoever opens it, never saved

    @property
    def files(self) -> tuple[str, ...]:
        """The digests of the files that the data come from."""
        return self.digests or (self.source.digest,)


@dataclass(frozen=True)
class Question:
    """What is asked of a series' forecast. Times are keys, as `time_key` gives them."""

    by: str | None = None  # the unit of the table of totals
    average: bool | None = None  # None averages prices and rates, and adds up the rest
    first: str | None = None
    last: str | None = None
    target: float | None = None
    view: ViewName = "level"
    lead_time: int | None = None  # the steps that a stock is to cover
    service_level: float = 95  # in percent

    def __post_init__(self) -> None:
        _require_whole("lead time", self.lead_time, 1)
        check_service_level(self.service_level)


@dataclass(frozen=True)
class ModelChoices:
    """What the five steps choose for one series, its dates and its question included."""

    start: str | None = None
    end: str | None = None
    holdout: int | None = None
    period: int | None = None
    all_history: bool = False  # otherwise a long series' SARIMA learns from its latest points
    effects: Effects = field(default_factory=Effects)
    own_calendar: bool = False  # otherwise, with no country, the series shows whose holidays
    own_shocks: bool = False  # otherwise the SARIMA is also cleared of the breaks that are found
    rejected_shocks: tuple[str, ...] = ()  # the first times of outliers that are to stay in
    decomposition: Method = "stl"
    transform: Transform | None = None
    d: int | None = None
    D: int | None = None
    test_trend: bool = False  # whether the unit-root tests allow for a linear trend
    test_lags: int | None = None  # of those tests
    lags: int | None = None
    transfers: tuple[Transfer, ...] = ()  # of drivers and marked events
    ranges: Ranges | None = None
    across_preprocessing: bool = False
    orders: Orders | None = None  # None adopts the search's winner
    provisional: bool = False  # the orders stand in for the winner of a cancelled search
    pins: tuple[Model, ...] = ()
    forecaster: str = OWN_MODEL  # the name of the one that is charted
    textbook_bands: bool = False
    origins: int | None = None  # of the backtest
    origin_span: int | None = None  # the steps from its first origin to its last
    question: Question = Question()

    def __post_init__(self) -> None:
        _require_whole("hold-out", self.holdout, 0)
        _require_whole("season length", self.period, 1)
        _require_whole("number of lags", self.lags, 2)
        _require_whole("number of the tests' lags", self.test_lags, 0)
        _require_whole("number of origins", self.origins, 0)
        _require_whole("span of the origins", self.origin_span, 1)
        if len(self.pins) > MAX_PINS:
            raise SpecError(f"At most {MAX_PINS} models can be compared. Unpin one first.")

    def choosing(self, **changes: Any) -> "ModelChoices":
        """With fields changed: its own, or those of its effects."""
        effects = _changed(changes.pop("effects", self.effects), changes)
        return replace(self, effects=effects, **changes)

    def forgetting(self, *names: str) -> "ModelChoices":
        """With these choices as they were before any was made."""
        return replace(self, **{name: getattr(ModelChoices, name) for name in names})

    @property
    def without_views(self) -> "ModelChoices":
        """Less the choices that move no forecast and no backtest."""
        return self.forgetting(
            "question", "test_trend", "test_lags", "lags", "decomposition", "pins"
        )

    @property
    def beyond_steps(self) -> dict[str, Any]:
        """The choices that move a forecast even where the SARIMA is not charted."""
        names = ("forecaster", "start", "end", "period", "effects", "own_calendar")
        return {name: getattr(self, name) for name in (*names, "rejected_shocks")}

    @property
    def holidays(self) -> PlaceChoice:
        """A place, False for no holidays, or None to find them from the series."""
        return self.effects.calendar.place or (False if self.own_calendar else None)

    @property
    def driver_lags(self) -> dict[str, int]:
        """The columns that are in use as drivers."""
        return {each.column: each.lag for each in self.effects.drivers}

    def with_driver(self, column: str, is_used: bool) -> "ModelChoices":
        others = tuple(each for each in self.effects.drivers if each.column != column)
        return self.choosing(drivers=(*others, Driver(column)) if is_used else others)

    def adopting(self, model: Model) -> "ModelChoices":
        return self.with_preprocessing(model.preprocessing).with_orders(model)

    def with_preprocessing(self, chosen: Preprocessing) -> "ModelChoices":
        return replace(
            self, transform=chosen.transform, d=chosen.d, D=chosen.D, transfers=chosen.transfers
        )

    def with_orders(self, model: Model) -> "ModelChoices":
        """A mean is implied and not stored, so that it cannot turn into a drift with d."""
        has_drift = model.orders.constant and len(model.preprocessing.constants) > 1
        return replace(self, orders=model.orders._replace(constant=has_drift), provisional=False)

    def with_transfer(self, transfer: Transfer) -> "ModelChoices":
        others = tuple(each for each in self.transfers if each.input != transfer.input)
        return replace(self, transfers=others if transfer.is_plain else (*others, transfer))

    def automatic(self) -> "ModelChoices":
        """Every step back on its suggestion, ending in the recommended forecast."""
        steps = ("transform", "d", "D", "ranges", "across_preprocessing", "orders", "provisional")
        return replace(self.forgetting(*steps), forecaster=RECOMMENDED)


@dataclass(frozen=True)
class Outlook:
    """What is forecast, for all the series alike."""

    horizon: int | None = None
    point: Point | None = None
    levels: tuple[float, ...] = LEVELS  # of the prediction intervals, in percent, narrowest first
    pretrained: str | None = None  # the name or folder of weights that join the ensemble
    totals: Totals | None = None
    borrow: bool = True  # whether the series of a table learn from each other

    def __post_init__(self) -> None:
        _require_whole("horizon", self.horizon, 1)
        check_point(self.point)
        given = self.levels if isinstance(self.levels, Iterable) else (self.levels,)
        object.__setattr__(self, "levels", tuple(given))
        is_valid = all(isinstance(x, int | float) and 10 <= x < 100 for x in self.levels)
        if not (is_valid and 0 < len(self.levels) <= MAX_LEVELS):
            raise SpecError(
                f"Give 1 to {MAX_LEVELS} intervals, each from 10 to 99.9 percent, such as 50, 80, "
                "97.5."
            )


@dataclass(frozen=True)
class Plan:
    """What the planner knows and the history does not."""

    overrides: tuple[Override, ...] = ()
    plans: tuple[DriverPlan, ...] = ()
    in_force: str = ""  # the name of one of them; otherwise the data file's own values hold
    products: tuple[NewProduct, ...] = ()
    stock: Stock | None = None
    order_policy: OrderPolicy = field(default_factory=OrderPolicy)
    thresholds: Thresholds = field(default_factory=Thresholds)
    cycle_name: str = ""  # under which the next update archives the forecast

    def __post_init__(self) -> None:
        if len(self.plans) > MAX_PLANS:
            raise SpecError(f"At most {MAX_PLANS} plans can be compared. Remove one first.")
        if len({each.name for each in self.plans}) < len(self.plans):
            raise SpecError("Two plans have the same name. Give each its own.")

    def named(self, name: str) -> DriverPlan | None:
        return next((each for each in self.plans if each.name == name), None)

    @property
    def drivers(self) -> DriverPlan | None:
        """The plan in force."""
        return self.named(self.in_force)

    @property
    def digest(self) -> str:
        """Of the plan in force."""
        return self.drivers.digest if self.drivers else ""

    def unused_name(self, wanted: str) -> str:
        names = (wanted, *(f"{wanted} ({number})" for number in range(2, MAX_PLANS + 2)))
        return next(name for name in names if not self.named(name))


@dataclass(frozen=True)
class Records:
    """They are no choices, and hold numbers, so that no release changes them."""

    archive: Archive = ()
    stored: StoredForecast | None = None


@dataclass(frozen=True)
class Analysis:
    data: Data
    usual: ModelChoices = field(default_factory=ModelChoices)  # of each series without its own
    own: tuple[tuple[Key, ModelChoices], ...] = ()
    opened: Key = ()  # the series of a table that the five steps show
    outlook: Outlook = field(default_factory=Outlook)
    plan: Plan = field(default_factory=Plan)
    name: str = ""  # otherwise that of the data file
    records: Records = field(default=Records(), compare=False, repr=False)

    @classmethod
    def of(cls, source: Source, reading: ReadChoices | None = None, **choices: Any) -> "Analysis":
        return cls(Data(source, reading or ReadChoices())).choosing(**choices)

    @property
    def title(self) -> str:
        return self.name or self.data.source.name.rpartition(".")[0] or self.data.source.name

    @property
    def model(self) -> ModelChoices:
        """Of the series that the five steps show."""
        return dict(self.own).get(self.opened, self.usual)

    @property
    def own_forecasts(self) -> dict[Key, ModelChoices]:
        """Of the series whose forecast is that of the five steps, and not the table's."""
        if not self.data.keys:
            return {(): self.usual}
        return {key: x for key, x in self.own if x.beyond_steps != self.usual.beyond_steps}

    @property
    def columns_in_use(self) -> list[str]:
        """The drivers of any series, and the column of stock-outs."""
        drivers = (name for _, each in self.own for name in each.driver_lags)
        return list(
            filter(None, dict.fromkeys([*drivers, *self.usual.driver_lags, self.data.available]))
        )

    def choosing(self, **changes: Any) -> "Analysis":
        """With fields of any of its parts changed. Those of a model are the opened series'."""
        parts = {
            name: _changed(changes.pop(name, getattr(self, name)), changes)
            for name in ("data", "model", "outlook", "plan", "records")
        }
        model = parts.pop("model")
        model = replace(model, effects=_changed(model.effects, changes))
        if unknown := changes.keys() - {"name", "opened"}:
            raise SpecError(
                f"An analysis has no choice called {min(unknown)}. Use one such as horizon, "
                "levels, point or forecaster."
            )
        changed = self.with_own({self.opened: model}) if self.opened else replace(self, usual=model)
        return replace(changed, **parts, **changes)

    def with_own(self, models: Mapping[Key, ModelChoices]) -> "Analysis":
        every = sorted((dict(self.own) | dict(models)).items())
        return replace(self, own=tuple(pair for pair in every if pair[1] != self.usual))

    def with_usual(self, **changes: Any) -> "Analysis":
        """The changes reach every series that has no forecast of its own."""
        usual = self.usual.choosing(**changes)
        apart = self.own_forecasts
        following = {
            key: replace(x, **usual.beyond_steps) for key, x in self.own if key not in apart
        }
        return replace(self, usual=usual).with_own(following)

    def with_plan(self, plan: DriverPlan) -> "Analysis":
        """In force, and in the place of any that has its name."""
        plans = {each.name: each for each in (*self.plan.plans, plan)}
        return self.choosing(plans=tuple(plans.values()), in_force=plan.name)

    def automatic(self) -> "Analysis":
        return self.choosing(model=self.model.automatic())

    def with_pretrained(self, weights: str | None) -> "Analysis":
        """Without weights, a series that charted them alone gets the recommended forecast."""

        def carried(model: ModelChoices) -> ModelChoices:
            is_lost = model.forecaster == Pretrained.name and not weights
            return replace(model, forecaster=RECOMMENDED) if is_lost else model

        changed = replace(self.choosing(pretrained=weights), usual=carried(self.usual))
        return changed.with_own({key: carried(each) for key, each in self.own})
