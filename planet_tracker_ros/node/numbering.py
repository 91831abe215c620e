"""Numbers live images by their stamps, so that a lost one does not shift a det.txt."""

from collections import deque
from statistics import median_low

MAX_INTERVALS = 30
MIN_INTERVALS = 8  # until there are this many, the camera's period is in doubt
PULL = 0.2  # towards a whole number at each image, so that an error in the period does not add up


class Numbering:
    """It takes the camera's rate to be steady, and the first image that arrives to be frame 1."""

    def __init__(self) -> None:
        # Seconds, and the images that the camera is known to have sent in them.
        self.intervals: deque[tuple[float, int]] = deque(maxlen=MAX_INTERVALS)
        self.start = (0.0, 0)  # the time and the count of the first image
        self.last: tuple[float, int] | None = None
        self.position = 0.0
        self.skipped = 0  # frames that no image has come for

    def number_of(self, time: float, count: int, lost: int = 0) -> int:
        """`count` is of the images that have arrived, and starts again when a bag loops.

        `lost` more are known to have been sent since the last call.
        """
        last = self.last
        self.last = time, count
        if not last or count <= last[1] or time <= last[0]:
            self.intervals.clear()
            self.start = time, count
            self.position = count
            self.skipped = 0
            return count
        self.intervals.append((time - last[0], count - last[1] + lost))
        if len(self.intervals) < MIN_INTERVALS:
            self.position = self.start[1] + (time - self.start[0]) / self._period()
        else:
            self.position += (time - last[0]) / self._period()
        number = round(self.position)
        self.position += PULL * (number - self.position)
        self.skipped = number - count
        return number

    def _period(self) -> float:
        usual = median_low(seconds / sent for seconds, sent in self.intervals)
        frames = sum(max(sent, round(seconds / usual)) for seconds, sent in self.intervals)
        return sum(seconds for seconds, _ in self.intervals) / frames
