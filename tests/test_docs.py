"""The manual's programs run as they are printed."""

import re
import shutil
from pathlib import Path

import pytest

import lagwise
from lagwise import effects, frequency
from tests.simulate import monthly, seasonal_sales

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
PROGRAMS = [
    pytest.param(code, id=f"{name}-{number}")
    for name, text in sorted(PAGES.items())
    if name not in ("files.md", "many-series.md")  # theirs read the user's own files
    for number, code in enumerate(re.findall(r"```python\n(from lagwise.*?)```", text, re.DOTALL))
]


@pytest.mark.parametrize("code", PROGRAMS)
def test_a_program_runs(code, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    sales = monthly(seasonal_sales().to_numpy(), "2015-01")
    sales.rename_axis("month").rename("sales").to_csv(tmp_path / "sales.csv")
    monkeypatch.chdir(tmp_path)
    names = {}

    exec(code, names)

    assert names.keys() - {"__builtins__"}


@pytest.mark.parametrize("module", [lagwise, effects, frequency], ids=lambda each: each.__name__)
def test_the_api_page_lists_every_public_name(module):
    assert [name for name in module.__all__ if not re.search(rf"\b{name}\b", PAGES["api.md"])] == []
