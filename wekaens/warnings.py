"""A class for each kind of warning, so that `warnings.filterwarnings` can pick among them."""


class WekaensWarning(UserWarning):
    """Something about the data or the run that a user should know.

    Its `args[0]` is the record behind it, with a `kind` and its `facts`.

    Examples
    --------
    >>> import warnings, wekaens
    >>> with warnings.catch_warnings(action="ignore", category=wekaens.WekaensWarning):
    ...     frame = wekaens.read_arff("bundled:iris")
    """


class WekaensNote(WekaensWarning):
    """Something that was done as expected, and calls for no action."""


class ReadingWarning(WekaensWarning):
    """A cell or a line of a file was read in a way that you may not expect."""


class DecisionWarning(WekaensWarning):
    """A column was left out, or the folds were changed, to keep an estimate honest."""


class DataWarning(WekaensWarning):
    """Something in the training rows may spoil the model."""


class NewRowsWarning(WekaensWarning):
    """New rows differ from the training rows."""


class EstimateWarning(WekaensWarning):
    """A score is too good, or is not what it may seem."""


class LeftOutWarning(WekaensWarning):
    """A learner failed, could not take the data, or ran out of time."""


class OptionWarning(WekaensWarning):
    """An option has another effect than you may expect."""


class OutputWarning(WekaensWarning):
    """A file that was written needs your attention."""


class RunWarning(WekaensWarning):
    """A part of a run failed, waits, or was left out."""
