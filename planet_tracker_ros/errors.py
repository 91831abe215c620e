"""The one exception that users see."""


class TrackerError(Exception):
    """A fault in the input or the set-up. Its message is one line that names the cause."""
