"""The files in data/."""

import json
from pathlib import Path
from typing import Any

from lagwise.errors import ReadError
from lagwise.io import ReadChoices, Source

FOLDER = Path(__file__).resolve().parents[2] / "data"
FIRST = "AirPassengers.csv"


def samples() -> dict[str, dict[str, Any]]:
    """By file name, with what samples.json says of each."""
    described = json.loads((FOLDER / "samples.json").read_text("utf-8"))
    names = sorted(path.name for path in FOLDER.iterdir() if path.suffix.lower() == ".csv")
    return {name: described.get(name, {}) for name in names}


def sample(name: str) -> tuple[Source, ReadChoices]:
    if (found := samples().get(name)) is None:
        raise ReadError(f"There is no sample called {name}. Pick one from the list.")
    return Source.from_path(FOLDER / name), ReadChoices.from_json(
        {x: found.get(x) for x in ("value", "where")}
    )
