"""Normal equations over the filtered columns, and their solution."""

from lagwise.kernel.compiling import jit
from lagwise.kernel.lanes import WIDTH, Lanes, Rows, lane, root, skip, spread
from lagwise.kernel.workspace import Work


@jit
def sum_of_squares(values: Rows, n: int) -> Lanes:
    even, odd = spread(0.0), spread(0.0)
    for t in range(0, n - 1, 2):
        even += values[t] * values[t]
        odd += values[t + 1] * values[t + 1]
    return even + odd + values[n - 1] * values[n - 1] if n % 2 else even + odd


@jit
def normal_equations(work: Work, count: int) -> None:
    """Products of the first `count` columns with each other and with the residuals."""
    n, block = work.n, work.n + work.reach
    groups = (count + WIDTH - 1) // WIDTH
    for a in range(groups):
        left = skip(work.columns, a * block)
        slope = spread(0.0)
        for b in range(a + 1):
            right = skip(work.columns, b * block)
            s0 = s1 = s2 = s3 = slope = spread(0.0)
            for t in range(n):
                row, column = left[t], right[t]
                s0 += lane(row, 0) * column
                s1 += lane(row, 1) * column
                s2 += lane(row, 2) * column
                s3 += lane(row, 3) * column
                slope += row * work.residuals[t]
            for i, sums in enumerate((s0, s1, s2, s3)):
                for j in range(WIDTH):
                    if a * WIDTH + i < count and b * WIDTH + j < count:
                        work.normal[(a * WIDTH + i) * count + b * WIDTH + j] = lane(sums, j)
        for i in range(WIDTH):
            work.slope[a * WIDTH + i] = lane(slope, i)


@jit
def solve(work: Work, count: int, damping: Lanes) -> None:
    """Cholesky solve into work.step, with a different damping in each lane."""
    low, step = work.factor, work.step
    for i in range(count):
        row = skip(low, i * count)
        for j in range(i + 1):
            value = work.normal[i * count + j]
            for c in range(j):
                value -= row[c] * low[j * count + c]
            # The diagonal is kept inverted.
            row[j] = 1.0 / root(value + damping) if i == j else value * low[j * count + j]
        value = work.slope[i]
        for c in range(i):
            value -= row[c] * step[c]
        step[i] = value * row[i]
    for i in range(count - 1, -1, -1):
        value = step[i]
        for c in range(i + 1, count):
            value -= low[c * count + i] * step[c]
        step[i] = value * low[i * count + i]
