"""The likely breaks as stretches of points, to be shown. The forecast uses every probability."""

from typing import Literal, NamedTuple

import numpy as np
from scipy import ndimage

from lagwise.core.findings import LASTING
from lagwise.kernel import breaks as kernel
from lagwise.kernel.breaks import SHIFT, SPIKE
from lagwise.regressors.breaks.posterior import TEMPORARY, Breaks
from lagwise.stats.probability import NEGLIGIBLE

LIKELY = 0.95  # the probability from which a break is shown
SLACK = 2  # points on either side, over which the start of a shift may be in doubt


class Span(NamedTuple):
    """A shift's is its first point. An "unsettled" one runs to the end of the series."""

    kind: Literal["spike", "temporary change", "shift", "unsettled"]
    start: int
    stop: int
    size: float
    odds: dict[str, float]


def spans_of(breaks: Breaks, likely: float = LIKELY) -> list[Span]:
    """In order of time."""
    seen = np.flatnonzero(breaks.chances.any(axis=1))
    if breaks.chances[:, SPIKE:].sum(axis=1).max() <= likely / 2:
        return []
    chances, starts, offsets = np.array([breaks.chances, breaks.starts, breaks.offsets])[:, seen]
    own = Breaks(chances, starts, offsets, breaks.latest, breaks.durations)
    latest = _unsettled(own, likely)
    end = latest[0].start if latest else len(seen)
    found = [*_passing(own, end, likely), *_shifts(own, end, likely), *latest]
    return sorted(
        (x._replace(start=int(seen[x.start]), stop=int(seen[x.stop - 1]) + 1) for x in found),
        key=lambda span: span.start,
    )


def _passing(breaks: Breaks, end: int, likely: float) -> list[Span]:
    chance, found = breaks.chance_of_passing[:end], []
    for (run,) in ndimage.find_objects(ndimage.label(chance > likely / 2)[0]):
        top = chance[run].max()
        if top + breaks.starts[_around(run.start), SHIFT].sum() * (top > 0.5) > likely:
            core = run.start + np.flatnonzero(chance[run] > top / 2)
            run = slice(int(core[0]), int(core[-1]) + 1)
            size = breaks.passing[run].sum() / chance[run].sum()
            kind: Literal["spike", "temporary change"]
            kind = "spike" if run.stop - run.start == 1 else "temporary change"
            found.append(Span(kind, run.start, run.stop, float(size), {}))
    return found


def _shifts(breaks: Breaks, end: int, likely: float) -> list[Span]:
    chance, found = breaks.starts[:, SHIFT], []
    is_peak = chance == ndimage.maximum_filter1d(chance, 4 * SLACK + 1)
    for at in np.flatnonzero((is_peak & (chance > likely / 5))[: max(end - SLACK, 0)]).tolist():
        near = _around(at)
        own = chance[near].sum()
        if own + breaks.chance_of_passing[at] * (own >= 0.5) > likely:
            size = breaks.offsets[near, SHIFT].sum() / own
            found.append(Span("shift", at, at + 1, float(size), {}))
    return found


def _unsettled(breaks: Breaks, likely: float) -> list[Span]:
    """A break at the end that may yet pass."""
    passing, hypotheses = breaks.chance_of_passing, breaks.latest
    hypotheses = hypotheses[np.isin(hypotheses[:, kernel.KIND], TEMPORARY)]
    if passing[-1] < 2 * NEGLIGIBLE or not len(hypotheses):
        return []
    best, points = hypotheses[hypotheses[:, kernel.WEIGHT].argmax()], len(passing)
    start = points - int(best[kernel.AGE])
    shift = min(breaks.starts[_around(start), SHIFT].sum(), 1 - passing[-1])
    while start and passing[start - 1] > 0.5:
        start -= 1
    if max(passing[-1] + shift, passing[start:].max() * (passing[-1] > likely / 2)) < likely:
        return []
    spike, size = breaks.chances[-1, SPIKE], breaks.passing[start:].sum() / passing[start:].sum()
    odds = {
        "no change": max(1 - passing[-1] - shift, 0),
        "a spike": spike,
        "a temporary change": passing[-1] - spike,
        LASTING: shift,
    }
    odds = {story: float(chance) for story, chance in odds.items()}
    return [Span("unsettled", start, points, float(size), odds)]


def _around(at: int) -> slice:
    return slice(max(at - SLACK, 0), at + SLACK + 1)
