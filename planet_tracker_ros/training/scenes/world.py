"""A 3D scene: actors and obstacles on a textured floor inside a round wall, and a moving camera."""

import cv2
import numpy as np

from planet_tracker_ros.geometry.boxes import from_corners
from planet_tracker_ros.geometry.camera import Camera, ray_grid
from planet_tracker_ros.geometry.point_map import POINT_MAP_STRIDE
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.training.scenes.actors import Actor, random_cast, random_obstacle
from planet_tracker_ros.training.scenes.bodies import outlines, random_body
from planet_tracker_ros.training.scenes.paths import STEP, CameraPath, at_time, wander
from planet_tracker_ros.training.scenes.randomness import log_uniform
from planet_tracker_ros.training.scenes.shot import OUT_OF_SIGHT, Shot, Space
from planet_tracker_ros.training.scenes.stills import Stills
from planet_tracker_ros.training.scenes.theme import Theme

TILE = 320  # pixels of each of the four stills that cover the floor and the wall
NEAREST = 0.7  # metres; closer actors are not drawn
# The lowest and highest in metres per second, and the share that moves at all.
SPEEDS = {
    "person": (0.5, 1.9, 0.85),
    "vehicle": (1.0, 11.0, 0.4),
    "thing": (0.3, 3.0, 0.5),
    "obstacle": (0.0, 0.0, 0.0),
}


class WorldScene:
    def __init__(
        self,
        stills: Stills,
        rng: np.random.Generator,
        size: tuple[int, int],
        most: int,
        duration: float,
        theme: Theme,
    ) -> None:
        self.rng, self.size, focal = rng, size, theme.focal
        self.times = np.arange(0, duration + 2 * STEP, STEP)
        self.camera = Camera((focal, focal * size[0] / size[1]))
        self.distance = 1.7 * focal * size[0] / theme.person_pixels
        self.route = CameraPath(rng, self.times, self.distance, theme)

        self.targets = int(rng.integers(most // 3, most + 1))
        self.cast = random_cast(stills, rng, self.targets, theme.people, theme.vehicles)
        self.cast += [random_obstacle(stills, rng) for _ in range(rng.choice([0, 1, 2, 4]))]
        self.actors: list[Actor | None] = [*self.cast]
        self._populate()

        positions = np.concatenate([self.paths[..., :2], self.route.path[:, None, :2]], axis=1)
        self.middle = positions.mean((0, 1))
        self.radius = np.linalg.norm(positions - self.middle, axis=-1).max() * rng.uniform(1.1, 1.6)
        self.texture = _mosaic(stills, rng)
        self.texels_per_metre = focal * size[0] / self.distance * log_uniform(rng, 0.35, 1.4)

    def _populate(self) -> None:
        """Give each actor a body, and a path that is in view at some moment."""
        rng = self.rng
        bodies = {id(actor): random_body(actor, rng) for actor in self.cast}
        table = np.array([bodies[id(actor)] for actor in self.cast])
        self.halves, self.tops, self.solid = table[:, :3] / 2, table[:, 3], table[:, 4] > 0
        street = self.route.path[0, 2] + (0 if self.route.driving else rng.uniform(0, np.pi))
        paths: list[np.ndarray] = []
        for index, actor in enumerate(self.cast):
            vehicle, obstacle = actor.kind == "vehicle", actor.kind == "obstacle"
            if paths and not obstacle and rng.random() < (0.5 if vehicle else 0.2):
                path = paths[-1] + wander(rng, self.times, 0.1, street) * [1, 1, 0, 0] * (
                    not vehicle
                )
                # It queues behind the last one, or keeps it company.
                angle = path[0, 2] if vehicle else rng.uniform(0, 2 * np.pi)
                gap = rng.uniform(0.5, 1.1) + self.halves[index - 1 : index + 1, 0].sum()
                path[:, :2] += gap * np.array([np.cos(angle), np.sin(angle)])
            else:
                along = rng.random() < (0.85 if self.route.driving else 0.5)
                heading = street + (np.pi * rng.integers(2) if along else rng.uniform(0, 2 * np.pi))
                slowest, fastest, moving = SPEEDS[actor.kind]
                speed = rng.uniform(slowest, fastest) * (rng.random() < moving)
                path, step = wander(rng, self.times, speed, heading), rng.integers(len(self.times))
                if not speed:
                    path[:, 2] = heading
                path[:, :2] += self._spot_in_view(self.times[step], obstacle) - path[step, :2]
            paths.append(path)
        self.paths, self.heights = np.stack(paths, axis=1), table[:, 2]

    def _spot_in_view(self, time: float, near: bool) -> np.ndarray:
        pose = self.route.pose(time)
        rays = self.camera.rays(self.rng.uniform(0, 1, (1, 2)))[0] @ pose.rotation.T
        if self.route.height > 2.1 and rays[2] < 0:
            reach = min((self.route.height - 0.8) / -rays[2], 2.5 * self.distance)
        else:
            reach = self.distance * log_uniform(self.rng, 0.5, 1.4 if near else 2.2)
        return pose.translation[:2] + max(reach, 1.5) * rays[:2]

    def shot(self, time: float) -> Shot:
        pose = self.route.pose(time)
        x, y, headings, covered = at_time(self.paths, time).T
        centres = np.column_stack([x, y, self.heights / 2])
        sight = centres - pose.translation
        facings = headings - np.arctan2(-sight[:, 1], -sight[:, 0])
        strides = covered * 4.4 + np.arange(len(x))
        aspects = [a.aspect(*view) for a, *view in zip(self.cast, strides, facings, strict=True)]
        widths = self.heights * aspects

        # Seen from above, an actor is shorter and its footprint shows.
        local = pose.inverse().apply(centres)
        depths = local[:, 2].clip(min=NEAREST)
        half = self.heights[:, None] / 2 * pose.rotation[2]
        top, foot = self.camera.project(local + half), self.camera.project(local - half)
        steepness = np.abs(sight[:, 2]) / np.linalg.norm(sight, axis=1)
        footprint = np.column_stack([widths, 0.7 * widths * steepness]) / depths[:, None]
        boxes = np.hstack([(top + foot) / 2, footprint * self.camera.focal])
        boxes[:, 3] += np.abs(top - foot)[:, 1]
        corners = centres[:, None] + outlines(self.halves, self.tops, headings)
        boxes = np.where(self.solid[:, None], self._boxes_around(corners, pose), boxes)
        drawn = (local[:, 2] - np.abs(half[:, 2]) > NEAREST) & (np.abs(boxes).max(1) < 3)
        boxes = np.where(drawn[:, None], boxes, OUT_OF_SIGHT)

        image, depth = self._backdrop(pose)
        headings = np.where(self.solid, headings, headings - facings)
        space = Space(self.camera, pose, depth, centres, self.halves, self.tops, headings)
        return Shot(image, boxes, depths, strides, facings, space)

    def _boxes_around(self, corners: np.ndarray, pose: Pose) -> np.ndarray:
        local = pose.inverse().apply(corners.reshape(-1, 3))
        local[:, 2] = local[:, 2].clip(min=NEAREST)
        points = self.camera.project(local).reshape(len(corners), -1, 2)
        return from_corners(np.hstack([points.min(1), points.max(1)]))

    def _backdrop(self, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
        grid = (self.size[0] // POINT_MAP_STRIDE, self.size[1] // POINT_MAP_STRIDE)
        rotation = pose.rotation.astype(np.float32)
        dx, dy, dz = np.einsum("ij,jhw->ihw", rotation, ray_grid(self.camera, grid))
        x, y, z = (pose.translation - [*self.middle, 0]).tolist()
        flat, outward, radius = dx * dx + dy * dy + 1e-6, x * dx + y * dy, float(self.radius)
        to_wall = (np.sqrt(outward**2 + flat * (radius**2 - x * x - y * y)) - outward) / flat
        depth = np.minimum(to_wall, z / np.maximum(-dz, 1e-6))
        # The wall is folded outwards onto the floor's plane, so one texture covers both seamlessly.
        scale = (1 + (z + depth * dz) / radius) * self.texels_per_metre
        across, down = (
            cv2.resize(_mirrored((start + depth * step) * scale), self.size)
            for start, step in ((x, dx), (y, dy))
        )
        return cv2.remap(self.texture, across, down, cv2.INTER_LINEAR), depth


def _mirrored(texels: np.ndarray) -> np.ndarray:
    """Fold coordinates into the texture, as if it repeated in mirror images."""
    last = 2 * TILE - 1
    return np.abs(texels - 2 * last * np.rint(texels / (2 * last)))


def _mosaic(stills: Stills, rng: np.random.Generator) -> np.ndarray:
    tiles = [cv2.resize(stills.any_image(rng), (TILE, TILE)) for _ in range(4)]
    mosaic = cv2.vconcat([cv2.hconcat(tiles[:2]), cv2.hconcat(tiles[2:])])
    contrast = min(1, rng.uniform(0.1, 1.6))
    return cv2.addWeighted(mosaic, contrast, mosaic, 0, (1 - contrast) * rng.uniform(50, 200))
