import json
from pathlib import Path

import pandas as pd
import pytest

from lagwise import open_analysis
from lagwise.core.transform import Transform
from lagwise.errors import SavedFileError
from lagwise.io import ReadChoices, Source
from lagwise.regressors import Calendar, Driver, Effects, FutureValue, Season, Shock
from lagwise.sarima.candidates import Ranges
from lagwise.sarima.spec import Model, Orders, Preprocessing
from lagwise.workspace.choices import Analysis, Question, Revision, Update
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.saving import from_json, to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.table import review
from lagwise.workspace.table.study import TableStudy
from tests.simulate import arma, as_source, seasonal_sales

VERSION_1 = Path(__file__).with_name("version-1.lagwise.json")
ROWS = [
    f"{2015 + i // 12}-{i % 12 + 1:02};Köln;{100 + i + i * 37 % 11},5;{i * 7 % 5}\r\n"
    for i in range(72)
]
EVERYTHING = Analysis.of(
    Source("Umsätze.csv", "".join(["Monat;Ort;Umsatz;Preis\r\n", *ROWS]).encode("cp1252")),
    ReadChoices(
        time=1,
        value="Umsatz",
        where=(("Ort", "Köln"),),
        decimal=",",
        encoding="cp1252",
        absent="gap",
    ),
    start="2015-03-01",
    end="2020-12-01",
    holdout=6,
    period=12,
    effects=Effects(
        (Driver("Preis", 1),),
        Calendar("DE", easter=True),
        (Shock("ignore", "2017-03-01", "2017-04-01", "Umbau"), Shock("shift", "2018-06-01")),
        (Season(30.5, 1),),
        (FutureValue(0, "Preis", "2021-01-01", 2.0), FutureValue(1, "Preis", "2021-01-01", 4.5)),
    ),
    rejected_shocks=("2016-02-01",),
    decomposition="additive",
    transform=Transform(0.5, 1.0),
    d=1,
    D=0,
    lags=18,
    ranges=Ranges((0, 1), (1, 2), (0, 1), (0, 0), stepwise=True),
    across_preprocessing=True,
    orders=Orders(1, 1, 1, 0, True),
    pins=(Model(Preprocessing(Transform(0.0), 1, 1, 12), Orders(0, 1, 0, 1)),),
    horizon=2,
    forecaster="Recommended",
    textbook_bands=True,
    question=Question("quarter", True, "2021-01-01", "2021-02-01", 180.0),
    update=Update("Umsätze.csv", revisions=(Revision("2019-01-01", 150.5, None),)),
)


def test_a_version_1_file_opens_whole():
    analysis = from_json(VERSION_1.read_bytes())

    assert analysis == EVERYTHING
    assert SeriesForecast(analysis).forecast().shape == (2, 14)
    (cycle,) = analysis.records.archive
    assert (cycle.times, cycle.final.values.item()) == (("2020-12-01",), 175.0)
    assert [band.upper.values.item() for band in cycle.bands] == [180.0, float("inf")]


def test_every_choice_survives_saving():
    assert from_json(to_json(EVERYTHING)) == EVERYTHING


def edited(change):
    file = json.loads(VERSION_1.read_bytes())
    change(file)
    return json.dumps(file).encode()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: VERSION_1.read_bytes()[:900], "not complete JSON"),
        (lambda: b"[" * 100_000, "not complete JSON"),
        (lambda: b'{"a": 1}', "not a saved analysis"),
        (lambda: edited(lambda file: file.update(version=99)), "newer lagwise"),
        (lambda: edited(lambda file: file["analysis"].update(d="x")), "analysis.usual.d"),
        (lambda: edited(lambda file: file["analysis"].update(horizon=-1)), "horizon is -1"),
        (lambda: edited(lambda file: file["analysis"].update(horzion=3)), "horzion"),
        (
            lambda: edited(lambda file: file["analysis"]["source"].update(content="AAAA")),
            "checksum",
        ),
    ],
)
def test_a_damaged_or_newer_file_is_explained(content, words):
    with pytest.raises(SavedFileError, match=words):
        from_json(content())


def sent(study):
    return SeriesForecast(from_json(to_json(minimised(TableStudy(study.analysis)))))


def test_the_file_to_send_holds_only_what_the_analysis_uses():
    sales = seasonal_sales()
    table = pd.concat(
        pd.DataFrame({"shop": shop, "sales": sales * k, "price": arma(k, 120), "salary": 987654})
        for k, shop in ((1, "North"), (3, "Secret"))
    )
    reading = ReadChoices(value="sales", where=(("shop", "North"),))
    typed = (FutureValue(0, "salary", "2010-01-01", 987654.0),)
    effects = Effects((Driver("price", 2),), future=typed)
    chosen = {"start": "2001", "end": "2008", "horizon": 5, "orders": Orders(1, 0)}
    study = SeriesForecast(Analysis.of(as_source(table), reading, effects=effects, **chosen))

    received = sent(study)

    text = f"{received.analysis}{received.analysis.data.source.content}"
    assert not any(word in text for word in ("Secret", "salary", "987654"))
    held = received.data.reading
    assert held.series.equals(sales)
    assert held.columns.price.tolist() == pytest.approx(arma(1, 120))
    assert received.data.named(received.analysis.title) == "sales, North"
    pd.testing.assert_frame_equal(received.forecast(), study.forecast())


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-03-29", periods=90, freq="h", tz="Europe/Berlin"),
        *(pd.date_range("1990", periods=90, freq=f) for f in ("15min", "B", "W", "2W", "QS", "YS")),
        pd.RangeIndex(90),
    ],
    ids=lambda index: getattr(index, "freqstr", "undated"),
)
def test_a_sent_series_comes_back_the_same_on_any_calendar(index):
    values = pd.Series(arma(0, 90), index)
    values.iloc[[7, 20]] = float("nan"), -999
    choices = ReadChoices(
        value="sales", keep_sentinels=True, no_dates=index.dtype.kind == "i" or None
    )
    study = SeriesForecast(Analysis.of(as_source(values), choices))

    received = sent(study)

    pd.testing.assert_series_equal(received.data.series, study.data.series)
    assert received.frequency == study.frequency


# The files in version-2 were written by release 2.0.0, and the figures below are read from them.
VERSION_2 = Path(__file__).with_name("version-2")


def test_a_version_2_series_opens_with_its_last_forecast_and_its_overrides_score():
    analysis = from_json((VERSION_2 / "series.lagwise.json").read_bytes())

    study, (score,) = SeriesForecast(analysis), review.value_added(TableStudy(analysis))
    assert study.data.series["2022-06":].tolist() == [160, 130, 151]
    assert (analysis.model.effects.drivers, analysis.model.orders) == (
        (Driver("price", 1),),
        Orders(1, 0),
    )
    assert analysis.data.update.revisions == (Revision("2022-06-01", 159, 160),)
    assert review.scorecard(study.analysis).forecast.tolist() == pytest.approx(
        [133.07968, 204.99447]
    )
    assert (score.overridden, score.statistical) == pytest.approx(
        (204.99447 - 151, 151 - 136.66298)
    )
    assert study.forecast().forecast.iloc[0] == pytest.approx(1.5 * study.statistical.median[0])


def test_a_version_2_table_opens_with_each_series_choices_and_scores():
    study = TableStudy(from_json((VERSION_2 / "table.lagwise.json").read_bytes()))

    (score,) = review.value_added(study)
    assert study.collection.series(("South", "Bath"))["2022-07":].tolist() == [330, 351]
    assert {key: each.forecaster for key, each in study.analysis.own_forecasts.items()} == {
        ("North", "Ayr"): "Naive"
    }
    assert score.overridden == pytest.approx((805.27428 + 815.91985 - 360 - 402) / 2)
    assert study.result.of(("North", "Ayr")).forecast.iloc[0] == pytest.approx(2 * 151)
    assert from_json(to_json(study.analysis)).records.archive == study.analysis.records.archive


# The files in version-3 were written by release 3.0.0, and the figures below are as it gave them.
VERSION_3 = Path(__file__).with_name("version-3")


def test_a_version_3_series_opens_with_its_forecast_scenarios_and_archive():
    forecast = open_analysis(VERSION_3 / "series.lagwise.json")

    first = forecast.forecast().iloc[0]
    assert first[["forecast", "lower_50", "upper_90", "scenario_b_forecast"]].tolist() == (
        pytest.approx([88.909471, 86.527878, 95.309026, 76.542898])
    )
    (cycle,) = forecast.analysis.records.archive
    assert cycle.final.values.tolist() == [pytest.approx([83.11305023, 89.43175926])]


def test_a_version_3_table_opens_with_its_forecast_plans_choices_and_archive():
    planner = open_analysis(VERSION_3 / "table.lagwise.json")

    analysis, total = planner.analysis, planner.forecast().iloc[0]
    assert total[["forecast", "lower_80", "statistical"]].tolist() == pytest.approx(
        [864.384510, 767.266715, 611.872578]
    )
    assert planner.orders().order.tolist() == [307]
    assert planner.accuracy().wape[:2].tolist() == pytest.approx([0.535641, 0.028088], abs=1e-6)
    ayr, bath = (model for _, model in analysis.own)
    assert (ayr.forecaster, ayr.question.target, bath.lags) == ("Naive", 150, 9)
    assert (analysis.opened, analysis.outlook.levels) == (("South", "Bath"), (50, 80, 95))
    assert (analysis.plan.in_force, len(analysis.plan.products)) == ("Cheap", 1)
    assert analysis.records.archive[0].name == "July"
    assert from_json(to_json(analysis)) == analysis
