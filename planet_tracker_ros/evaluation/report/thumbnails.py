"""Crops of the images just before and at each identity switch."""

import base64
from collections import defaultdict
from collections.abc import Iterable

import cv2
import numpy as np

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.palette import colour_of

SIDE, CONTEXT = 112, 1.5  # pixels, and box sizes


def thumbnails(frames: Iterable[Frame], rows: Iterable[np.ndarray]) -> dict[bytes, str]:
    """A data URL for each row of tracks.txt, under the row's bytes."""
    wanted, found = defaultdict(list), dict[bytes, str]()
    for row in rows:
        wanted[row[0]].append(row)
    for frame in frames if wanted else ():
        found |= {row.tobytes(): _crop(frame.image, row) for row in wanted.pop(frame.number, [])}
        if not wanted:
            break
    return found


def _crop(image: np.ndarray, row: np.ndarray) -> str:
    corner, size = row[2:4] - 1, row[4:6]
    scale = SIDE / (CONTEXT * max(size.max(), 1))
    shift = SIDE / 2 - scale * (corner + size / 2)
    crop = cv2.warpAffine(image, np.column_stack([scale * np.eye(2), shift]), (SIDE, SIDE))
    start, end = np.rint(scale * np.array([corner, corner + size]) + shift).astype(int).tolist()
    cv2.rectangle(crop, start, end, [255 * share for share in colour_of(int(row[1]))], 1)
    data = cv2.imencode(".jpg", crop[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return "data:image/jpeg;base64," + base64.b64encode(data.tobytes()).decode()
