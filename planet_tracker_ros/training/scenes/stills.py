"""COCO-format stills: backgrounds, labelled boxes and cut-outs."""

import json
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError

SPRITE_HEIGHT = 192
VEHICLES = ("car", "truck", "bus")


class Stills:
    """A folder with `instances.json` and `images/`, decoded into memory."""

    def __init__(self, folder: Path) -> None:
        labels = json.loads((folder / "instances.json").read_bytes())
        notes = defaultdict(list)
        for note in labels["annotations"]:
            notes[note["image_id"]].append(note)
        self.images: list[np.ndarray] = []
        self.boxes: list[np.ndarray] = []  # left, top, width and height, in pixels
        self.figures: list[np.ndarray] = []  # RGBA sprites of whole, upright, masked objects
        self.things: list[np.ndarray] = []  # RGB crops of any object
        self.vehicles: list[np.ndarray] = []
        self.vehicle_classes = [
            category["id"]
            for category in labels.get("categories", [])
            if category["name"] in VEHICLES
        ]
        for entry in labels["images"]:
            path = folder / "images" / entry["file_name"]
            image = cv2.imread(str(path))
            if image is None:
                raise TrackerError(f"{path} is missing or is not an image")
            self._add(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), notes[entry["id"]])
        if not self.figures:
            raise TrackerError(f"{folder} has no polygon mask of a whole, upright object")

    def _add(self, image: np.ndarray, notes: list[dict]) -> None:
        self.images.append(image)
        self.boxes.append(np.array([note["bbox"] for note in notes]).reshape(-1, 4))
        for note in notes:
            left, top, width, height = (round(value) for value in note["bbox"])
            window = np.s_[top : top + height, left : left + width]
            if min(width, height) >= 24:
                self.things.append(image[window])
            if note.get("category_id") in self.vehicle_classes and width > height >= 16:
                self.vehicles.append(image[window])
            whole = top > 1 and top + height < image.shape[0] - 1
            polygons = note.get("segmentation")
            if isinstance(polygons, list) and polygons and whole and height > max(1.5 * width, 48):
                mask = np.zeros(image.shape[:2], np.uint8)
                outlines = [np.reshape(polygon, (-1, 2)).astype(np.int32) for polygon in polygons]
                cv2.fillPoly(mask, outlines, (255,))
                size = (round(SPRITE_HEIGHT * width / height), SPRITE_HEIGHT)
                self.figures.append(cv2.resize(np.dstack([image[window], mask[window]]), size))

    def any_image(self, rng: np.random.Generator) -> np.ndarray:
        return self.images[rng.integers(len(self.images))]

    def any_patch(self, rng: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
        """A random part of a random image, resized to (width, height)."""
        image = self.any_image(rng)
        extent = (rng.uniform(0.1, 0.6, 2) * image.shape[:2]).astype(int) + 1
        top, left = rng.integers(np.array(image.shape[:2]) - extent)
        return cv2.resize(image[top : top + extent[0], left : left + extent[1]], size)
