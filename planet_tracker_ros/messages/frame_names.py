"""The names of the tracks' frames in TF."""

from collections import OrderedDict
from collections.abc import Iterable

MAX_NAMES = 1000  # more than max_tracks can be, so two tracks in one image never share one


class FrameNames:
    """A tf2 listener never forgets a frame, so a long run has to use the same names again."""

    def __init__(self) -> None:
        # The number in each identity's name, the longest unused first.
        self.numbers: OrderedDict[int, int] = OrderedDict()

    def keep(self, identities: Iterable[int]) -> None:
        """Put these tracks' names last in the queue for reuse."""
        for identity in identities:
            if identity in self.numbers:
                self.numbers.move_to_end(identity)

    def number_for(self, identity: int) -> int:
        if identity not in self.numbers:
            full = len(self.numbers) == MAX_NAMES
            self.numbers[identity] = self.numbers.popitem(last=False)[1] if full else identity
        return self.numbers[identity]
