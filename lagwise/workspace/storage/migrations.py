"""Saved analyses of earlier format versions, brought up to the current one, a version at a time."""

import base64
import json
from typing import Any

import numpy as np
import pandas as pd

from lagwise.io import Source
from lagwise.io.limits import MAX_CELLS
from lagwise.planning.matrix import Matrix
from lagwise.workspace.storage.snapshot import written_times

Json = dict[str, Any]
_RENAMED_IN_2 = {"family": "preprocessing", "across_families": "across_preprocessing"}


def migrated(file: Json) -> Json:
    """A file that is not as its version says raises ValueError, TypeError or LookupError."""
    for version, step in ((1, _to_2), (2, _to_3)):
        if file.get("version") == version:
            file = step(file) | {"version": version + 1}
    return file


def _renamed(value: Any) -> Any:
    if isinstance(value, dict):
        return {_RENAMED_IN_2.get(key, key): _renamed(item) for key, item in value.items()}
    return [_renamed(item) for item in value] if isinstance(value, list) else value


def _to_2(file: Json) -> Json:
    """The user's SARIMA keeps its terms and its data, and gains no term that is found."""
    file = _renamed(file)
    analysis = file["analysis"]
    is_recommended = analysis.pop("recommended", False)
    analysis["forecaster"] = "Recommended" if is_recommended else "Your model"
    analysis |= dict.fromkeys(("own_calendar", "own_shocks", "all_history"), not is_recommended)
    return file


def _to_3(file: Json) -> Json:
    """Data that are already read get one format, and the records of updates become an archive."""
    analysis, source = file["analysis"], file["analysis"]["source"]
    content = base64.urlsafe_b64decode(source["content"])
    is_intact = Source("", content).digest == file["data_sha256"]
    if is_intact and content.startswith((b'{"lagwise series":', b'{"lagwise table":')):
        content = json.dumps(_data(json.loads(content)), separators=(",", ":")).encode()
        source["content"], file["data_sha256"] = _encoded(content), Source("", content).digest
    reading = analysis.setdefault("reading", {})
    if reading.get("aggregate") != "sum":  # no other reading took a missing row for zero
        reading["absent"] = "gap"
    table, past = analysis.get("table") or {}, analysis.pop("past_overrides", [])
    for _, other in table.get("others", []):
        del other["update"], other["past_overrides"], other["own_seasons"]
    analysis.pop("own_seasons", None)
    analysis["archive"] = [_overridden_step(each) for each in past]
    if update := analysis.get("update"):
        update["file"] = source["name"]
        update["revisions"] = [x | {"series": table.get("focus", [])} for x in update["revisions"]]
        if steps := update.pop("forecast"):
            analysis["archive"].append(_last_forecast(steps, past, table.get("focus", [])))
    return file


def _data(fields: Json) -> Json:
    if "lagwise series" in fields:
        given = fields["columns"].items()
        columns = {f"{x} (driver)" if x in ("time", "value") else x: each for x, each in given}
        columns = {"value": fields["values"], **columns}
        length = max(map(len, columns.values()))
        columns = {name: each + [None] * (length - len(each)) for name, each in columns.items()}
        alone = {"keys": [], "is_ledger": False, "zone": None, "series": [[[], 0, length]]}
        fields |= alone | {"lagwise table": fields["lagwise series"], "columns": columns}
    first, step = fields["first"], fields["step"]
    length = min(max(start + rows for _, start, rows in fields["series"]), MAX_CELLS)
    if isinstance(first, str):
        first = pd.Timestamp(first).tz_convert(fields["zone"]) if fields["zone"] else first
        index = pd.date_range(first, periods=length, freq=step, unit="us")
    else:
        index = pd.RangeIndex(first, first + length * step, step)
    kept = {x: fields[x] for x in ("notes", "keys", "frequency", "is_ledger", "series", "columns")}
    head = {"lagwise data": fields["lagwise table"], "parts": fields.get("parts", 1)}
    return head | kept | written_times(index)


def _last_forecast(steps: list[Json], past: list[Json], series: list[str]) -> Json:
    def column(name: str) -> list[Any]:
        return [each[name] for each in steps]

    before: dict[str, Any] = {
        x["time"]: x["statistical"] for x in past if x["override"]["series"] == series
    }
    statistical = list(map(before.get, column("time"), column("forecast")))
    bands = [
        {"level": level} | {x: _row(column(f"{x}_{level}")) for x in ("lower", "upper")}
        for level in (80, 95)
    ]
    return _cycle(series, column("time"), column("forecast"), statistical) | {"bands": bands}


def _overridden_step(step: Json) -> Json:
    override = step["override"]
    cycle = _cycle(override["series"], [step["time"]], [step["overridden"]], [step["statistical"]])
    return cycle | {"overrides": [override], "has_lags": False}


def _cycle(series: list[str], times: list[str], final: list[float], before: list[Any]) -> Json:
    labels = {"name": "", "frozen_on": None, "series": [series], "times": times, "starts": [0]}
    naive = [np.nan] * len(times)  # it was not recorded
    return labels | {"final": _row(final), "statistical": _row(before), "naive": _row(naive)}


def _row(values: list[float]) -> Json:
    matrix = Matrix.of([[float(each) for each in values]])
    return {"shape": matrix.shape, "content": _encoded(matrix.content)}


def _encoded(content: bytes) -> str:
    return base64.urlsafe_b64encode(content).decode()
