"""Step 4: the AICc of every searched model at a glance."""

import json

from lagwise.core.wording import counted
from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import BLUE, ORANGE, Chart
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.spec import Orders
from lagwise.workspace.steps.study import Study

CLOSE = 2  # a gap in AICc that means little
FAR = 12  # and one beyond which all look alike
MOST_LABELLED = 250  # cells

Place = tuple[tuple[int, ...], tuple[int, ...]]  # a row and a column


def aicc_grid(study: Study) -> Chart | None:
    """Of the adopted model's family. Each cell has its orders as JSON in `text`."""
    adopted = study.model.orders
    estimates = [x for x in study.job.search.found.get(study.model.preprocessing, ()) if x.usable]
    if len(estimates) < 2:
        return None
    is_seasonal = any(each.orders.P or each.orders.Q for each in estimates)

    def place(orders: Orders) -> Place:
        return (orders[2:4], orders[:2]) if is_seasonal else ((orders.p,), (orders.q,))

    cells: dict[Place, Estimate] = {}
    for each in sorted(estimates, key=lambda each: each.aicc):  # with or without drift
        cells.setdefault(place(each.orders), each)
    best = next(iter(cells.values()))
    rows, columns = (sorted(set(side)) for side in zip(*cells, strict=True))
    grid = [[cells.get((row, column)) for column in columns] for row in rows]
    heatmap = {
        "type": "heatmap",
        "x": _labels(columns),
        "y": _labels(rows),
        "z": [[x and x.aicc - best.aicc for x in line] for line in grid],
        "hovertext": [[x and f"{x.model.label}: AICc {x.aicc:.2f}" for x in line] for line in grid],
        "text": [[x and json.dumps(x.orders[:5]) for x in line] for line in grid],
        "hovertemplate": "%{hovertext}<extra></extra>",
        "hoverongaps": False,
        "texttemplate": "%{z:.1f}" if len(cells) <= MOST_LABELLED else "",
        "textfont": {"color": draw.INK},
        "colorscale": [[0, draw.faint(BLUE, 0.6)], [1, draw.faint(BLUE, 0.04)]],
        "zmin": 0,
        "zmax": FAR,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    shapes = []
    if not adopted.skipped and place(adopted) in cells:
        y = rows.index(place(adopted)[0])
        x = columns.index(place(adopted)[1])
        corners = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        shapes = [{"type": "rect", **corners, "line": {"color": ORANGE, "width": 2.5}}]
    across, down = ("p, q", "Seasonal P, Q") if is_seasonal else ("MA q", "AR p")
    look = {"type": "category", "showgrid": False, "fixedrange": True, "ticks": ""}
    axes = draw.axis(across, **look), draw.axis(down, dtick=1 + len(rows) // 12, **look)
    close = sum(each.aicc - best.aicc < CLOSE for each in cells.values()) - 1
    return Chart(
        "AICc over the grid",
        draw.figure([heatmap], 250, *axes, hovermode="closest", shapes=shapes),
        f"{best.model.label} has the lowest AICc, with {counted(close, 'other')} within {CLOSE}."
        + (" It is near a unit root, and so is ranked lower." if best.unit_root_factors else ""),
        "Each cell is a model, and shows how far its AICc lies above the lowest; darker is better. "
        "Where a drift is possible, the cell has the better of the two. The frame marks the "
        "adopted model, and a click adopts another.",
    )


def _labels(orders: list[tuple[int, ...]]) -> list[str]:
    return [",".join(map(str, each)) for each in orders]
