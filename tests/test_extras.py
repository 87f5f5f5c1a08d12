import re
import subprocess
import sys
import tomllib

from lagwise.extras import EXTRAS, install_command
from tests.browser.driver import ROOT


def test_the_commands_install_what_the_extras_hold(monkeypatch):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    monkeypatch.setattr(sys, "prefix", "elsewhere")

    assert {name: [each] for name, each in EXTRAS.items()} == declared["optional-dependencies"]
    assert install_command("dask") == 'pip install "dask[distributed]>=2025.1"'


def test_the_environment_that_run_py_made_is_added_to_by_run_py(monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(ROOT / ".venv"))

    assert install_command("dask") == "python run.py install dask"


def test_nothing_tells_users_to_install_the_name_from_pypi():
    files = subprocess.check_output(["git", "ls-files", "*.py", "*.md"], cwd=ROOT, text=True)
    by_name = re.compile(r"""pip install ["']?lagwise(?!\S* @)""")

    assert [f for f in files.splitlines() if by_name.search((ROOT / f).read_text("utf-8"))] == []
