from pathlib import Path

import pytest

from lagwise import read_series

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The reference data, which belong to their publishers and live beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the reference data folder ../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def reference(shared):
    """Reads one of R's data sets by name."""

    def read(name, folder="reference-fits"):
        return read_series(shared / folder / f"{name}.csv", value="value").series

    return read
