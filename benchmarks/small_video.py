"""A sequence's video and labels, stretched to 640x480 at 30 fps."""

import av
import cv2
import numpy as np
from sequences import Sequence

from planet_tracker_ros.settings import Settings

SIZE, RATE = (640, 480), 30


def shrink(sequence, data, folder, first=1):
    """Return the copy, a sequence under `folder` that starts at the frame `first`."""
    copy = Sequence(sequence.name, "video.mp4", sequence.rate)
    (folder / copy.name / "gt").mkdir(parents=True)
    with av.open(folder / copy.name / copy.source, "w") as file:
        stream = file.add_stream("h264", RATE, {"crf": "18", "preset": "veryfast"})
        stream.width, stream.height = SIZE
        for frame in sequence.open(data, Settings()):
            if frame.number >= first:
                image = cv2.resize(frame.image, SIZE, interpolation=cv2.INTER_AREA)
                file.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        file.mux(stream.encode())
    rows = np.loadtxt(data / sequence.name / "gt" / "gt.txt", delimiter=",")
    rows[:, 2:6] *= np.tile(np.divide(SIZE, frame.size), 2)
    rows[:, 0] -= first - 1
    np.savetxt(folder / copy.name / "gt" / "gt.txt", rows[rows[:, 0] > 0], "%g", ",")
    return copy
