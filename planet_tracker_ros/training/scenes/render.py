"""Draws a shot, and works out how much of each actor can be seen."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.ndimage import find_objects

from planet_tracker_ros.geometry.boxes import area, clip_to_image, from_corners, to_corners
from planet_tracker_ros.geometry.point_map import POINT_MAP_STRIDE
from planet_tracker_ros.training.scenes.randomness import Sway
from planet_tracker_ros.training.scenes.shot import Scene, Shot

JOINTS = (5, 3)  # rows and columns of the lattice that bends a sprite


@dataclass
class Picture:
    image: np.ndarray
    owners: np.ndarray  # at the point map's stride: the actor in front, counted from 1
    visibility: np.ndarray  # [N], the share of each actor that is in view and not covered
    visible_boxes: np.ndarray  # [N, 4], around that share


class Renderer:
    """Keeps each actor's bending and lighting smooth over time."""

    def __init__(self, scene: Scene, rng: np.random.Generator) -> None:
        self.actors, count = scene.actors, len(scene.actors)
        self.bends = Sway(rng, count * 2 * JOINTS[0] * JOINTS[1], 0.8)
        self.lights = Sway(rng, count * 4, 0.15)
        self.limberness = rng.uniform(0, 0.07, count)
        self.light_range = rng.uniform(0, 1) * np.array([0.2, 0.03, 0.03, 0.03])

    def draw(self, shot: Shot, time: float) -> Picture:
        image, count = shot.background.copy(), len(self.actors)
        size = np.tile(image.shape[1::-1], 2)
        owners = np.zeros(size[1::-1] // POINT_MAP_STRIDE, np.int32)
        in_view = clip_to_image(shot.boxes)
        painted = np.zeros(count)
        bends = self.bends(time).reshape(count, *JOINTS, 2) * self.limberness[:, None, None, None]
        lights = self.lights(time).reshape(count, 4) * self.light_range
        for index in np.argsort(-shot.depths):
            actor = self.actors[index]
            if actor is None or (in_view[index, 2:] * size[2:]).min() < 2:
                continue
            sprite = actor.sprite(shot.strides[index], shot.facings[index])
            gains = np.exp(lights[index, 0] + lights[index, 1:])
            sprite = cv2.transform(sprite, np.diag([*gains, 1]))
            bend = bends[index] * ([1, 0.3] if actor.kind == "person" else 0.2)
            cells, covers = _paste(image, sprite, to_corners(shot.boxes[index]) * size, bend)
            owners[cells][covers] = index + 1
            painted[index] = covers.sum()

        visibility = np.bincount(owners.ravel(), minlength=count + 1)[1:] / painted.clip(min=1)
        grid, visible_boxes = size // POINT_MAP_STRIDE, in_view.copy()
        for index, cells in enumerate(find_objects(owners, count)):
            if self.actors[index] is None:
                left, top, right, bottom = np.rint(to_corners(in_view[index]) * grid).astype(int)
                over = owners[top:bottom, left:right]
                visibility[index] = (over == 0).sum() / max(over.size, 1)
            elif cells is not None and visibility[index] < 0.9:
                corners = [cells[1].start, cells[0].start, cells[1].stop, cells[0].stop]
                visible_boxes[index] = from_corners(corners / grid)
        return Picture(image, owners, visibility * area(in_view) / area(shot.boxes), visible_boxes)


def _paste(
    image: np.ndarray, sprite: np.ndarray, corners: np.ndarray, bend: np.ndarray
) -> tuple[tuple[slice, slice], np.ndarray]:
    """Stretch a sprite over a box in pixels. Return the cells it touches, and which it covers."""
    extent = corners[2:] - corners[:2]
    while len(sprite) > 1.7 * extent[1] and min(sprite.shape[:2]) > 3:
        sprite = cv2.resize(sprite, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    stride = POINT_MAP_STRIDE
    first = np.floor(corners[:2] / stride).clip(min=0).astype(int)
    last = np.ceil(np.minimum(corners[2:], image.shape[1::-1]) / stride).astype(int)
    (left, top), (right, bottom) = first * stride, last * stride

    # Where the corners of an even lattice over the window fall in the sprite.
    rows, columns = (np.arange(count) / (count - 1) for count in JOINTS)
    lattice = np.empty((*JOINTS, 2))
    lattice[..., 0] = left + columns * (right - left)
    lattice[..., 1] = top + rows[:, None] * (bottom - top)
    lattice = ((lattice - corners[:2]) / extent + bend) * sprite.shape[1::-1] - 0.5
    down, across = _spread(bottom - top, JOINTS[0]), _spread(right - left, JOINTS[1])
    source_x, source_y = down @ lattice.astype(np.float32).transpose(2, 0, 1) @ across.T
    layer = cv2.remap(sprite, source_x, source_y, cv2.INTER_LINEAR)

    alpha = cv2.extractChannel(layer, 3)
    window = image[top:bottom, left:right]
    behind = cv2.multiply(
        window, cv2.cvtColor(cv2.bitwise_not(alpha), cv2.COLOR_GRAY2RGB), scale=1 / 255
    )
    window[:] = cv2.add(behind, cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB))
    covers = alpha[stride // 2 :: stride, stride // 2 :: stride] > 127
    return np.s_[first[1] : last[1], first[0] : last[0]], covers


@cache
def _spread(pixels: int, joints: int) -> np.ndarray:
    """Weights [pixels, joints] that interpolate linearly between evenly spaced joints."""
    place = (np.arange(pixels)[:, None] + 0.5) / pixels * (joints - 1)
    return (1 - np.abs(place - np.arange(joints))).clip(min=0).astype(np.float32)
