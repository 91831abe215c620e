"""Tracks drawn over the image, and on a map seen from above."""

from collections import defaultdict, deque
from typing import Any

import cv2
import numpy as np

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.palette import colour_of
from planet_tracker_ros.tracker import Result, Track

PAPER, GRID, INK = (28, 30, 34), (58, 61, 68), (225, 225, 225)
TRAIL = 60  # frames
MARGIN = 2.0  # metres


def draw_boxes(image: np.ndarray, tracks: list[Track], scale: Any = (1, 1)) -> None:
    for track in tracks:
        if track.visible:
            left, top, width, height = np.rint(track.box * np.tile(scale, 2)).astype(int).tolist()
            cv2.rectangle(image, (left, top), (left + width, top + height), _colour(track), 2)
            _write(
                image, f"{track.id} {track.class_name}", (left, max(top - 5, 12)), _colour(track)
            )


class TopDownMap:
    """A square of the world's x and y. It follows the camera and what the camera sees."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.bounds: np.ndarray | None = None  # the lowest and the highest x and y
        self.trails: dict[int, deque[np.ndarray]] = defaultdict(lambda: deque(maxlen=TRAIL))

    def draw(self, frame: Frame, result: Result) -> np.ndarray:
        canvas = np.full((self.side, self.side, 3), PAPER, np.uint8)
        pose = frame.world_pose
        if pose is None or not result.in_world:
            _write(canvas, "no pose", (10, 20), INK)
            return canvas
        placed = [(track, track.place.position[:2]) for track in result.tracks if track.place]
        self._fit(np.array([pose.translation[:2], *(point for t, point in placed if t.visible)]))
        self._draw_grid(canvas)
        ahead = pose.translation[:2] + pose.rotation[:2, 2] * 30 / self.scale
        cv2.arrowedLine(
            canvas,
            self._pixel(pose.translation[:2]),
            self._pixel(ahead),
            INK,
            2,
            cv2.LINE_AA,
            tipLength=0.3,
        )
        for gone in self.trails.keys() - {track.id for track, _ in placed}:
            del self.trails[gone]
        for track, point in placed:
            self.trails[track.id].append(point)
            trail = np.array([self._pixel(step) for step in self.trails[track.id]], np.int32)
            x, y = self._pixel(point)
            cv2.polylines(canvas, [trail], False, _colour(track), 1, cv2.LINE_AA)
            cv2.circle(canvas, (x, y), 5, _colour(track), -1 if track.visible else 1, cv2.LINE_AA)
            _write(canvas, str(track.id), (x + 7, y - 5), _colour(track))
        return canvas

    def _fit(self, points: np.ndarray) -> None:
        """Widen at once and narrow slowly, so that the map does not jitter."""
        low, high = wanted = np.array([points.min(0) - MARGIN, points.max(0) + MARGIN])
        eased = wanted if self.bounds is None else self.bounds + 0.003 * (wanted - self.bounds)
        self.bounds = np.array([np.minimum(eased[0], low), np.maximum(eased[1], high)])
        self.middle, self.scale = self.bounds.mean(0), self.side / np.ptp(self.bounds, axis=0).max()

    def _draw_grid(self, canvas: np.ndarray) -> None:
        step = 5.0 ** np.ceil(np.log(20 / self.scale) / np.log(5))
        lines = np.arange(-self.side // 20, self.side // 20)[:, None] + np.rint(self.middle / step)
        for x, y in map(self._pixel, lines * step):
            cv2.line(canvas, (x, 0), (x, self.side), GRID)
            cv2.line(canvas, (0, y), (self.side, y), GRID)
        _write(canvas, f"grid {step:g} m, x right, y up", (10, 20), INK)

    def _pixel(self, point: np.ndarray) -> tuple[int, int]:
        x, y = ((point - self.middle) * self.scale * [1, -1] + self.side / 2).clip(-1e4, 1e4)
        return round(x), round(y)


def _colour(track: Track) -> tuple[float, ...]:
    return tuple(255 * share for share in colour_of(track.id))


def _write(
    image: np.ndarray, text: str, origin: tuple[int, int], colour: tuple[float, ...]
) -> None:
    x, y = origin
    for place, ink in (((x + 1, y + 1), PAPER), (origin, colour)):
        cv2.putText(image, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.45, ink, 1, cv2.LINE_AA)
