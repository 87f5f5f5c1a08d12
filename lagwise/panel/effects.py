"""What drivers and holidays do to each series of a table, and to any group of them."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from lagwise.core.findings import Measure, effects_frame
from lagwise.panel.cells import keyed
from lagwise.panel.hierarchy import Key, crossed_totals
from lagwise.panel.result import StatisticalForecast


def effects_of(made: StatisticalForecast, key: Key) -> list[Measure]:
    """Of a series, or those that the series with most of a group's volume have."""
    rows = made.members.rows(key)
    alike = dict[Measure, list[tuple[Measure, float]]]()
    volumes = np.abs(made.means[rows]).sum(axis=1) + np.finfo(float).tiny
    for row, share in zip(rows, volumes / volumes.sum(), strict=True):
        for each in made.results[made.members.keys[row]].effects:
            alike.setdefault(each._replace(effect=0, error=0), []).append((each, share))
    groups = (zip(*pairs, strict=True) for pairs in alike.values())
    return [_together(measures, shares) for measures, shares in groups if sum(shares) > 1 / 2]


def _together(measures: Sequence[Measure], volumes: Sequence[float]) -> Measure:
    """Percentages are weighted by volume, and units add up.

    So do the errors, as series that learn from each other err together.
    """
    figures = np.array([(each.effect, each.error) for each in measures])
    first = measures[0]
    effect, error = np.average(figures, 0, volumes) if first.is_relative else figures.sum(axis=0)
    return first._replace(effect=float(effect), error=float(error))


def effects_table(made: StatisticalForecast, keys: Iterable[Key] | None = None) -> pd.DataFrame:
    """The keys and EFFECT_COLUMNS, by default for every group and then every series."""
    if keys is None:
        series = [key for key in made.members.keys if made.results[key].effects]
        keys = [*(crossed_totals(made.members.keys) if series else ()), *series]
    found = [(key, each) for key in keys for each in effects_of(made, key)]
    table = effects_frame(each for _, each in found)
    return keyed([key for key, _ in found], made.batch.collection.keys, table)
