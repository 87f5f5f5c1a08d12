import warnings

import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def _no_numerical_warning_leaks():
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield


@pytest.fixture(scope="session")
def reference_table(shared):
    def load(name):
        table = pd.read_csv(
            shared / "reference-fits" / f"{name}.csv", index_col=0, parse_dates=True
        )
        return table.set_axis(pd.DatetimeIndex(table.index, freq="infer")).astype(float)

    return load
