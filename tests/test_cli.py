import io
import json
import os
import re
import subprocess
import sys

import pandas as pd
import pytest

from lagwise import __version__, auto_forecast
from lagwise.cli import main
from lagwise.io import ReadChoices, Source
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.saving import to_json
from tests.browser.driver import ROOT
from tests.panel.tables import assert_adds_up, stores
from tests.simulate import arma, as_source, monthly, seasonal_sales, shop

SALES = seasonal_sales(n=60)


@pytest.fixture
def run(capsys):
    def command(*arguments):
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return status, pd.read_csv(io.StringIO(out)) if out else None, err

    return command


@pytest.fixture
def shops(tmp_path):
    parts = {"North": SALES, "South": SALES * 2, "New": SALES[-2:]}
    pd.concat(parts, names=["shop", "month"]).rename("sales").to_csv(tmp_path / "shops.csv")
    return tmp_path / "shops.csv"


def test_read_prints_clean_csv_and_notes_apart(run, tmp_path):
    SALES[::-1].to_csv(tmp_path / "sales.csv", sep=";", decimal=",", date_format="%d.%m.%Y")

    status, table, notes = run("read", tmp_path / "sales.csv")

    assert (status, table.columns.tolist(), table.time[1]) == (0, ["time", "value"], "2000-02-01")
    assert table.value.tolist() == SALES.tolist()
    assert "first" in notes


def test_a_users_error_is_one_line_and_status_2(run, shops):
    for arguments, words in [
        (["read", shops], "North"),
        (["forecast", "absent.csv"], "Check the path"),
    ]:
        status, table, message = run(*arguments)

        assert (status, table, message.count("\n")) == (2, None, 1)
        assert words in message


def test_forecast_of_a_data_file_is_the_recommended_one(run, shops, tmp_path):
    status, table, _ = run(
        "forecast", shops, "--where", "shop=North", "--horizon", 3, "--report", tmp_path / "r.html"
    )

    assert status == 0
    assert table.set_index("time").iloc[:, :5].to_numpy() == pytest.approx(
        auto_forecast(SALES, 3).to_numpy()
    )
    assert "Forecast of sales" in (tmp_path / "r.html").read_text("utf-8")


def test_a_report_never_replaces_a_data_file(run, shops):
    before = shops.read_bytes()

    status, _, message = run("forecast", shops, "--where", "shop=North", "--report", shops)

    assert (status, shops.read_bytes()) == (2, before)
    assert "is no report" in message


def test_forecast_of_a_saved_analysis_follows_its_choices(run, tmp_path):
    analysis = Analysis.of(as_source(SALES), d=2, horizon=4, textbook_bands=True)
    (tmp_path / "a.lagwise.json").write_bytes(to_json(analysis))

    _, table, _ = run("forecast", tmp_path / "a.lagwise.json")

    assert table.set_index("time").to_numpy() == pytest.approx(
        SeriesForecast(analysis).forecast().to_numpy()
    )


def test_one_failing_series_does_not_stop_the_rest(run, shops):
    status, table, messages = run("forecast", shops, "--by", "shop", "--horizon", 2, "--no-borrow")

    assert (status, table.shop.tolist()) == (1, ["North", "North", "South", "South"])
    assert table.forecast[2:].tolist() == pytest.approx((2 * table.forecast[:2]).tolist())
    assert "shop New failed" in messages


def test_all_45_stores_are_forecast(run, shared):
    path = shared / "real-files" / "walmart-stores.csv"

    status, table, _ = run(
        "forecast", path, "--value", "Weekly_Sales", "--by", "Store", "--horizon", 2
    )

    assert (status, table.Store.nunique(), len(table)) == (0, 45, 90)


def test_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])

    assert capsys.readouterr().out == f"lagwise {__version__}\n"


def test_the_service_layer_never_imports_dash():
    code = "import sys, lagwise.cli.forecasting; sys.exit('dash' in sys.modules)"

    assert subprocess.call([sys.executable, "-c", code], cwd=ROOT) == 0


def test_read_gives_every_real_file_its_published_total(run, shared):
    for expected in json.loads((shared / "real-files" / "expected.json").read_text("utf-8")):
        choices = dict(expected["choices"])
        flags = [f"--where={column}={text}" for column, text in choices.pop("where", {}).items()]
        flags += [f"--{name}={value}" for name, value in choices.items()]

        _, table, _ = run("read", shared / "real-files" / expected["file"], *flags)

        found = (table.value.count(), table.value.sum())
        assert found == pytest.approx((expected["n_observed"], expected["sum"])), expected["file"]


def lagwise(*arguments, **options):
    command = [sys.executable, "-m", "lagwise", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, stderr=subprocess.PIPE, **options)


def test_no_dates_takes_the_rows_in_file_order(run, tmp_path):
    SALES[::-1].to_csv(tmp_path / "sales.csv")

    assert run("read", tmp_path / "sales.csv", "--no-dates")[1].value[0] == SALES.iloc[-1]


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    parts = pd.concat({"Łódź": SALES, "Poznań": SALES}, names=["shop", "month"])
    parts.rename("sales").to_csv(tmp_path / "shops.csv")
    done = lagwise("read", tmp_path / "shops.csv", env=os.environ | {"PYTHONIOENCODING": "cp1252"})

    assert "Łódź" in done.stderr.decode()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_one_line_and_status_2():
    with open("/dev/full", "w") as full:
        done = lagwise("read", ROOT / "data" / "Nile.csv", stdout=full, text=True)

    assert done.returncode == 2
    assert done.stderr.endswith("No space left on device. Free some space.\n")


def test_future_driver_rows_are_used_or_named_as_unused(run, tmp_path):
    price = monthly([*(10 + arma(1, 60)), 12, 12, 12])
    table = pd.DataFrame({"sales": 500 - 20 * price[:60] + arma(2, 60), "price": price})
    (tmp_path / "a.csv").write_bytes(as_source(table).content)
    command = ["forecast", tmp_path / "a.csv", "--value", "sales"]

    _, _, messages = run(*command, "--horizon", 3)
    _, driven, silence = run(*command, "--driver", "price")

    assert "future values of price, which this forecast does not use" in messages
    assert "does not use" not in silence
    assert driven.forecast.tolist() == pytest.approx([500 - 20 * 12] * 3, abs=5)


def test_read_does_not_import_what_forecasts():
    code = (
        "import sys; from lagwise.cli import main; main(['read', 'data/Nile.csv']); "
        "sys.exit(bool({'numba', 'statsmodels', 'lagwise.forecasters'} & set(sys.modules)))"
    )

    assert subprocess.call([sys.executable, "-c", code], cwd=ROOT) == 0


def test_holidays_and_events_are_auto_forecasts_and_the_verdict_is_told(run, tmp_path):
    sales = shop(400)[0]
    sales[["2021-03-03", "2021-09-09"]] *= 2
    sales.to_csv(tmp_path / "a.csv")
    dates = ["2021-03-03", "2021-09-09", "2022-02-10"]
    flags = ["--country=DE", "--subdivision=BY", f"--event=Fair={','.join(dates)}", "--origins=3"]

    _, table, messages = run("forecast", tmp_path / "a.csv", "--horizon=5", *flags)

    expected = auto_forecast(sales, 5, country="DE", subdivision="BY", events={"Fair": dates})
    assert table.set_index("time").iloc[:, :5].to_numpy() == pytest.approx(expected.to_numpy())
    assert "Over 3 past forecasts" in messages


@pytest.mark.parametrize("reader", ["csv", "xlsx", "parquet"])
def test_output_is_written_in_the_format_of_its_name(run, shops, tmp_path, reader):
    path = tmp_path / "new" / f"out.{reader}"

    status, printed, _ = run(
        "forecast", shops, "--where=shop=North", "--horizon=2", "--output", path
    )

    table = (
        pd.read_excel(path, engine="openpyxl")
        if reader == "xlsx"
        else getattr(pd, f"read_{reader}")(path)
    )
    assert (status, printed) == (0, None)
    assert table.forecast.tolist() == pytest.approx(auto_forecast(SALES, 2).forecast.tolist())


def test_bad_flags_are_refused_before_any_work_and_the_input_stays(run, shops, tmp_path):
    before = shops.read_bytes()
    os.link(shops, tmp_path / "twin.csv")
    for flags, words in [
        (["--output", shops], "being read"),
        (["--output", tmp_path / "twin.csv"], "being read"),
        (["--output", tmp_path / "out.pdf"], ".parquet"),
        (["--output", shops / "out.csv"], "Cannot write"),
        (["--subdivision=BY"], "no country"),
        (["--event=Fair=soon"], "2020-03-15"),
        (["--driver=price"], "no driver called price"),
        (["--pretrained", tmp_path / "absent"], "pretrained|weights"),
    ]:
        status, _, message = run("forecast", shops, "--by=shop", *flags)

        assert (status, message.count("\n"), shops.read_bytes()) == (2, 1, before)
        assert re.search(words, message)


def test_totals_with_one_workbook_and_one_report(run, tmp_path):
    stores(Gone=SALES[:20]).to_csv(tmp_path / "a.csv", index=False)
    files = ["--output", tmp_path / "o.xlsx", "--report", tmp_path / "r.html"]

    status, _, messages = run(
        "forecast", tmp_path / "a.csv", "--by=region", "--by=store", "--totals", *files
    )

    assert status == 0
    assert_adds_up(pd.read_excel(tmp_path / "o.xlsx", engine="openpyxl"))
    assert "region South, store Gone needs a look: Its values stop at Aug 2001" in messages
    assert "Exceptions" in (tmp_path / "r.html").read_text("utf-8")


def test_statsforecasts_table_needs_no_flags_and_a_folder_gets_a_report_for_each(run, tmp_path):
    parts = pd.concat({"a": SALES, "b/c": SALES * 2}, names=["unique_id", "ds"])
    parts.rename("y").reset_index().to_parquet(tmp_path / "a.parquet")

    status, table, _ = run("forecast", tmp_path / "a.parquet", "--report", tmp_path / "reports")

    assert (status, table.unique_id.unique().tolist()) == (0, ["a", "b/c"])
    assert sorted(os.listdir(tmp_path / "reports")) == ["1-a.html", "2-b-c.html"]


def test_by_applies_a_saved_analysis_with_its_whole_file_to_each_series(run, shops, tmp_path):
    reading = ReadChoices(where={"shop": "North"})
    analysis = Analysis.of(Source.from_path(shops), reading, horizon=1, forecaster="Naive")
    (tmp_path / "a.lagwise.json").write_bytes(to_json(analysis))

    _, table, _ = run("forecast", tmp_path / "a.lagwise.json", "--by=shop")

    assert table.forecast.tolist() == pytest.approx([SALES.iloc[-1], 2 * SALES.iloc[-1]])


def test_a_question_names_the_flags_that_answer_it(run, tmp_path):
    path = tmp_path / "stores.csv"
    stores().eval("costs = sales / 3").to_csv(path, index=False)

    asked = run("forecast", path)[2]

    assert 'stacks 4 series, told apart by "region", "store"' in asked
    assert "--where region=North, --where region=South" in asked
    assert "add --by region --by store." in asked
    assert "--value sales, --value costs" in run("read", path, "--where=store=Ayr")[2]
    one = ("--where=store=Ayr", "--value=sales", "--driver=Cost")
    assert "no driver called Cost. Use costs." in run("forecast", path, *one)[2]
