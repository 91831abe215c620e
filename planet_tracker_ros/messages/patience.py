"""How long an image waits for what belongs to it."""

LONGEST_WAIT = 0.25  # seconds
WITHIN_REACH = 0.8 * LONGEST_WAIT


class Patience:
    """An input that has let an image down is not waited for until it has nearly caught up."""

    def __init__(self) -> None:
        self.miss: tuple[float, float] | None = None  # that image's stamp, and the input's newest

    def lasts(self, newest: float) -> bool:
        return not self.miss or (newest != self.miss[1] and newest > self.miss[0] - WITHIN_REACH)

    def note(self, stamp: float, newest: float, behind: bool) -> None:
        self.miss = (stamp, newest) if behind else None
