"""What the charted forecast owes to what: its components, and the drivers' values behind it."""

import numpy as np
import pandas as pd

from lagwise.box_jenkins.sentences import describe
from lagwise.core.forecaster import LEVEL
from lagwise.core.point import point_of
from lagwise.core.wording import compact, number, stamp
from lagwise.forecasters.sizes import adding_up_to
from lagwise.planning.accuracy import by_decision
from lagwise.regressors.naming import driver_names
from lagwise.workspace.entry.overriding import described
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.findings import holiday_effects, holidays_sentence

OVERRIDES, AS_SAVED = "Overrides", "Difference when saved"
NEGLIGIBLE = 0.02  # of the largest component's reach


def components(forecast: SeriesForecast) -> pd.DataFrame:
    """The columns add up to the charted line."""
    charted = forecast.distribution()

    def split() -> pd.DataFrame:
        stages = (forecast.fresh, forecast.statistical, charted)
        lines = [point_of(each, forecast.point) for each in stages]
        parts = forecast.fitted.components(forecast.horizon, forecast.future)
        table = pd.DataFrame(
            adding_up_to(lines[0], {x: parts[x].to_numpy() for x in parts}), parts.index
        )
        moves = zip((AS_SAVED, OVERRIDES), np.diff(lines, axis=0), strict=True)
        return table.assign(**{name: move for name, move in moves if move.any()})

    return forecast.data.derived.get((components, charted, forecast.point), split)


def component_sentences(forecast: SeriesForecast) -> list[str]:
    """The level, and then each component that matters, the largest first."""
    table = components(forecast)
    name = forecast.frequency.name
    first, last = (compact(value) for value in table[LEVEL].iloc[[0, -1]])
    way = "rises" if table[LEVEL].iloc[-1] > table[LEVEL].iloc[0] else "falls"
    found = [f"The level {'stays at' if first == last else f'{way} from {first} to'} {last}."]
    reach = table.drop(columns=LEVEL).abs().max().sort_values(ascending=False)
    for part in reach.index[reach >= NEGLIGIBLE * reach.max()]:
        values = table[part]
        if _signed(values.min()) == _signed(values.max()):
            found.append(f"{part}: {_signed(values.max())}.")
            continue
        ends = [
            f"{_signed(values[at])} ({stamp(at, name)})"
            for side, at in ((-1, values.idxmin()), (1, values.idxmax()))
            if side * values[at] > NEGLIGIBLE * reach[part]
        ]
        found.append(f"{part}: {'from' if ends[1:] else 'up to'} {' to '.join(ends)}.")
    return found


def _signed(value: float) -> str:
    return f"{'+' if value > 0 else '−'}{compact(float(f'{abs(value):.3g}'))}"


def effect_sentences(forecast: SeriesForecast) -> list[str]:
    """What the charted forecast measures of drivers, events and holidays."""
    if not forecast.charts_own_model:
        return forecast.fitted.effects["sentence"].tolist()
    study = forecast.study
    sizes = [each.sentence for each in describe(study.final, study.effects, study.frequency)]
    has_holidays = study.stage.adjusted.is_fine and len(holiday_effects(study))
    return [holidays_sentence(study), *sizes] if has_holidays else sizes


def assumption_sentences(forecast: SeriesForecast) -> list[str]:
    """The future values that each scenario rests on."""
    if forecast.choices.effects.drivers and not forecast.uses_drivers:
        return [f"{forecast.method} takes no account of the drivers."]
    found = []
    for scenario in forecast.scenarios:
        for name, values in scenario.assumed_drivers.items():
            low = number(values.min())
            high = number(values.max())
            extent = f"at {low}" if low == high else f"between {low} and {high}"
            lacking = scenario.future[name].isna()
            origin = (
                "forecast" if lacking.all() else "partly forecast" if lacking.any() else "given"
            )
            subject = scenario.label if forecast.has_second_scenario else "It"
            found.append(f"{subject} assumes {name} {extent} ({origin}).")
    return found


def override_sentences(forecast: SeriesForecast) -> list[str]:
    return [
        f"Overridden: {described(group, forecast.frequency.name)} ({group[0].reason})."
        for group in by_decision(forecast.overrides)
    ]


def far_out_values(forecast: SeriesForecast) -> list[str]:
    """Questions on future values that leave the past range by more than its width."""
    found: dict[str, str] = {}
    for each in forecast.scenarios:
        for name, driver in driver_names(forecast.choices.effects).items():
            values = each.future[name]
            past = forecast.study.forecasts.series.drivers[name]
            low = past.min()
            high = past.max()
            excess = np.maximum(values - high, low - values)
            if excess.max() > high - low:
                at = excess.idxmax()
                when = "" if driver.lag else f" for {stamp(at, forecast.frequency.name)}"
                question = f"Is {number(values[at])} right for {driver.column}{when}"
                found.setdefault(
                    question,
                    f"{question}{' in scenario B' if each.scenario else ''}? Its past values "
                    f"run from {number(low)} to {number(high)}, so its effect out there is a "
                    "guess.",
                )
    return list(found.values())
