"""Saved analyses of earlier format versions, brought up to the current one, a version at a time."""

import base64
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise.io import Source
from lagwise.io.limits import MAX_CELLS
from lagwise.panel.hierarchy import namesakes
from lagwise.planning.frozen_array import FrozenArray
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.snapshot import written_times
from lagwise.workspace.data.tables import collection_of

Json = dict[str, Any]
_RENAMED_IN_2 = {"family": "preprocessing", "across_families": "across_preprocessing"}
_MODEL_OF_3 = (
    *("start", "end", "holdout", "period", "all_history", "effects", "own_calendar", "own_shocks"),
    *("rejected_shocks", "decomposition", "transform", "d", "D", "lags", "ranges", "orders"),
    *("across_preprocessing", "provisional", "pins", "forecaster", "textbook_bands", "origins"),
    *("origin_span", "question"),
)


def migrated(file: Json) -> Json:
    """A file that is not as its version says raises ValueError, TypeError or LookupError."""
    for version, step in ((1, _to_2), (2, _to_3), (3, _to_4)):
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
    analysis = file["analysis"]
    source = file["analysis"]["source"]
    content = base64.urlsafe_b64decode(source["content"])
    is_intact = Source("", content).digest == file["data_sha256"]
    if is_intact and content.startswith((b'{"lagwise series":', b'{"lagwise table":')):
        content = json.dumps(_data(json.loads(content)), separators=(",", ":")).encode()
        source["content"] = _encoded(content)
        file["data_sha256"] = Source("", content).digest
    reading = analysis.setdefault("reading", {})
    if reading.get("aggregate") != "sum":  # no other reading took a missing row for zero
        reading["absent"] = "gap"
    table = analysis.get("table") or {}
    past = analysis.pop("past_overrides", [])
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


def _to_4(file: Json) -> Json:
    """One flat list of choices becomes parts. What is left over is refused as unknown."""
    flat = file["analysis"]
    table = flat.pop("table", None)
    data = _taken(flat, ("source", "reading", "roles", "update"))
    data["digests"] = (data.get("update") or {}).pop("digests", [])
    outlook = _taken(flat, ("horizon", "levels", "pretrained"))
    model = _taken(flat, _MODEL_OF_3)
    plan = _taken(flat, ("overrides", "plans", "stock", "order_policy", "cycle_name"))
    plan["in_force"] = flat.pop("plan", "")
    records = _taken(flat, ("archive", "stored"))
    for run in (records.get("stored") or {}).get("runs", []):
        run["series"] = [each | {"score": [*each["score"], "NaN"]} for each in run["series"]]
    flat |= {"data": data, "usual": model, "outlook": outlook, "plan": plan, "records": records}
    if not table:
        return file
    focus = table.get("focus", [])
    others = table.get("others", [])
    data |= _taken(table, ("keys", "is_wide", "split", "available"))
    data["reading"]["where"] = table.get("where", [])
    if data.get("is_wide"):
        data["reading"]["value"] = None
    # Each series had intervals of its own, and the table always the usual ones.
    levels = (x for each in (outlook, *(x for _, x in others)) for x in each.get("levels", []))
    outlook["levels"] = sorted(list(dict.fromkeys([80, 95, *levels]))[:5])
    outlook |= _taken(table, ("totals", "borrow"))
    plan |= _taken(table, ("products",))
    own = [*([key, _taken(each, _MODEL_OF_3)] for key, each in others), [focus, model]]
    usual = _taken(table, ("effects", "own_calendar")) | {"forecaster": "Recommended"}
    flat |= {"usual": usual, "own": [pair for pair in own if pair[0]], "opened": focus}
    return file


def with_moves_archived(analysis: Analysis) -> Analysis:
    """Up to version 3, a product that changed groups stayed under its old key in the archive."""
    if len(analysis.data.keys) < 2 or not analysis.records.archive:
        return analysis
    now = collection_of(analysis.data).spans
    cycles = (replace(x, series=tuple(namesakes(x.series, now))) for x in analysis.records.archive)
    return analysis.choosing(archive=tuple(cycles))


def _taken(fields: Json, names: Iterable[str]) -> Json:
    return {name: fields.pop(name) for name in names if name in fields}


def _data(fields: Json) -> Json:
    if "lagwise series" in fields:
        given = fields["columns"].items()
        columns = {f"{x} (driver)" if x in ("time", "value") else x: each for x, each in given}
        columns = {"value": fields["values"], **columns}
        length = max(map(len, columns.values()))
        columns = {name: each + [None] * (length - len(each)) for name, each in columns.items()}
        alone = {"keys": [], "is_ledger": False, "zone": None, "series": [[[], 0, length]]}
        fields |= alone | {"lagwise table": fields["lagwise series"], "columns": columns}
    first = fields["first"]
    step = fields["step"]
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
    matrix = FrozenArray.of([[float(each) for each in values]])
    return {"shape": matrix.shape, "content": _encoded(matrix.content)}


def _encoded(content: bytes) -> str:
    return base64.urlsafe_b64encode(content).decode()
