"""From the forecasts of a batch's demand back to those of its series as they are sold."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy import special

from lagwise.core.distribution import Sampled
from lagwise.core.tabulated import PATHS, Tabulated
from lagwise.panel.batch import Batch
from lagwise.panel.hierarchy import Key
from lagwise.panel.task import LATE, NEW, SeriesResult

SIZE_ERROR = 0.4  # the standard error of a guess at a new product's size, as a share of it


def as_sold(batch: Batch, results: Mapping[Key, SeriesResult]) -> dict[Key, SeriesResult]:
    """Until its launch a product sells nothing, and those that it replaces share the demand."""
    found = dict(results)
    sales = batch.collection
    for key, span in sales.spans.items():
        if LATE in (concerns := found[key].concerns) and span.stop == len(sales.calendar):
            others = {x: why for x, why in concerns.items() if x != LATE}  # it is out of stock
            found[key] = replace(found[key], concerns=others)
    for product, models in sorted(
        batch.products.items(), key=lambda x: sales.spans[x[0].key].start
    ):
        if (new := results[product.key]).failure:
            continue
        made = new.distribution
        sentence = product.sentence(sales)
        is_on = product.is_launched(made.index)
        seen = np.sum(sales.values(product.key) > 0)
        for old in models if product.replaces else ():
            share = ~is_on / len(models) / (product.scale or 1)
            note = f"It is replaced by {sales.name(product.key)}."
            found[old] = SeriesResult({}, "Replaced", made.scaled(share), new.errors, notes=(note,))
        if not product.replaces:
            made = _of_doubtful_size(made, SIZE_ERROR / (1 + seen), batch.settings.levels)
        found[product.key] = replace(
            new,
            concerns={NEW: sentence} if seen < len(made.index) else new.concerns,
            distribution=made.scaled(is_on),
            notes=(sentence, *new.notes),
        )
    return found


def _of_doubtful_size(made: Tabulated, error: float, levels: tuple[float, ...]) -> Tabulated:
    """Each path times a factor from 0 to 2, whose mean and median are 1."""
    shape = (error**-2 - 1) / 2
    shares = (np.random.default_rng(0).permutation(PATHS) + 0.5) / PATHS
    factors = 2 * special.betaincinv(shape, shape, shares)
    paths = Sampled(made.index, made.paths(PATHS) * factors[:, None], floor=made.floor)
    return replace(Tabulated.of(paths, levels), means=made.means)
