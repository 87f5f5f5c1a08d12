"""The report: one list of sections, behind the page, the HTML file and the workbook."""

from lagwise.reporting import settings, tables
from lagwise.reporting.blocks import Section
from lagwise.reporting.sections import cycle, series, steps, table
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.study import Study
from lagwise.workspace.table.study import TableStudy


def one_series(analysis: Analysis) -> SeriesForecast | None:
    return None if analysis.data.keys else SeriesForecast(analysis)


def with_sarima(analysis: Analysis) -> Study | None:
    forecast = one_series(analysis)
    return forecast.study if forecast and forecast.has_model else None


def many_series(analysis: Analysis) -> TableStudy | None:
    return TableStudy(analysis) if analysis.data.keys else None


def title_of(analysis: Analysis) -> str:
    """Such as "Forecast of Sales, Store 12". It raises what keeps that from being made."""
    if forecast := one_series(analysis):
        forecast.forecast()
        return f"Forecast of {forecast.data.named(forecast.data.name)}"
    _ = TableStudy(analysis).result
    return f"Forecast of {analysis.title}"


FRONT = (
    Section("", one_series, [series.outlook], {"Forecast": series.forecast_sheet}),
    Section(
        "", many_series, [table.outlook], {"Forecast": table.forecast_sheet, "Wide": table.wide}
    ),
    Section("What drives it", one_series, [series.drivers]),
    Section("How far to trust it", one_series, [series.trust]),
    Section("What moved, and why", TableStudy, [cycle.what_moved], {"Bridge": cycle.bridge}),
    Section("Exceptions", many_series, [table.standing_out], {"Exceptions": table.exception_list}),
    Section("The latest values", one_series, [series.latest]),
    Section("Accuracy by lag", TableStudy, [cycle.past_accuracy], {"Past cycles": cycle.accuracy}),
    Section("Overrides", TableStudy, [cycle.overrides], {"Overrides": cycle.overrides}),
)
APPENDIX = (
    Section("Step 1. The data", one_series, [steps.data]),
    Section("Step 2. Stationarity", with_sarima, [steps.seasons, steps.transform]),
    Section("Step 3. Identification", with_sarima, [steps.correlations, steps.cross_correlations]),
    Section("Step 4. Model selection", with_sarima, [steps.search, steps.compared, steps.holdout]),
    Section(
        "Step 5. Estimates and diagnostics",
        with_sarima,
        [steps.model, steps.residuals, steps.terms],
    ),
    Section(
        "The forecast in numbers",
        one_series,
        [series.numbers, tables.future_values, series.totals, tables.daily_peaks],
        {
            "Totals": tables.totals,
            "Peaks": tables.daily_peaks,
            "Future values": tables.future_values,
        },
    ),
    Section(
        "What it is made of",
        one_series,
        [series.components, series.method],
        {"Components": tables.components, "Effects": tables.effects},
    ),
    Section("How good it is", one_series, [series.backtest], {"Backtest": tables.backtest}),
    Section("", one_series, sheets={"Settings": settings.settings}),
    Section(
        "",
        with_sarima,
        sheets={"Fitted": tables.fitted, "Leaderboard": steps.leaderboard_if_searched},
    ),
    Section(
        "The series",
        many_series,
        [table.largest_first, table.closer_look],
        {"Accuracy": table.series},
    ),
    Section("Plans", TableStudy, [table.plans], {"Plans": table.plans_sheet}),
    Section(
        "What the drivers do", many_series, [table.driver_effects], {"Effects": table.effects_sheet}
    ),
    Section("Orders", TableStudy, [table.orders], {"Orders": table.orders}),
    Section("How it was made", many_series, [table.method], {"Notes": table.notes}),
)
SECTIONS = (*FRONT, *APPENDIX)
