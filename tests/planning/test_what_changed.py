"""Exceptions and the bridge. Expected figures are arithmetic on the inputs and the forecasts."""

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, open_planner
from lagwise.workspace.planner import Planner
from lagwise.workspace.table.bridge import CAUSES
from tests.panel.tables import KEYS, stores
from tests.planning.studies import sent

SALES = stores(52)
MONTHS = SALES.month.unique()


def month(at, table=SALES, **factors):
    rows = table[table.month == MONTHS[at]]
    return rows.assign(sales=rows.sales * rows.store.map(factors).fillna(1))


@pytest.fixture(scope="module")
def first():
    return open_planner(SALES[SALES.month < MONTHS[48]], 3, by=KEYS, totals=True)


def test_no_all_clear_is_given_for_what_was_not_checked(first):
    checked = " ".join(first.exceptions(year_on_year=None).attrs["checked"])
    assert "Outside the interval was not checked" in checked
    assert "Year on year is turned off" in checked


def test_an_unknown_threshold_is_named(first):
    with pytest.raises(LagwiseError, match="no setting called bais"):
        first.exceptions(bais=5)


def test_a_series_whose_dates_end_before_its_new_values_has_none_to_check():
    rows = SALES[SALES.store == "Ayr"][["month", "sales"]]
    cut = open_planner(rows[:48], 3).analysis.choosing(end="2003-12-01")

    checked = Planner(cut).update(rows[48:49]).exceptions().attrs["checked"]

    assert "Outside the interval was not checked" in " ".join(checked)


def test_a_store_far_up_on_last_year_is_the_one_exception(first):
    assert first.update(month(48)).exceptions().empty
    planner = first.update(month(48, Ayr=2.44))
    (found,) = planner.exceptions().itertuples()
    growth = 2.44 * SALES.sales[48] / SALES.sales[36] - 1
    assert found.store == "Ayr"
    assert found.exceptions.startswith("Outside the interval")
    why = planner.exceptions(interval=None, revision=None).why[0]
    assert why.startswith("Year on year")
    assert why.endswith(f"(+{growth:.0%}).")
    assert "Year on year" not in planner.exceptions(year_on_year=500).exceptions[0]


def test_the_most_at_stake_comes_first_and_thresholds_are_saved(first):
    planner = first.update(month(48, Ayr=3, Deal=2))
    assert planner.exceptions().store.tolist() == ["Deal", "Ayr"]
    thresholds = type(planner.analysis.plan.thresholds)(interval=None, bias=5)
    changed = Planner(planner.analysis.choosing(thresholds=thresholds))
    assert sent(changed.study).plan.thresholds == thresholds
    with pytest.raises(LagwiseError, match="percentage above 0"):
        planner.exceptions(bias=-5)


def test_overrides_that_run_high_cycle_after_cycle_are_a_lasting_bias(first):
    planner = first
    for at in (48, 49, 50):
        high = month(at).query("store == 'Bath'").eval("override = sales * 1.5")
        planner = planner.with_overrides(high.drop(columns="sales")).update(month(at))
    assert (
        "Its last 3 cycles ran 50% too high."
        in planner.exceptions(interval=None).set_index("store").why["Bath"]
    )


def shared_sums(planner, column="forecast"):
    made = planner.forecast()
    return made[made.time.isin(MONTHS[49:51])].groupby(KEYS)[column].sum()


def test_the_bridge_adds_up_from_one_printed_forecast_to_the_next(first):
    newer = pd.concat([month(48), month(48)[:1].assign(store="Wick")])
    override = pd.DataFrame({"store": ["Oban"], "month": [MONTHS[49]], "override": [500]})
    second = first.update(newer).with_overrides(override)

    found = second.bridge().set_index(KEYS)

    before = shared_sums(first).reindex(found.index, fill_value=0)
    assert found.before.tolist() == pytest.approx(before.tolist())
    assert found.now.tolist() == pytest.approx(shared_sums(second)[found.index].tolist())
    assert (found.before + found[list(CAUSES)].sum(axis=1)).tolist() == pytest.approx(
        found.now.tolist()
    )
    raised = (shared_sums(second) - shared_sums(second, "statistical"))["North", "Oban"]
    total = found.loc["(all)", "(all)"]
    assert (total.overrides, total.drivers, total.ended) == pytest.approx((raised, 0, 0))
    assert total.added == pytest.approx(found.now["North", "Wick"])


def test_a_new_promotion_moves_the_forecast_through_the_drivers():
    promo = np.random.default_rng(0).random(len(SALES)) < 0.2
    table = SALES.assign(promo=promo * (SALES.month < MONTHS[48]) * 1.0)
    table["sales"] *= 1 + 0.5 * table.promo
    known = table[table.month < MONTHS[51]].assign(
        sales=table.sales.where(table.month < MONTHS[48])
    )
    quiet = open_planner(known, 3, by=KEYS, value="sales", origins=0).update(month(48, table))
    plan = pd.DataFrame({"store": ["Ayr"], "month": [MONTHS[49]], "promo": [1]})
    pushed = quiet.with_plan(plan, "Push")

    found = Planner(sent(pushed.study)).bridge().set_index(KEYS)

    lift = shared_sums(pushed) - shared_sums(quiet)
    assert lift["North", "Ayr"] > 0.3 * month(49).sales.iloc[0]
    assert found.drivers.tolist() == pytest.approx(lift[found.index].tolist(), abs=0.5)
    assert quiet.bridge().drivers.tolist() == [0] * 4
