"""Everything a user can cause. Each message names the cause and the remedy."""


class LagwiseError(Exception):
    """Base of all errors that are safe and useful to show to a user."""


class ReadError(LagwiseError):
    """The file holds no series that can be read as asked."""


class LimitError(LagwiseError):
    """The input or the job is past a stated limit."""


class SpecError(LagwiseError):
    """The orders or settings describe no valid model."""


class DataError(LagwiseError):
    """The values do not allow what was asked, such as the log of zero."""


class TooShortError(DataError):
    """There are too few observations."""


class RegressorError(DataError):
    """A regressor is constant, collinear, gappy or lacks future values."""


class RedundantRegressorError(RegressorError):
    """A regressor adds nothing to the others."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


class FitError(LagwiseError):
    """The model could not be estimated."""


class SavedFileError(LagwiseError):
    """A saved analysis is damaged or from a newer release."""
