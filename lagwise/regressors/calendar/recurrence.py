"""Sharp effects that come again: dates, weeks, paydays, and a place in the season that changed.

Hundreds of candidates are tried, so each has a spike-and-slab prior: almost surely it has no
effect, and otherwise one of any size. Any single sighting may be an outlier, so only sightings
that agree are evidence. The structural model then measures those that are left.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage, special

from lagwise.core.times import ONE_DAY
from lagwise.regressors.calendar import dates
from lagwise.regressors.components import CALENDAR, HOLIDAYS, YEAR_DAYS
from lagwise.regressors.grid import weekdays
from lagwise.stats.level_regression import Block
from lagwise.stats.probability import settled

CHANGED_SEASON = "Changed season"
FAMILY_ODDS = 0.05  # that a series has any effect of one family
STRAY = 0.03  # the least chance that a sighting is an outlier
VARIATION = 0.3  # of an effect's size from one sighting to the next
SIZES = np.outer([-1, 1], np.geomspace(1.5, 100, 9)).ravel()  # in deviations, equally likely
NEAR_WEEKS, WIDE_WEEKS = 3, 13  # around a day, whose median is the level there
MOST_SEASONS = 26  # since a change


class Sightings(NamedTuple):
    """Which rows belong to which candidate. Rows of one occasion are a single sighting."""

    rows: np.ndarray
    codes: np.ndarray
    occasions: np.ndarray


Family = Callable[[np.ndarray, np.busdaycalendar], Sightings]


def _by_name(name: Callable[[np.ndarray], np.ndarray]) -> Family:
    def sightings(days: np.ndarray, working: np.busdaycalendar) -> Sightings:
        rows = np.flatnonzero((codes := name(days)) >= 0)
        return Sightings(rows, codes[rows], rows)

    return sightings


def _moved(name: Callable[[np.ndarray], np.ndarray], roll: str) -> Family:
    """The same, but moved to a working day, as paydays are."""

    def sightings(days: np.ndarray, working: np.busdaycalendar) -> Sightings:
        due = np.arange(days[0] - 7 * ONE_DAY, days[-1] + 7 * ONE_DAY, ONE_DAY)
        paid = np.busday_offset(due, 0, roll, busdaycal=working)  # type: ignore[call-overload]
        rows = days.searchsorted(paid).clip(max=len(days) - 1)
        is_seen = (days[rows] == paid) & (name(due) >= 0)
        return Sightings(rows[is_seen], name(due)[is_seen], rows[is_seen])

    return sightings


def _weeks(are_worked: bool) -> Family:
    """The working days of each ISO week, or its other days."""

    def sightings(days: np.ndarray, working: np.busdaycalendar) -> Sightings:
        rows = np.flatnonzero(working.weekmask[weekdays(days)] == are_worked)
        years, weeks = dates.iso_year_and_week(days[rows])
        return Sightings(rows, weeks, years - years[:1])

    return sightings


def _month_end(days: np.ndarray) -> np.ndarray:
    left = dates.days_to_month_end(days)
    return np.where(left < 3, left, -1)


def _quarter_end(days: np.ndarray) -> np.ndarray:
    return np.where(dates.month_of(days) % 3 == 0, _month_end(days), -1)


# Families whose neighbours may form a stretch, such as a shutdown, with the widest step within one.
STRETCHES = {_by_name(dates.date_of_year): 3, _weeks(True): 1, _weeks(False): 1}
YEARLY: tuple[Family, ...] = (*STRETCHES, _by_name(dates.weekday_of_year))
MONTHLY: tuple[Family, ...] = (
    _by_name(dates.day_of_month),
    _by_name(_month_end),
    _by_name(dates.weekday_of_month),
    _by_name(dates.last_weekday_of_month),
    _by_name(dates.day_of_fortnight),
    _moved(dates.day_of_month, "backward"),
    _moved(dates.day_of_month, "forward"),
    _moved(_month_end, "backward"),
    _by_name(_quarter_end),
    _moved(_quarter_end, "backward"),
)
FAMILIES = (*YEARLY, *MONTHLY)


class Recurrence(NamedTuple):
    family: int  # in FAMILIES
    first: int  # code
    last: int
    chance: float


class SeasonChange(NamedTuple):
    position: int
    since: int  # the first row
    chance: float


def departures(values: np.ndarray, positions: np.ndarray, seasons: int = 1) -> np.ndarray:
    """How far each row lies from the level around it and from its place in the season."""
    seen = ~np.isnan(values)
    found = np.full(len(values), np.nan)
    width = min(seasons * len(np.unique(positions)), seen.sum()) | 1
    left = values[seen]
    groups = positions[seen]
    trend = np.arange(len(left)) * np.median(left[len(left) // 2 :] - left[: -(len(left) // 2)])
    left = left - trend / (len(left) // 2)
    for _ in range(2):
        left = left - pd.Series(left).groupby(groups).transform("median").to_numpy()
        left = left - ndimage.median_filter(left, width, mode="mirror")
    found[seen] = left
    return found


def recurrences(
    values: np.ndarray, is_known: np.ndarray, days: np.ndarray, working: np.busdaycalendar
) -> tuple[Recurrence, ...]:
    """`values` has one for each day. Days that are `is_known` have an effect of their own."""
    near, wide = (departures(values, weekdays(days), weeks) for weeks in (NEAR_WEEKS, WIDE_WEEKS))
    found: list[Recurrence] = []
    for number, family in enumerate(FAMILIES):
        sizes = np.where(is_known, np.nan, wide if family in STRETCHES else near)
        sightings = family(days, working)
        means, chances = _screened(sightings, sizes)
        own = [
            Recurrence(number, code, code, float(chances[code]))
            for code in chances.nonzero()[0].tolist()
        ]
        if family in STRETCHES and own:
            # One that is under way for only the second time has not been seen to end twice.
            is_second = days[-1] - days[0] < int(2 * YEAR_DAYS) * ONE_DAY
            own = _stretches(
                own, means, STRETCHES[family], sightings.codes[-1] if is_second else -1
            )
        found += own
    return tuple(found)


def _screened(every: Sightings, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each code, its mean departure (NaN if never seen) and the chance that it is an effect."""
    rows, codes, occasions = (each[~np.isnan(sizes[every.rows])] for each in every)
    if not len(rows):
        return np.zeros(0), np.zeros(0)
    sightings, group = np.unique(codes * len(sizes) + occasions, return_inverse=True)
    seen = np.bincount(group, sizes[rows]) / np.bincount(group)
    candidates, firsts, counts = np.unique(sightings // len(sizes), True, return_counts=True)
    # Most of a small family's sightings may be effects, so all the days bound the spread.
    days = sizes[~np.isnan(sizes)]
    spread = min(_spread(seen), _spread(days))
    ratios = np.add.reduceat(_log_ratios(seen / spread, _stray_rates(days / spread)), firsts)
    factors = special.logsumexp(ratios, axis=1) - np.log(len(SIZES))
    means = np.full(codes.max() + 1, np.nan)
    chances = np.zeros(codes.max() + 1)
    means[candidates] = np.add.reduceat(seen, firsts) / counts
    chances[candidates] = _chances(np.where(counts > 1, factors, -np.inf))
    return means, chances


def _stretches(
    found: list[Recurrence], means: np.ndarray, width: int, open_at: int
) -> list[Recurrence]:
    """Each with the stretch around it that departs half as far or more, as one further effect.

    One whose edges are not sharp, over `width` codes, is part of the yearly season, and so is
    one that holds the code `open_at`.
    """
    stretches: dict[tuple[int, int], list[Recurrence]] = {}
    for each in sorted(found, key=lambda each: -each.chance * abs(means[each.first])):
        ends = next((x for x in stretches if x[0] <= each.first <= x[1]), None)
        ends = ends or _reach(means / means[each.first], each.first, width)
        stretches.setdefault(ends, []).append(each)
    padded = np.pad(means, width, constant_values=np.nan)
    kept = []
    for (first, last), members in stretches.items():
        inside = padded[first + width : last + width + 1]
        outside = np.nan_to_num(padded)
        size = np.nanmean(inside)
        edges = (
            np.nanmean(inside[:width]) - outside[first : first + width].mean(),
            np.nanmean(inside[-width:]) - outside[last + width + 1 : last + 2 * width + 1].mean(),
        )
        sharpness = float(np.clip(4 * min(edges / size) - 2, 0, 1))  # none if half, whole from ¾
        if not sharpness or first <= open_at <= last + width:
            continue
        if last > first:
            chance = max(each.chance for each in members)
            members.append(Recurrence(members[0].family, first, last, chance))
        kept += [each._replace(chance=each.chance * sharpness) for each in members]
    return kept


def _reach(shares: np.ndarray, at: int, width: int) -> tuple[int, int]:
    """The ends of the run around `at` whose shares are over a half, but for slips under `width`."""
    high = np.flatnonzero(shares > 0.5)
    runs = np.split(high, np.flatnonzero(np.diff(high) > width) + 1)
    return next((int(run[0]), int(run[-1])) for run in runs if at in run)


def season_changes(values: np.ndarray, positions: np.ndarray) -> tuple[SeasonChange, ...]:
    """Places in the season whose latest departures agree, for two seasons or more.

    The time since a change is searched again for a later one (binary segmentation).
    """
    sizes = departures(values, positions)
    seen = np.flatnonzero(~np.isnan(sizes))
    sizes /= _spread(sizes[seen])
    places, strays = np.unique(positions), _stray_rates(sizes[seen])
    found = []
    for position in places.tolist():
        rows = seen[positions[seen] == position][::-1]
        while len(latest := rows[: min(MOST_SEASONS, len(rows) // 2)]) >= 2:
            ratios = _log_ratios(sizes[latest], strays)
            since = special.logsumexp(np.cumsum(ratios, axis=0)[1:], axis=1)
            odds = FAMILY_ODDS / len(places) / len(since) / len(SIZES)
            if not (chance := settled(special.expit(special.logsumexp(since) + np.log(odds)))):
                break
            rows = latest[: since.argmax() + 2]
            found.append(SeasonChange(position, int(rows[-1]), float(chance)))
            sizes[rows] -= np.median(sizes[rows])
    return tuple(found)


def recurrence_blocks(
    found: tuple[Recurrence, ...], days: np.ndarray, working: np.busdaycalendar
) -> list[Block]:
    blocks = []
    for number in dict.fromkeys(each.family for each in found):
        own = [x for x in found if x.family == number]
        sightings = FAMILIES[number](days, working)
        columns = np.zeros((len(days), len(own)))
        for column, each in zip(columns.T, own, strict=True):
            is_own = (sightings.codes >= each.first) & (sightings.codes <= each.last)
            column[sightings.rows[is_own]] = 1
        component = HOLIDAYS if FAMILIES[number] in YEARLY else CALENDAR
        chances = np.array([each.chance for each in own])
        blocks.append(Block(component, columns, 3.0, sparse=True, chances=chances))
    return blocks


def season_change_block(found: tuple[SeasonChange, ...], positions: np.ndarray) -> Block:
    rows = np.arange(len(positions))
    columns = np.column_stack([(positions == x.position) & (rows >= x.since) for x in found])
    return Block(CHANGED_SEASON, columns, 30.0, chances=np.array([x.chance for x in found]))


def _spread(sizes: np.ndarray) -> float:
    # A median leaves some departures at exactly zero, so the spread is taken further out.
    spread = np.quantile(np.abs(sizes), 0.75) / special.ndtri(0.875)
    return float(max(spread, 1e-3 * np.abs(sizes).max(), 1e-100))


def _stray_rates(sizes: np.ndarray) -> np.ndarray:
    """The chance of an outlier downwards and upwards, from the runs beyond three deviations."""
    is_far = np.array([sizes < -3, sizes > 3])
    runs = (is_far[:, 1:] > is_far[:, :-1]).sum(axis=1) / len(sizes)
    cauchy_tail = np.arctan(2 / 3) / np.pi
    return (runs / cauchy_tail).clip(STRAY, 1 - STRAY)


def _log_ratios(sizes: np.ndarray, strays: np.ndarray) -> np.ndarray:
    """log p(x | effect) / p(x | none), a column for each of SIZES.

    p(x | effect) = (1 − stray) · Normal(effect, 1 + (VARIATION · effect)²) + stray · Cauchy(0, 2)
    """
    effects = np.r_[0.0, SIZES]
    x = sizes[:, None]
    variances = 1 + (VARIATION * effects) ** 2
    normal = np.exp(-((x - effects) ** 2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
    stray = np.where(x < 0, *strays)
    logs = np.log((1 - stray) * normal + stray * 2 / (np.pi * (4 + x**2)))
    return logs[:, 1:] - logs[:, :1]


def _chances(log_factors: np.ndarray) -> np.ndarray:
    """Each candidate's prior rises with the number of others in its family that are real."""
    chances = np.zeros(len(log_factors))
    for _ in range(2):
        prior = (FAMILY_ODDS + chances.sum() - chances) / len(chances)
        chances = special.expit(log_factors + np.log(prior))
    return settled(chances)
