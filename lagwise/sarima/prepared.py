"""A series made ready for one family of models: transformed, differenced and at unit scale."""

import copy
import math
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core import exog
from lagwise.core.limits import LONG, MOST_GAPPY_WORK
from lagwise.core.memo import remembered
from lagwise.core.series import difference, fill_gaps
from lagwise.errors import (
    DataError,
    FitError,
    RedundantRegressorError,
    RegressorError,
    TooShortError,
)
from lagwise.kernel.lanes import WIDTH
from lagwise.kernel.optimise import filter_columns
from lagwise.kernel.workspace import (
    Data,
    Shape,
    allocate,
    in_groups,
    last_covariance,
    reach_of,
)
from lagwise.sarima.gaps import gap_patterns
from lagwise.sarima.spec import Orders, Preprocessing
from lagwise.sarima.transfer import Transfer

GRID = 2.0**-30  # inputs are rounded to it, so that a change of units leaves them bit for bit


class Solution(NamedTuple):
    """The regression and innovations at given ARMA parameters, in transformed units."""

    beta: np.ndarray  # the constant first, if there is one
    beta_covariance: np.ndarray
    innovations: np.ndarray  # for each differenced step, with equal variance; NaN at gaps
    carried: np.ndarray  # what the past predicts of the next AR-filtered differences
    sigma2: float
    loglik: float
    factor: float  # on the innovations, so that their sum of squares gives the likelihood


class PreparedSeries:
    """The series must be on its calendar. Regressor rows past its end are future values."""

    def __init__(
        self, series: pd.Series, preprocessing: Preprocessing, regressors: Any = None
    ) -> None:
        preprocessing.transform.check(series)
        self.series = series
        self.preprocessing = preprocessing
        self.inputs = exog.line_up(regressors, series.index)
        known = {each.input: each for each in preprocessing.transfers}
        self.transfers = tuple(known[name] for name in self.inputs if name in known)
        self.deltas = (0.0,) * sum(each.r for each in self.transfers)
        self.n_regressors = self.inputs.shape[1] + sum(each.s for each in self.transfers)
        values = series.to_numpy(copy=True)
        values[: max((x.b for x in self.transfers), default=0)] = np.nan  # before any input acts
        seen = np.flatnonzero(~np.isnan(values))
        self.n_given = len(seen)
        self.n_observed = self.n_given - preprocessing.lost
        self.require_enough(Orders())
        self.span = slice(seen[0], seen[-1] + 1)  # from the first observation to the last
        self.missing = np.isnan(values[self.span])
        self.has_gaps = bool(self.missing.any())
        self.filled = fill_gaps(
            preprocessing.transform.apply(values[self.span]), preprocessing.period
        )
        self.differenced = self.difference(self.filled)
        self.gap_at, self.patterns = gap_patterns(self.missing, preprocessing)
        self.scale = float(self.differenced.std())
        self._require_variation(self.scale)
        self._past = exog.past_values(self.inputs, series)
        self._data: dict[bool, Data] = {}

    def transfer_of(self, name: str) -> Transfer:
        return next((each for each in self.transfers if each.input == name), Transfer(name))

    @property
    def denominators(self) -> dict[str, list[float]]:
        """The δ of each input that has a transfer function."""
        deltas = iter(self.deltas)
        return {each.input: list(islice(deltas, each.r)) for each in self.transfers}

    def at(self, deltas: Sequence[float]) -> "PreparedSeries":
        """With the inputs filtered by other δ."""
        if tuple(deltas) == self.deltas:
            return self
        other = copy.copy(self)
        other.deltas = tuple(deltas)
        other._data = {}
        return other

    def filtered_like(self, other: "PreparedSeries") -> "PreparedSeries":
        """At the δ that another stretch of the same inputs has."""
        known = other.denominators
        return self.at([x for name, own in self.denominators.items() for x in known.get(name, own)])

    def with_inputs(self, table: pd.DataFrame) -> "PreparedSeries":
        """The same problem, with other future rows."""
        return PreparedSeries(self.series, self.preprocessing, table).filtered_like(self)

    @remembered(exog.MAX_REGRESSORS)
    def input_values(self, name: str) -> np.ndarray:
        """For a filter, which runs on through the series' gaps, where an input may be blank."""
        column = self.inputs[name]
        n = len(self.series)
        return np.r_[column.iloc[:n].interpolate(limit_direction="both"), column.iloc[n:]]

    def _columns(self, plain: np.ndarray) -> np.ndarray:
        """The regression's columns, from rows of the inputs. A delay is known further ahead."""
        if not self.transfers:
            return plain
        blocks = list(plain.T[:, :, None])
        for transfer, deltas in zip(self.transfers, self.denominators.values(), strict=True):
            columns = transfer.columns(self.input_values(transfer.input), deltas)[: len(plain)]
            unknown = np.full((len(plain) - len(columns), transfer.s + 1), np.nan)
            blocks[self.inputs.columns.get_loc(transfer.input)] = np.vstack([columns, unknown])
        return np.hstack(blocks)

    @property
    def regressors(self) -> pd.DataFrame:
        """The inputs as the regression has them, with their future rows."""
        if not self.transfers:
            return self.inputs
        further = max(each.b for each in self.transfers)
        plain = np.pad(self.inputs.to_numpy(), ((0, further), (0, 0)), constant_values=np.nan)
        return pd.DataFrame(self._columns(plain), columns=self.names(False))

    @property
    def _levels(self) -> np.ndarray:
        return self._columns(self._past)[self.span]

    @property
    def is_expensive(self) -> bool:
        """Whether side fits should use a sample. With gaps, a step costs the season squared."""
        n = len(self.filled)
        return n > LONG or (self.has_gaps and n * self.preprocessing.period**2 > MOST_GAPPY_WORK)

    def difference(self, values: np.ndarray) -> np.ndarray:
        return difference(
            values, self.preprocessing.d, self.preprocessing.D, self.preprocessing.period
        )

    def n_parameters(self, orders: Orders) -> int:
        """The innovation variance counts as one."""
        return orders.size + orders.constant + self.n_regressors + len(self.deltas) + 1

    def has_enough(self, orders: Orders) -> bool:
        return self.n_observed >= self.n_parameters(orders) + 2  # AICc divides by n - k - 1

    def require_enough(self, orders: Orders) -> None:
        if not self.has_enough(orders):
            lost = self.preprocessing.lost
            needed = self.n_parameters(orders) + 2
            raise TooShortError(
                f"There are too few observations for this model: {self.n_given}"
                f"{f', of which differencing uses {lost}' if lost else ''}. It needs at least "
                f"{needed + lost}. Lower the orders or load a longer series."
            )

    def _require_variation(self, spread: float) -> None:
        """`spread` is that of what a model is left to explain."""
        if spread > 1e-13 * np.abs(self.filled).max() and spread > 1e-8 * self.scale:
            return
        if np.ptp(self.filled) == 0:
            raise DataError(
                "The series is constant, so there is nothing to model. "
                "Choose another column or date range."
            )
        raise DataError(
            "The series has no random variation: its trend, season or regressors explain it "
            "exactly. Extend the pattern by hand, or choose another column."
        )

    def names(self, constant: bool) -> list[str]:
        own = ["drift" if self.preprocessing.lost else "intercept"] if constant else []
        return own + [name for each in self.inputs for name in self.transfer_of(each).omegas]

    def levels(self, constant: bool, ahead: int = 0) -> np.ndarray:
        """The regression's columns from the first observation to `ahead` past the series' end."""
        index = self.series.index
        n = len(self.series)
        columns = np.zeros((n - self.span.start + ahead, 0))
        if self.n_regressors:
            # Rows between the last observation and the end of the series affect no forecast.
            unused = np.zeros((n - self.span.stop, self.n_regressors))
            future = exog.future_values(self.regressors, index, ahead) if ahead else unused[:0]
            columns = np.vstack([self._levels, unused, future])
        if not constant:
            return columns
        steps = np.arange(1.0, len(columns) + 1)
        return np.column_stack([steps if self.preprocessing.lost else np.ones_like(steps), columns])

    def design(self, constant: bool) -> np.ndarray:
        """The regression's columns, differenced like the series."""
        return self.difference(self.levels(constant)[: len(self.filled)])

    def fixed_level(self, constant: bool) -> float:
        """The mean of a model without one: zero on the textbook's Box-Cox scale."""
        return 0.0 if constant or self.preprocessing.lost else -self.preprocessing.transform.offset

    def kernel_data(self, constant: bool) -> Data:
        """With an orthonormal regression, whose least-squares fit is already taken out."""
        if constant not in self._data:
            values = self.differenced - self.fixed_level(constant)
            design = self.design(constant)
            if self.n_regressors:
                self._check_design(design, constant)
            if design.shape[1]:
                design = np.linalg.qr(design / np.linalg.norm(design, axis=0))[0]
                values = values - design @ (design.T @ values)
                self._require_variation(float(np.sqrt(np.mean(values**2))))
                design = _rounded(design * math.sqrt(len(values)))
            self._data[constant] = self._as_data(_rounded(values / self.scale), design)
        return self._data[constant]

    def _check_design(self, design: np.ndarray, constant: bool) -> None:
        names = self.names(constant)
        if constant and names[0] in names[1:]:
            raise RegressorError(f"A regressor is called {names[0]}, like the constant. Rename it.")
        seen = self.whiten(Orders(), np.zeros(0), design)[0] if self.has_gaps else design
        exog.require_independent(names, self._levels[~self.missing], seen, constant)

    def _as_data(self, values: np.ndarray, columns: np.ndarray) -> Data:
        return Data(
            values=np.array(values),  # A read-only array would have the kernel compiled again.
            regressors=in_groups(columns),
            n_regressors=columns.shape[1],
            gap_at=self.gap_at,
            patterns=self.patterns,
            n_observed=self.n_observed,
            tolerance=1e-4 if len(values) <= LONG else 5e-3,
        )

    def shape(self, orders: Orders) -> Shape:
        # A period that no term uses must not enter the kernel's strides.
        return Shape(*orders[:4], self.preprocessing.period if orders.P or orders.Q else 1)

    def loglik(self, sum_of_squares: float) -> float:
        """From the sum of squares in transformed units, with the variance concentrated out."""
        if sum_of_squares == 0:  # filled gaps can hide an exact fit from the earlier checks
            self._require_variation(0.0)
        n = self.n_observed
        return -n / 2 * (math.log(2 * math.pi * sum_of_squares / n) + 1)

    def whiten(
        self, orders: Orders, x: np.ndarray, columns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Differenced columns as innovations (0 at gaps), what they carry on, and a factor.

        The factor on the innovations makes the likelihood a function of their sum of squares.
        """
        n, k = columns.shape
        shape = self.shape(orders)
        data = self._as_data(self.differenced, columns)
        memory, offsets = allocate(shape, data._replace(regressors=data.regressors[:1]))
        out = np.empty((len(data.regressors), n + reach_of(offsets), WIDTH))
        factor = filter_columns(shape, data, memory, offsets, np.array(x), out)
        table = out.swapaxes(0, 1).reshape(out.shape[1], -1)[:, :k]
        return table[:n], -table[n:], factor

    def state_covariance(self, orders: Orders, x: np.ndarray) -> np.ndarray:
        """Of the filter's state after the last step, for innovations of unit variance."""
        shape = self.shape(orders)
        data = self._as_data(self.differenced, self.differenced[:, None])
        if not self.has_gaps:  # Only the filter for gaps works it out.
            data = data._replace(patterns=np.ones((1, 1)))
        memory, offsets = allocate(shape, data)
        out = np.empty((1, len(data.values) + reach_of(offsets), WIDTH))
        filter_columns(shape, data, memory, offsets, np.array(x), out)
        return last_covariance(memory, offsets)

    def solve(self, orders: Orders, x: np.ndarray) -> Solution:
        """Generalised least squares at the ARMA parameters x."""
        values = self.differenced - self.fixed_level(orders.constant)
        white, carried, factor = self.whiten(
            orders, x, np.column_stack([values, self.design(orders.constant)])
        )
        if not (np.isfinite(white).all() and math.isfinite(factor)):
            raise FitError("The likelihood cannot be computed at these values. Lower the orders.")
        sizes = np.linalg.norm(white[:, 1:], axis=0)
        inverse = np.linalg.pinv(white[:, 1:] / sizes) / sizes[:, None]
        beta = inverse @ white[:, 0]
        weights = np.r_[1.0, -beta]
        innovations = white @ weights
        sum_of_squares = float(innovations @ innovations)
        sigma2 = sum_of_squares / self.n_observed
        innovations[self.gap_at >= 0] = np.nan
        return Solution(
            beta=beta,
            beta_covariance=sigma2 * inverse @ inverse.T,
            innovations=innovations,
            carried=carried @ weights,
            sigma2=sigma2,
            loglik=self.loglik(sum_of_squares * factor**2),
            factor=factor,
        )


def lenient_problem(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any = None
) -> PreparedSeries:
    """Without the regressors that this stretch cannot estimate, such as a shock after its end."""
    table = exog.line_up(regressors, series.index)
    if table.shape[1]:
        seen = table.iloc[: len(series)][series.notna().to_numpy()]
        table = table.loc[:, (seen != seen.iloc[:1].to_numpy()).any()]
    while True:
        try:
            problem = PreparedSeries(series, preprocessing, table)
            if table.shape[1]:
                problem.kernel_data(max(preprocessing.constants))
            return problem
        except RedundantRegressorError as error:
            owners = {x: each.input for each in preprocessing.transfers for x in each.omegas}
            table = table.drop(columns=owners.get(error.column, error.column))


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.round(values / GRID) * GRID
