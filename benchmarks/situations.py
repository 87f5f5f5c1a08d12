"""`auto_forecast` on situations drawn at random, so that it is not fitted to known cases alone.

python -m benchmarks.situations [--count N] [--seed N] [--only KIND ...]

The error is a ratio to that of a forecast that knows the situation, so 1 is the best possible.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lagwise import auto_forecast

# Frequency: season, horizon, and the shortest and longest history.
CALENDARS = {"MS": (12, 12, 30, 120), "W-MON": (52, 13, 110, 260), "D": (7, 28, 120, 1500)}


@dataclass
class Situation:
    rng: np.random.Generator
    truth: pd.Series  # without noise, the steps ahead included
    past: int
    period: int
    noise: float  # on the log
    drivers: pd.DataFrame | None = None
    is_counted: bool = False

    @property
    def is_daily(self) -> bool:
        return self.period == 7

    def factor(self) -> float:
        """A rise or a fall that stands out from the noise."""
        size = self.rng.uniform(0.25, 1.0) + 2 * self.noise
        return float(np.exp(size * self.rng.choice([-1, 1])))

    def length(self) -> int:
        return int(self.rng.integers(2, 15 if self.is_daily else 5))

    def place(self) -> int:
        """Anywhere in the past, and more often near its end, where it matters more."""
        return self.past - int(np.exp(self.rng.uniform(0, np.log(self.past * 0.8))))

    def values(self) -> pd.Series:
        if self.is_counted:
            return pd.Series(self.rng.poisson(self.truth), self.truth.index, float)
        return self.truth * np.exp(self.noise * self.rng.standard_normal(len(self.truth)))


def plain(case: Situation) -> None:
    """Only a season, a mild trend and noise."""


def spikes(case: Situation) -> None:
    for _ in range(case.rng.integers(1, 4)):
        case.truth.iloc[case.place()] *= case.factor()


def promotions(case: Situation) -> None:
    factor, length = case.factor(), case.length()
    for start in {case.place() for _ in range(case.rng.integers(1, 4))}:
        case.truth.iloc[start : start + length] *= factor


def shift(case: Situation) -> None:
    case.truth.iloc[case.place() :] *= case.factor()


def collapse(case: Situation) -> None:
    start, length = case.place(), 4 * case.length()
    part = case.truth.iloc[start : start + length]
    part *= np.linspace(case.rng.uniform(0.1, 0.5), 1, length)[: len(part)]
    case.truth.iloc[start : start + length] = part


def closure(case: Situation) -> None:
    start = case.place()
    case.truth.iloc[start : start + case.length()] = 0


def launch(case: Situation) -> None:
    case.truth.iloc[: int(case.past * case.rng.uniform(0.1, 0.5))] = 0


def ending(case: Situation) -> None:
    case.truth.iloc[max(case.place(), case.past // 2) :] = 0


def timetable(case: Situation) -> None:
    case.truth.iloc[case.rng.integers(case.period) :: case.period] = 0


def pattern_change(case: Situation) -> None:
    seasons = case.rng.integers(3, 12) if case.is_daily else 2
    start = max(case.past - seasons * case.period + case.rng.integers(case.period), 0)
    case.truth.iloc[start :: case.period] *= case.factor()


def growth(case: Situation) -> None:
    doublings = case.rng.uniform(1, 4)
    case.truth *= 2 ** (doublings * np.arange(len(case.truth)) / case.past)


def yearly_rush(case: Situation) -> None:
    """Some weeks of each year, among them the coming ones."""
    days = case.truth.index
    first = days[case.past + case.rng.integers(8)].day_of_year
    case.truth[(days.day_of_year - first) % 365 < case.rng.integers(7, 32)] *= case.factor()


def flagged_promotions(case: Situation) -> None:
    is_on = pd.Series(case.rng.random(len(case.truth)) < 0.12, case.truth.index)
    is_after = is_on.shift(fill_value=False) & ~is_on
    case.truth *= case.rng.uniform(1.5, 3) ** is_on * case.rng.uniform(0.6, 1) ** is_after
    case.drivers = is_on.astype(float).to_frame("promotion")


def slow_sales(case: Situation) -> None:
    case.truth *= np.exp(case.rng.uniform(np.log(0.2), np.log(8))) / case.truth.mean()
    case.is_counted = True


KINDS: dict[str, Callable[[Situation], None]] = {
    each.__name__: each
    for each in (
        *(plain, spikes, promotions, shift, collapse, closure, launch, ending, timetable),
        *(pattern_change, growth, yearly_rush, flagged_promotions, slow_sales),
    )
}


def draw(kind: str, seed: int) -> Situation:
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    frequency = str(rng.choice(list(CALENDARS)))
    period, horizon, shortest, longest = CALENDARS[frequency]
    past = int(np.exp(rng.uniform(np.log(shortest), np.log(longest))))
    if kind == "yearly_rush" and frequency == "D":
        past += 730
    start = pd.Timestamp("2012-01-01") + pd.Timedelta(days=int(rng.integers(1000)))
    index = pd.date_range(start, periods=past + horizon, freq=frequency)
    steps = np.arange(len(index))
    season = np.sin(2 * np.pi * (steps / period + rng.random()))
    season += rng.normal(0, 0.5 * (period < 52), period)[steps % period]
    logs = rng.uniform(0, 0.25) * season + rng.normal(0, 0.15) * steps / past
    noise = float(np.exp(rng.uniform(np.log(0.02), np.log(0.3))))
    case = Situation(rng, pd.Series(1000 * np.exp(logs), index), past, period, noise)
    KINDS[kind](case)
    return case


def trial(kind: str, seed: int) -> dict[str, float]:
    case = draw(kind, seed)
    values = case.values()
    actual, truth = values.iloc[case.past :], case.truth.iloc[case.past :]
    made = auto_forecast(values.iloc[: case.past], len(actual), regressors=case.drivers)
    # A hundredth of the level keeps the ratio finite where the future is exactly zero.
    errors = [(actual - x).abs().mean() + values.mean() / 100 for x in (made["forecast"], truth)]
    held = {f"held {x}": actual.between(made[f"lower_{x}"], made[f"upper_{x}"]) for x in (80, 95)}
    return {"error": errors[0] / errors[1]} | {name: x.mean() for name, x in held.items()}


def summary(trials: pd.DataFrame) -> pd.Series:
    return pd.Series(
        {
            "error": np.exp(np.log(trials["error"]).mean()),
            "held 80": trials["held 80"].mean(),
            "held 95": trials["held 95"].mean(),
            "sure and wrong": (trials["held 95"] < 0.5).mean(),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="auto_forecast on random situations.")
    parser.add_argument("--count", type=int, default=50, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=KINDS, default=list(KINDS))
    given = parser.parse_args()
    seeds = range(given.seed * given.count, (given.seed + 1) * given.count)
    found = {kind: pd.DataFrame([trial(kind, seed) for seed in seeds]) for kind in given.only}
    found["all"] = pd.concat(found.values())
    print(pd.DataFrame({kind: summary(each) for kind, each in found.items()}).T.round(3))


if __name__ == "__main__":
    main()
