"""A random scene as its sensors record it, with the truth beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.training.scenes.detector import Detections, SimulatedDetector
from planet_tracker_ros.training.scenes.flat import StillScene, Trajectories, TrajectoryScene
from planet_tracker_ros.training.scenes.render import Picture, Renderer
from planet_tracker_ros.training.scenes.sensors import DepthSensor, ImageSensor
from planet_tracker_ros.training.scenes.shot import Scene, Shot
from planet_tracker_ros.training.scenes.stills import Stills
from planet_tracker_ros.training.scenes.theme import Theme
from planet_tracker_ros.training.scenes.world import WorldScene


@dataclass
class Material:
    """What scenes are made of."""

    stills: Stills
    videos: list[Trajectories]

    @staticmethod
    def read(folders: Sequence[Path]) -> "Material":
        stills, videos = Material.locate(folders)
        return Material(Stills(stills), [Trajectories.read(video) for video in videos])

    @staticmethod
    def locate(folders: Sequence[Path]) -> tuple[Path, list[Path]]:
        """One folder of COCO-format stills, and any sequences with MOTChallenge-style labels."""
        stills = [folder for folder in folders if (folder / "instances.json").is_file()]
        videos = []
        for folder in folders:
            found = sorted(folder.rglob("seqinfo.ini"))
            if not found and folder not in stills:
                raise TrackerError(f"{folder} holds neither instances.json nor a seqinfo.ini")
            videos += [path.parent for path in found]
        if len(stills) != 1:
            raise TrackerError(f"training needs one folder with instances.json, not {len(stills)}")
        return stills[0], videos


@dataclass
class Take:
    shot: Shot
    picture: Picture
    depth: np.ndarray | None
    detections: Detections


def random_footage(
    material: Material,
    rng: np.random.Generator,
    size: tuple[int, int],
    most: int,
    duration: float,
    spatial: bool = False,
) -> "Footage":
    """A `spatial` one always has depth or a ground plane."""
    stills, kind = material.stills, 1 if spatial else rng.random()
    if kind < 0.13:
        return Footage(StillScene(stills, rng, size, most), rng, size, "none")
    if kind < 0.26 and material.videos:
        video = material.videos[rng.integers(len(material.videos))]
        return Footage(TrajectoryScene(stills, rng, size, most, duration, video), rng, size, "none")
    scene = WorldScene(stills, rng, size, most, duration, Theme.random(rng))
    geometry = "depth" if rng.random() < 0.65 else "ground"
    if not spatial and rng.random() < 0.28:
        geometry = "none"
    return Footage(scene, rng, size, geometry)


class Footage:
    def __init__(
        self, scene: Scene, rng: np.random.Generator, size: tuple[int, int], geometry: str
    ) -> None:
        self.scene, self.rng, self.geometry = scene, rng, geometry
        self.renderer = Renderer(self.scene, rng)
        self.image_sensor, self.depth_sensor = ImageSensor(rng), DepthSensor(rng)
        self.detector = SimulatedDetector(rng, self.scene.targets, size)

    def take(self, time: float) -> Take:
        shot = self.scene.shot(time)
        picture = self.renderer.draw(shot, time)
        picture.image = self.image_sensor.capture(picture.image, time)
        depth = None
        if self.geometry == "depth" and shot.space is not None:
            depth = self.depth_sensor.capture(shot, shot.space, picture.owners)
        return Take(shot, picture, depth, self.detector.detect(shot.boxes, picture, time))

    def line_up(self, backdrop: np.ndarray) -> tuple[np.ndarray, Picture]:
        """The same actors elsewhere, at other sizes and in other poses, and their boxes."""
        rng, time = self.rng, self.rng.uniform(5, 50)
        shot, count = self.scene.shot(time), len(self.scene.actors)
        strides, facings = rng.uniform(0, 2 * np.pi, (2, count))
        boxes, (height, width) = shot.boxes.copy(), backdrop.shape[:2]
        for index, (actor, place) in enumerate(
            zip(self.scene.actors, rng.permutation(count), strict=True)
        ):
            if actor is not None:
                aspect = actor.aspect(strides[index], facings[index]) * height / width
                tall = min(rng.uniform(0.14, 0.5), 0.25 / aspect)
                x = (place // 2 + rng.uniform(0.3, 0.7)) / ((count + 1) // 2)
                boxes[index] = x, 0.25 + place % 2 / 2, tall * aspect, tall
        if None not in self.scene.actors:
            shot = replace(
                shot,
                background=backdrop,
                depths=boxes[:, 2] + 10 * (np.arange(count) >= self.scene.targets),
            )
        picture = self.renderer.draw(
            replace(shot, boxes=boxes, strides=strides, facings=facings), time
        )
        picture.image = self.image_sensor.capture(picture.image, time)
        return boxes, picture
