import pytest

from tests.panel.tables import stores


@pytest.fixture(scope="package")
def table():
    return stores()
