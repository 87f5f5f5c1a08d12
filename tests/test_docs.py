"""The manual's programs run as they are printed."""

import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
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


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="needs the sqlite3 command")
@pytest.mark.parametrize(("factor", "status", "rows"), [(1, 0, 12), (3, 3, 0)])
def test_the_schedule_writes_back_unless_a_value_is_unusual(factor, status, rows, tmp_path):
    (script,) = re.findall(r"```sh\n(.*?)```", PAGES["checking.md"], re.DOTALL)
    (columns,) = re.findall(r"columns `(time, .*)`", PAGES["checking.md"])
    sales = seasonal_sales().rename_axis("month").rename("units")
    sales.iloc[-1] *= factor
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        sales.to_sql("sales", shop)
        shop.execute(f"create table forecasts ({columns})")
        command = f'lagwise() {{ PYTHONPATH="{ROOT}" "{sys.executable}" -m lagwise "$@"; }}\n'

        done = subprocess.run(["sh", "-c", command + script], cwd=tmp_path, check=False)

        origins = [origin for (origin,) in shop.execute("select origin from forecasts")]
    assert (done.returncode, origins) == (status, [f"{sales.index[-1]:%Y-%m-%d}"] * rows)
