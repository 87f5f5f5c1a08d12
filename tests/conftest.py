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


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = (
            "failed",
            f"Not allowed to skip: {report.longrepr[2]}",
        )
    return report
