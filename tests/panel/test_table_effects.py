"""A table's effects, against the elasticities and uplifts from which it is simulated."""

import io

import numpy as np
import pandas as pd
import pytest

from lagwise import forecast_many, open_planner
from lagwise.regressors.measures import ONE_PERCENT
from lagwise.reporting.report import report
from lagwise.reporting.workbook import workbook

TRUTH = {"Cola": (-2.0, 0.5), "Milk": (-0.5, 0.2)}  # the elasticity, and the uplift
WEEKS = pd.date_range("2022-01-03", periods=104, freq="W-MON")


@pytest.fixture(scope="module")
def table():
    random, rows = np.random.default_rng(0), []
    for store, size in (("Ayr", 100), ("Bath", 300)):
        for brand, (elasticity, uplift) in TRUTH.items():
            price, promo = random.uniform(0.8, 1.2, 104), random.random(104) < 0.2
            units = size * price**elasticity * (1 + uplift * promo) * random.lognormal(0, 0.05, 104)
            columns = {"week": WEEKS, "units": units, "price": price, "promo": promo * 1}
            rows.append(pd.DataFrame(columns).assign(store=store, brand=brand))
    return pd.concat(rows, ignore_index=True)


def test_each_brand_gets_its_elasticity_and_uplift(table):
    made = forecast_many(
        table, 2, by=["store", "brand"], value="units", regressors=["price", "promo"]
    )

    effects = pd.DataFrame(made.attrs["effects"]).query("per != 'in the step after'")
    effects = effects.set_index(["store", "brand", "name"]).effect.sort_index()
    for store in ("Ayr", "Bath", "(all)"):
        for brand, (elasticity, uplift) in TRUTH.items():
            assert effects[store, brand, "price"] == pytest.approx(elasticity, abs=0.2)
            assert effects[store, brand, "promo"] == pytest.approx(100 * uplift, abs=6)
    assert len(pd.read_parquet(io.BytesIO(pd.concat([made, made]).to_parquet()))) == 16


def test_the_saved_file_workbook_and_report_state_the_same_effects(table, tmp_path):
    table.to_csv(tmp_path / "sales.csv", index=False)
    (tmp_path / "plan.csv").write_text("week,price,promo\n2024-01-01,1,0\n")
    planner = open_planner(tmp_path / "sales.csv", by=["store", "brand"], value="units")
    planner = planner.with_plan(tmp_path / "plan.csv")
    planner.save(tmp_path / "saved.json")

    saved, effects = open_planner(tmp_path / "saved.json"), planner.effects()

    pd.testing.assert_frame_equal(saved.effects(), effects)
    sheet = pd.read_excel(io.BytesIO(workbook(saved.study.analysis)), "Effects", engine="openpyxl")
    assert sheet.effect.tolist() == pytest.approx(effects.effect.tolist())
    said = effects.query("store == 'Ayr' and name == 'promo'").sentence.iloc[0]
    assert said.removeprefix("promo: ").removesuffix(".") in report(saved.study.analysis)


def test_a_price_that_changed_once_has_an_elasticity_and_is_no_flag(table):
    price = np.where(table.week < WEEKS[60], 1.0, 1.2)
    once = table.assign(units=table.units * (price / table.price) ** -2.0, price=price)

    made = forecast_many(
        once[once.brand == "Cola"], 2, by="store", value="units", regressors=["price", "promo"]
    )

    effects = pd.DataFrame(made.attrs["effects"]).query("name == 'price'")
    assert set(effects.per) == {ONE_PERCENT}
    assert effects.effect.tolist() == pytest.approx([-2] * len(effects), abs=0.5)
