"""Tells a misspelt name from another one."""

from collections.abc import Iterable

MIN_LENGTH = 5  # shorter words are one letter from too many others, as mode is from model
LONG_NAME = 10  # from this length, two slips still leave no doubt
MIN_STEM_SHARE = 0.7  # of a name that is cut short


def near_miss(name: str, known: Iterable[str]) -> str:
    """The known name that `name` was probably meant to be, or nothing."""
    plain = name.lower().replace("-", "_")
    for each in known if len(name) >= MIN_LENGTH else ():
        is_stem = each.startswith(plain) and len(plain) >= MIN_STEM_SHARE * len(each)
        if name != each and (is_stem or _is_within(plain, each, 1 + (len(each) >= LONG_NAME))):
            return each
    return ""


def _is_within(a: str, b: str, edits: int) -> bool:
    """An edit adds, drops or changes a letter, or swaps two."""
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    if a == b or not edits:
        return a == b
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return any(_is_within(*rest, edits - 1) for rest in rests)
