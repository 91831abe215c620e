"""A picture to judge lifting by: some frames with their ranges, and all centres from above."""

from pathlib import Path

import cv2
import numpy as np

from planet_tracker_ros.labels.boxes import Labels
from planet_tracker_ros.palette import colour_of

TILE, SHOWN = (480, 300), 4
INVALID, WHITE = (60, 60, 230), (255, 255, 255)


def draw_check(folder: Path, labels: Labels, centres: np.ndarray, route: np.ndarray) -> None:
    numbers = np.unique(centres[:, 0]).astype(int)
    chosen = numbers[np.linspace(0, len(numbers) - 1, SHOWN).astype(int)]
    tiles = np.vstack([_tiles(folder, number, labels, centres) for number in chosen])
    cv2.imencode(".png", np.hstack([tiles, _from_above(centres, route, len(tiles))]))[1].tofile(
        folder / "check.png"
    )


def _tiles(folder: Path, number: int, labels: Labels, centres: np.ndarray) -> np.ndarray:
    image = cv2.imdecode(
        np.fromfile(folder / "img1" / f"{number:06}.jpg", np.uint8), cv2.IMREAD_COLOR
    )
    assert image is not None
    with np.load(folder / "points" / f"{number:06}.npz") as file:
        ranges = np.linalg.norm(file["points"][:3].astype(np.float32), axis=0)
    shades = cv2.applyColorMap(
        (255 - 55 * np.log1p(ranges)).clip(0, 255).astype(np.uint8), cv2.COLORMAP_TURBO
    )
    scale = np.tile(np.divide(TILE, image.shape[1::-1]), 2)
    tiles = [
        cv2.resize(image, TILE),
        cv2.resize(shades * (ranges > 0)[..., None], TILE, interpolation=cv2.INTER_NEAREST),
    ]
    boxes = {row[1]: row[2:] for row in labels.rows[labels.rows[:, 0] == number]}
    for _, identity, *_, valid, _, u, v, metres in centres[centres[:, 0] == number]:
        left, top, width, height = (boxes[identity] * scale).astype(int).tolist()
        ink = _ink(identity, valid)
        for tile in tiles:
            cv2.rectangle(tile, (left, top), (left + width, top + height), ink, 1)
            if valid:
                cv2.circle(tile, (int(u * TILE[0]), int(v * TILE[1])), 3, WHITE, -1)
        _write(tiles[0], f"{metres:.1f} m" if valid else "invalid", (left, max(top - 3, 10)), ink)
    _write(tiles[0], f"frame {number}", (6, TILE[1] - 8), WHITE)
    return np.hstack(tiles)


def _from_above(centres: np.ndarray, route: np.ndarray, side: int) -> np.ndarray:
    canvas, valid = np.full((side, side, 3), 30, np.uint8), centres[centres[:, 5] > 0]
    points = np.vstack([valid[:, 2:4], route[:, :2]])
    extent, middle = 1.1 * np.ptp(points, axis=0).max() + 1, (points.min(0) + points.max(0)) / 2
    pixels = ((points - middle) * [1, -1] / extent * side + side / 2).astype(np.int32)
    for pixel, identity in zip(pixels.tolist(), valid[:, 1], strict=False):
        cv2.circle(canvas, pixel, 2, _ink(identity, True), -1)
    cv2.polylines(canvas, [pixels[len(valid) :]], False, WHITE, 3)
    _write(
        canvas,
        f"valid centres from above, {extent:.0f} m across; the camera is white",
        (10, 22),
        WHITE,
    )
    return canvas


def _ink(identity: float, valid: float) -> tuple[float, ...]:
    return tuple(255 * share for share in colour_of(int(identity))[::-1]) if valid else INVALID


def _write(image: np.ndarray, text: str, at: tuple[int, int], ink: tuple[float, ...]) -> None:
    cv2.putText(image, text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.45, ink, 1, cv2.LINE_AA)
