"""The likely breaks and closures of a series, in words."""

import numpy as np

from lagwise.core.findings import Finding, Kind
from lagwise.core.times import key_at
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import counted, number, stamp, stretch
from lagwise.regressors.adjustment import Adjustment
from lagwise.regressors.breaks.spans import Span
from lagwise.regressors.zeros.hurdle import Hurdle, ZeroRun

NEAR = 4  # points after a shift that show its level, at the least


def findings_of(adjustment: Adjustment | None, hurdle: Hurdle | None) -> tuple[Finding, ...]:
    found = [_of_break(adjustment, span) for span in adjustment.spans] if adjustment else []
    if hurdle:
        found += [_of_zeros(hurdle, run) for run in hurdle.unusual_runs]
    return tuple(sorted(found, key=lambda each: each.times[0]))


def _subject(series: TimeSeries, start: int, stop: int) -> str:
    times = stretch(series.index[start:stop], series.frequency.name)
    return f"{times} was" if stop - start == 1 else f"{times} were"


def _latest(series: TimeSeries, start: int, count: int) -> str:
    first = stamp(series.index[start], series.frequency.name)
    if count == 1:
        return f"The last value ({first}) is"
    return f"The last {counted(count, 'value')} (from {first}) are"


def _size(adjustment: Adjustment, span: Span) -> str:
    """In percent for a quantity, as its effects are, and otherwise in its own units."""
    series = adjustment.series
    stop = span.stop if span.kind != "shift" else span.start + max(series.period, NEAR)
    seen = np.nanmean(adjustment.model.transformed[span.start : stop])
    actual, expected = adjustment.model.transform.invert(np.array([seen, seen - span.size]))
    if series.floor < 0 or not expected > 0:
        return number(abs(actual - expected), 3)
    return f"{number(100 * abs(actual / expected - 1), 2)}%"


def _of_break(adjustment: Adjustment, span: Span) -> Finding:
    series = adjustment.series
    change = f"{_size(adjustment, span)} {'higher' if span.size > 0 else 'lower'}"
    if span.kind == "shift":
        first = stamp(series.index[span.start], series.frequency.name)
        sentence = f"From {first} on, the level is {change}."
    elif span.kind == "unsettled":
        count = int(series.values.iloc[span.start :].count())
        sentence = f"{_latest(series, span.start, count)} {change} than expected."
    else:
        sentence = f"{_subject(series, span.start, span.stop)} {change} than expected."
    times = series.index[span.start : span.stop]
    key = key_at(series.index, span.start)
    return Finding(span.kind, key, times, sentence, adjustment.is_kept(span), span.odds)


def _of_zeros(hurdle: Hurdle, run: ZeroRun) -> Finding:
    series = hurdle.series
    odds = {}
    kind: Kind = "closure"
    sentence = f"{_subject(series, run.start, run.stop)} zero, as in a closure or a stock-out."
    if run == hurdle.last_run:
        stopped = hurdle.chance_of_stopped
        kind = "stopped" if stopped > 0.5 else "unsettled"
        sentence = f"{_latest(series, run.start, run.length)} zero."
        odds = {"it has stopped": stopped, "it will come back": 1 - stopped}
    times = series.index[run.start : run.stop]
    key = key_at(series.index, run.start)
    return Finding(kind, key, times, sentence, hurdle.is_kept(run), odds)
