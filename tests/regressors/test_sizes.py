import numpy as np
import pandas as pd
import pytest

from lagwise import fit
from lagwise.box_jenkins.sentences import describe
from lagwise.core.frequency import FREQUENCIES
from lagwise.core.transform import Transform
from lagwise.effects import reference_estimate, remove_effects
from lagwise.regressors import Calendar, Driver, Effects, Season, Shock
from lagwise.regressors.columns import design
from lagwise.sarima.spec import Preprocessing
from tests.simulate import arma, monthly

MONTHLY = FREQUENCIES["monthly"]
STEPS = np.arange(240)
TINY_NOISE = 1e-4 * arma(0, 240)


def sentences(series, effects, columns=None, **model):
    table = design(effects, series, MONTHLY, columns, 0).fillna(0.0)
    sizes = describe(fit(series, constant=True, regressors=table, **model), effects, MONTHLY)
    return [size.sentence for size in sizes]


def test_seatbelts_in_percent(reference_table):
    # R gives law -0.2334 (se 0.0448) and petrol -2.879 (1.029); see reference-fits/fits.json.
    # 1 - exp(-0.2334 ± 1.96 · 0.0448) is 14% and 27%.
    table = reference_table("seatbelts")
    series, effects = table["value"].dropna(), Effects(drivers=(Driver("law"), Driver("petrol")))
    regressors = design(effects, series, MONTHLY, table, 0)
    fitted = fit(series, (1, 0, 1), (0, 1, 1), log=True, regressors=regressors)
    law, petrol = describe(fitted, effects, MONTHLY)
    assert law.sentence == "law lowered the level by 21% (14% to 27%)."
    assert petrol.sentence.startswith("A rise of 0.01 in petrol lowered the level by 2.8% (0.8")
    assert law.significant


def test_a_lagged_driver_per_round_step():
    spend = monthly(5000 + 2000 * arma(1, 240))
    sales = 10 + 0.003 * spend.shift(2) + TINY_NOISE
    assert sentences(sales, Effects((Driver("spend", 2),)), spend.to_frame("spend")) == [
        "A rise of 1,000 in spend raised the level 2 months later by 3 (3 to 3)."
    ]


def test_box_cox_is_stated_at_the_typical_level():
    # The square root rises from 10 to 12, so the value from 100 to 144.
    series = monthly((10 + 2 * (STEPS == 24) + TINY_NOISE) ** 2)
    effects = Effects(shocks=(Shock("one-off", "2002-01-01", label="Fair"),))
    assert sentences(series, effects, boxcox=0.5) == [
        "Fair (Jan 2002) raised the level by 44 (44 to 44) at the typical level of 100."
    ]


def test_a_season_is_one_sentence_with_its_swing():
    series = monthly(50 + 7 * np.sin(2 * np.pi * STEPS / 40) + TINY_NOISE)
    assert sentences(series, Effects(seasons=(Season(40, 3),))) == [
        "The season of 40 months swings from −7 to +7."
    ]


def test_unclear_and_absent_effects_say_so():
    series, effects = monthly(arma(2, 240)), Effects(calendar=Calendar(month_length=True))
    (unclear,) = sentences(series, effects)
    assert unclear.startswith("One more day in the month had no clear effect: ")
    (absent,) = describe(fit(series), Effects(shocks=(Shock("shift", "2050-01-01"),)), MONTHLY)
    assert absent.sentence.startswith("The shift from Jan 2050 is left out")
    assert not absent.significant


@pytest.mark.parametrize("n", [300, 4000])
def test_removing_effects_leaves_the_errors(n):
    errors, driver = 3 + 0.01 * np.cumsum(arma(3, n)), arma(4, n + 5)
    errors[[0, 50]] = np.nan
    series = pd.Series(np.exp(errors + 0.5 * driver[:n]))
    regressors = pd.DataFrame({"driver": driver, "never": 0.0})
    left = remove_effects(series, Preprocessing(Transform(0.0), d=1), regressors)
    np.testing.assert_allclose(left, errors, atol=0.01)


def test_without_regressors_only_the_transform_is_applied():
    left = remove_effects(pd.Series([1.0, np.e]), Preprocessing(Transform(0.0)), pd.DataFrame())
    assert left.tolist() == pytest.approx([0, 1])


@pytest.mark.parametrize("n", [600, 6000])
def test_the_reference_model_recovers_a_seasonal_process(n):
    series = pd.Series(arma(5, n, ar=[0.6], sar=[0.5]))
    residuals = reference_estimate(series, Preprocessing(period=12)).residuals()
    assert residuals.std() == pytest.approx(1, abs=0.07)
