"""The columns of a driver or an event."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from lagwise.regressors.components import POSSIBLE
from lagwise.regressors.drivers.trust import is_flag, tempered
from lagwise.regressors.grid import Grid
from lagwise.stats.level_regression import Block

DRIVER = "driver: "
KNOTS = (0.1, 0.3, 0.5, 0.7, 0.9)  # the quantiles of a driver at which its effect may turn
SHAPED_ROWS = 10  # of an event, each of which may have an effect of its own
ROWS_BEFORE, ROWS_AFTER = (1, 2), (1, 2, 3)


class DriverPrior(NamedTuple):
    """What other series have shown of a driver's effect on the log, as means and deviations."""

    is_logged: bool
    centre: float
    unit: float
    seen: tuple[float, float]  # the range of the standardised values
    now: tuple[float, float]
    after: tuple[float, float]  # of `after_effect`'s column

    def standardised(self, values: np.ndarray) -> np.ndarray:
        values = np.log(np.maximum(values, 1e-300)) if self.is_logged else values
        return tempered((values - self.centre) / self.unit, np.array(self.seen))


def after_effect(standard: np.ndarray) -> np.ndarray:
    """How much higher the driver was a row earlier, as in the week after a promotion."""
    return np.maximum(_moved(standard, 1) - standard, 0)


def driver_blocks(
    name: str,
    values: np.ndarray,
    is_seen: np.ndarray,
    grid: Grid,
    nonlinear: bool,
    prior: DriverPrior | None = None,
) -> Iterator[Block]:
    """`is_seen` marks the past points at which the series has a value."""
    seen = values[: grid.past][is_seen]
    component = DRIVER + name
    near = tempered(values, seen)
    if is_flag(seen):
        flag = grid.gather((near - seen.min()) / (np.ptp(seen) or 1.0))
        straight, *others = _flag_blocks(component, np.nan_to_num(flag), grid)
    else:
        standard = (near - seen.mean()) / seen.std()
        straight, *others = _amount_blocks(component, standard, is_seen, grid, nonlinear)
    if prior:
        standard = prior.standardised(values)
        yield Block(component, standard[:, None], known=prior.now)
        yield Block(component, after_effect(standard)[:, None], known=prior.after)
    else:
        yield straight
    yield from others


def _flag_blocks(component: str, flag: np.ndarray, grid: Grid) -> Iterator[Block]:
    """An effect while it is on, a shape over each run, and a lead and an after-effect."""
    yield Block(component, flag[..., None], 1000.0)
    is_on = flag.max(axis=0) > 0.5
    rows = np.arange(flag.shape[1])
    age = rows - np.maximum.accumulate(np.where(is_on, -1, rows))
    if age[: grid.past_rows].max() > 1:
        is_last = is_on & ~_moved(is_on, -1)
        shape = [flag * each for each in (*(age == at + 1 for at in range(SHAPED_ROWS)), is_last)]
        yield Block(component, np.stack(shape, axis=-1), 10.0, sparse=True, log_odds=POSSIBLE)
    since = rows - np.maximum.accumulate(np.where(is_on, rows, -np.inf))
    until = np.minimum.accumulate(np.where(is_on, rows, np.inf)[::-1])[::-1] - rows
    beside = [*(since == at for at in ROWS_AFTER), *(until == at for at in ROWS_BEFORE)]
    if grid.is_daily:
        beside.append((since > 0) & (since <= 7))
    yield Block(component, np.column_stack(beside), 3.0, sparse=True, log_odds=POSSIBLE)


def _amount_blocks(
    component: str, standard: np.ndarray, is_seen: np.ndarray, grid: Grid, nonlinear: bool
) -> Iterator[Block]:
    """A straight effect, and one of the rows before and after. If `nonlinear`, a spline too."""
    straight = _by_slot(grid, [standard])
    yield Block(component, straight, 30.0)
    changes = [_moved(straight[..., 0], rows) - straight[..., 0] for rows in (1, -1)]
    yield Block(component, np.stack(changes, axis=-1), 0.3, sparse=True, log_odds=POSSIBLE)
    if not nonlinear:
        return
    forms = [standard]
    if grid.is_daily:  # buildings and habits take a day or two to follow the weather
        keep = 0.5 ** (1 / max(grid.past / grid.past_rows * 0.6, 1))
        forms.append(lfilter([1 - keep], [1, -keep], standard, zi=[keep * standard[0]])[0])
    past = np.flatnonzero(is_seen)
    for form in forms:
        hinges = np.abs(form - np.quantile(form[past], KNOTS)[:, None])
        # Less their own line, so that a straight effect needs no turns.
        line = np.c_[np.ones(len(form)), form]
        hinges -= (line @ np.linalg.lstsq(line[past], hinges[:, past].T)[0]).T
        yield Block(
            component, _by_slot(grid, [*hinges] if form is standard else [*hinges, form]), 0.3
        )


def _moved(table: np.ndarray, rows: int) -> np.ndarray:
    """What was that many rows earlier. Past either end, the end goes on."""
    return table.take(np.arange(table.shape[-1]) - rows, axis=-1, mode="clip")


def _by_slot(grid: Grid, columns: Sequence[np.ndarray]) -> np.ndarray:
    return np.nan_to_num(np.stack([grid.gather(column) for column in columns], axis=-1))
