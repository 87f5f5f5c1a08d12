"""The optional parts, and how to install them.

The commands name the parts' own packages, as `lagwise` on PyPI is another project.
"""

import sys
from pathlib import Path

EXTRAS = {"dask": "dask[distributed]>=2025.1", "pretrained": "chronos-forecasting>=2"}


def install_command(extra: str) -> str:
    """What adds the extra to the environment that is running."""
    is_from_run_py = Path(sys.prefix).resolve() == Path(__file__).resolve().parents[1] / ".venv"
    return f"python run.py install {extra}" if is_from_run_py else f'pip install "{EXTRAS[extra]}"'
