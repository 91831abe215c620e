"""The one exception that users see."""


class TrackerError(Exception):
    """A fault in the input or the set-up. Its message is one line that names the cause."""


def first_line(error: BaseException) -> str:
    """What a library's exception says, cut to fit in one of our messages."""
    return (str(error).strip() or type(error).__name__).splitlines()[0]
