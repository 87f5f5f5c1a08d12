"""The filter and smoother of the break model, which `regressors/breaks/posterior.py` describes.

    value = level + offset + noise,   the level being a random walk, and the noise an AR(1)

A hypothesis says which kind of break is under way and since when, and carries a Kalman filter for
those three. This is the multi-process model of Harrison and Stevens (1976). Only the
likeliest hypotheses are kept, and those in which no break is under way are merged.
"""

import math

import numpy as np

from lagwise.kernel.compiling import entry_point, jit

NO_BREAK, SPIKE, STEADY, FADING, SHIFT = KINDS = range(5)
# A hypothesis is a row: the state's mean, three facts about it, and the state's 3 × 3 covariance.
LEVEL, OFFSET, NOISE, KIND, AGE, WEIGHT, COVARIANCE = range(7)
FIELDS = COVARIANCE + 9
KEPT = 8  # hypotheses
N_KINDS = len(KINDS)
DOF = 11  # of the noise's t distribution, since its spread is only estimated
PERSISTENCE = 0.93  # of a fading offset
UNREST = 0.3  # the deviation of its steps, as a share of it
TYPICAL_SIZE = 6.0  # of a break, in deviations of one step
SHIFT_MEMORY = 30  # points, after which a shift is simply part of the level
_T_AT_ZERO = math.gamma((DOF + 1) / 2) / math.gamma(DOF / 2) / math.sqrt(DOF * math.pi)
_VAGUE = 1e4


@jit
def _cell(row: int, column: int) -> int:
    return COVARIANCE + 3 * row + column


@jit
def _copy(source: np.ndarray, at: int, into: np.ndarray) -> None:
    for field in range(FIELDS):
        into[at, field] = source[at, field]


@jit
def _evolve(state: np.ndarray, at: int, part: int, kept: float, variance: float) -> None:
    """part ← kept · part + a shock of that variance."""
    state[at, part] *= kept
    for other in range(3):
        state[at, _cell(part, other)] *= kept
        state[at, _cell(other, part)] *= kept
    state[at, _cell(part, part)] += variance


@jit
def _fold_offset_into_level(state: np.ndarray, at: int) -> None:
    state[at, LEVEL] += state[at, OFFSET]
    for other in range(3):
        state[at, _cell(LEVEL, other)] += state[at, _cell(OFFSET, other)]
    for other in range(3):
        state[at, _cell(other, LEVEL)] += state[at, _cell(other, OFFSET)]


@jit
def _with_value(state: np.ndarray, at: int, part: int) -> float:
    """The covariance of one part with the sum of all three."""
    return state[at, _cell(part, 0)] + state[at, _cell(part, 1)] + state[at, _cell(part, 2)]


@jit
def _observe(state: np.ndarray, at: int, value: float) -> float:
    """A Kalman update, which heeds a wild value less outside a fading change.

    Returns the value's density.
    """
    shared = (_with_value(state, at, 0), _with_value(state, at, 1), _with_value(state, at, 2))
    variance = shared[0] + shared[1] + shared[2]
    error = value - state[at, LEVEL] - state[at, OFFSET] - state[at, NOISE]
    excess = 1 + error**2 / (variance * DOF)
    is_fading = state[at, KIND] == FADING and state[at, _cell(OFFSET, OFFSET)] > 0
    gain = 1 / (variance * (1.0 if is_fading else max(excess * DOF / (DOF + 1), 1.0)))
    for row in range(3):
        state[at, row] += gain * shared[row] * error
        for column in range(3):
            state[at, _cell(row, column)] -= gain * shared[row] * shared[column]
    return _T_AT_ZERO / (excess ** ((DOF + 1) // 2) * math.sqrt(variance))


@jit
def _chance_of_ending(kind: float, age: float, durations: np.ndarray) -> float:
    """A spell lasts two points at least, and then by the beta-geometric law."""
    if kind == SHIFT:
        return 1.0 * (age >= SHIFT_MEMORY)
    if kind in (NO_BREAK, SPIKE):
        return 1.0
    ended, continued = durations[int(kind), 0], durations[int(kind), 1]
    return 0.0 if age < 2 else ended / (ended + continued + age - 2)


@jit
def _merge(state: np.ndarray, weights: np.ndarray, into: np.ndarray, at: int) -> float:
    """One hypothesis without a break, with their mean and covariance. Returns its weight.

    The weights become shares.
    """
    total = 1e-300
    for each in range(KEPT):
        total += weights[each]
    for field in range(FIELDS):
        into[at, field] = 0.0
    for each in range(KEPT):
        weights[each] /= total
        for row in (LEVEL, NOISE):
            into[at, row] += weights[each] * state[each, row]
    for each in range(KEPT):
        for row in (LEVEL, NOISE):
            for column in (LEVEL, NOISE):
                apart = (state[each, row] - into[at, row]) * (
                    state[each, column] - into[at, column]
                )
                cell = _cell(row, column)
                into[at, cell] += weights[each] * (state[each, cell] + apart)
    return total


@jit
def _advance(
    before: np.ndarray,
    value: float,
    variance: float,
    dynamics: np.ndarray,
    rates: np.ndarray,
    durations: np.ndarray,
    after: np.ndarray,
    closed: np.ndarray,
    sources: np.ndarray,
) -> None:
    """Fills `after`: each old hypothesis continued, and then one new one of each kind.

    `sources` gets the old ones' shares in the new one without a break, and in the other new ones.
    """
    wander, correlation, slab = variance * dynamics[0], dynamics[1], variance * TYPICAL_SIZE**2
    noise = (variance - wander) * (1 + correlation) / 2
    for at in range(KEPT):
        kind, weight = before[at, KIND], before[at, WEIGHT]
        ending = _chance_of_ending(kind, before[at, AGE], durations)
        if kind == FADING:  # it also tends to end once it has faded into the noise
            faded = (noise + wander) / (noise + wander + before[at, OFFSET] ** 2)
            ending += (1 - ending) * (1 - PERSISTENCE) * faded
        _copy(before, at, after)
        _evolve(after, at, LEVEL, 1.0, wander)
        _evolve(after, at, NOISE, correlation, noise)
        _copy(after, at, closed)
        if kind == SHIFT:
            _fold_offset_into_level(closed, at)
        _evolve(closed, at, OFFSET, 0.0, 0.0)
        sources[0, at], sources[1, at] = weight * ending, weight * (1 if kind == SHIFT else ending)
        if kind == FADING:
            _evolve(after, at, OFFSET, PERSISTENCE, (UNREST * before[at, OFFSET]) ** 2 + noise)
        after[at, AGE] += 1
        after[at, WEIGHT] *= (1 - ending) * (rates[NO_BREAK] if kind == SHIFT else 1.0)
        if after[at, WEIGHT] > 0:
            after[at, WEIGHT] *= _observe(after, at, value)
    first = KEPT + SPIKE
    total = _merge(closed, sources[1], after, first)
    squared = slab + (value - after[first, LEVEL] - after[first, NOISE]) ** 2
    cauchy_density = math.sqrt(slab) / (math.pi * squared)
    _evolve(after, first, OFFSET, 0.0, _VAGUE * squared)
    _observe(after, first, value)
    for kind in range(SPIKE, N_KINDS):
        for field in range(FIELDS):
            after[KEPT + kind, field] = after[first, field]
        after[KEPT + kind, KIND], after[KEPT + kind, AGE] = kind, 1
        after[KEPT + kind, WEIGHT] = total * rates[kind] * cauchy_density
    for at in range(KEPT):
        if sources[0, at] > 0:
            sources[0, at] *= rates[NO_BREAK] * _observe(closed, at, value)
    after[KEPT, WEIGHT] = _merge(closed, sources[0], after, KEPT)


@jit
def _filter(
    values: np.ndarray,
    variances: np.ndarray,
    dynamics: np.ndarray,
    rates: np.ndarray,
    durations: np.ndarray,
    states: np.ndarray,
    parents: np.ndarray,
    sources: np.ndarray,
) -> float:
    """Returns the log-likelihood. `states[t + 1]` follows value t.

    `parents` gets each hypothesis' row in `_advance`'s result.
    """
    after, closed, loglik = np.zeros((KEPT + N_KINDS, FIELDS)), np.zeros((KEPT, FIELDS)), 0.0
    a, b, c = values[0], values[1], values[2]
    states[0, 0, LEVEL], states[0, 0, WEIGHT] = max(min(a, b), min(max(a, b), c)), 1.0  # the median
    for part in (LEVEL, NOISE):
        states[0, 0, _cell(part, part)] = variances[0] * (1 + dynamics[0]) / 2
    for t in range(len(values)):
        _advance(
            states[t],
            values[t],
            variances[t],
            dynamics,
            rates,
            durations,
            after,
            closed,
            sources[t],
        )
        total = after[:, WEIGHT].sum()
        loglik += math.log(total)
        for rank in range(KEPT):
            best = 0
            for each in range(1, len(after)):
                if after[each, WEIGHT] > after[best, WEIGHT]:
                    best = each
            for field in range(FIELDS):
                states[t + 1, rank, field] = after[best, field]
            states[t + 1, rank, WEIGHT] /= total
            parents[t, rank], after[best, WEIGHT] = best, -1.0
    return loglik


@jit
def _smooth(
    states: np.ndarray,
    parents: np.ndarray,
    sources: np.ndarray,
    tables: np.ndarray,
) -> None:
    """Hands the last weights back along the hypotheses' descent, for the view of hindsight.

    Adds, for each point and kind: the chance that it is under way, the chance that it starts, and
    that first chance times its offset. A shift's offset is added only where it starts.
    """
    chances, starts, offsets = tables[0], tables[1], tables[2]
    weights, sizes = states[-1, :, WEIGHT].copy(), states[-1, :, OFFSET].copy()
    earlier, earlier_sizes = np.zeros(KEPT), np.zeros(KEPT)
    for t in range(len(parents) - 1, -1, -1):
        for at in range(KEPT):
            earlier[at], earlier_sizes[at] = 0.0, states[t, at, OFFSET]
        renewed = without_break = 0.0
        for at in range(KEPT):
            kind, parent = int(states[t + 1, at, KIND]), parents[t, at]
            chances[t, kind] += weights[at]
            if kind != SHIFT or parent >= KEPT:
                offsets[t, kind] += weights[at] * sizes[at]
            if parent < KEPT:
                earlier[parent] = weights[at]
                if kind != FADING:  # a constant offset is known best at its end
                    earlier_sizes[parent] = sizes[at]
            elif parent == KEPT:
                without_break = weights[at]
            else:
                starts[t, kind] += weights[at]
                renewed += weights[at]
        for at in range(KEPT):
            ended = without_break * sources[t, 0, at] + renewed * sources[t, 1, at]
            weights[at] = earlier[at] + ended
            mixed = earlier[at] * earlier_sizes[at] + ended * states[t, at, OFFSET]
            sizes[at] = mixed / (weights[at] + 1e-300)


@entry_point
def weigh_breaks(
    values: np.ndarray,
    variances: np.ndarray,
    dynamics: np.ndarray,
    rates: np.ndarray,
    durations: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row of `dynamics`: the log-likelihood, `_smooth`'s tables, and the last hypotheses.

    `variances` are those of one step. A row has the level's share of that, and the noise's
    autocorrelation.
    """
    n, count = len(values), len(dynamics)
    logliks, tables = np.zeros(count), np.zeros((count, 3, n, N_KINDS))
    states, latest = np.zeros((n + 1, KEPT, FIELDS)), np.zeros((count, KEPT, FIELDS))
    parents, sources = np.zeros((n, KEPT), np.int64), np.zeros((n, 2, KEPT))
    for at in range(count):
        logliks[at] = _filter(
            values, variances, dynamics[at], rates, durations, states, parents, sources
        )
        total = states[-1, :, WEIGHT].sum()
        for rank in range(KEPT):
            states[-1, rank, WEIGHT] /= total
            _copy(states[-1], rank, latest[at])
        _smooth(states, parents, sources, tables[at])
    return logliks, tables, latest
