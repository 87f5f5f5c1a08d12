"""How much one series may ask for, and where long series are cut short to stay quick."""

MAX_POINTS = 200_000
MAX_HORIZON = 10_000

LONG = 2000  # points, beyond which a search explores on a sample, and side fits use one
MOST_GAPPY_WORK = 1e6  # the same for a series with gaps: its points times its season squared
SARIMA_HISTORY = 5000  # points that the five steps learn from, unless their seasons need more

# An optimiser's work counts filter steps. One core does about 2e9 a second.
QUICK_WORK = 1.5e9  # of a search that starts by itself
MAX_WORK = 6e11


def sarima_history(*seasons: float) -> int:
    """The latest points that a SARIMA with these season lengths is fitted to by default."""
    return max([SARIMA_HISTORY, *(round(2.2 * length) for length in seasons)])
