"""Step 2's unit-root tests in full."""

from typing import Any

from components.frame import controls
from components.frame.cards import div, fold, note, table
from components.modelling.choosing import choose, choose_number
from lagwise.errors import LagwiseError
from lagwise.sarima.tables import unit_root_rows
from lagwise.workspace.steps.study import Study

GUIDE = (
    "The tests ask opposite questions. ADF and Phillips-Perron reject a unit root where the "
    "statistic is below the critical value, which is evidence that the series is stationary. KPSS "
    "rejects stationarity where it is above."
)


def in_full(study: Study) -> Any:
    choices = study.choices
    terms = {False: "Constant", True: "Trend"}
    toolbar = div(
        "toolbar",
        controls.segmented("Terms", terms, choices.test_trend, choose, "test_trend"),
        controls.amount(
            "Lags", choices.test_lags, choose_number, "test_lags", css="inline", placeholder="auto"
        ),
    )
    try:
        results = table("Unit-root tests", unit_root_rows(study.unit_root_tests), "wrapping")
    except LagwiseError as error:
        results = note(str(error))
    return fold("The tests in full", toolbar, results, note(GUIDE), css="guide")
