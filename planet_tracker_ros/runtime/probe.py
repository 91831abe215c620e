"""A built-in frame, on which two runtimes can be compared."""

from pathlib import Path

import cv2
import numpy as np

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA, depth_point_map
from planet_tracker_ros.network.architecture import SPARE_QUERIES
from planet_tracker_ros.network.records import DetectQueries, TrackQueries
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.runtime.graph import Runtime


def probe(path: Path, runtime: Runtime) -> np.ndarray:
    """The boxes and embeddings of two slots and two proposals."""
    engine, rng = Engine(path, runtime), np.random.default_rng(0)
    model, sizes = engine.model, engine.architecture
    (width, height), slots = (
        model.size or (128, 96),
        model.fixed["max_tracks"] if model.fixed else 2,
    )
    image = cv2.resize(rng.integers(0, 256, (12, 16, 3), np.uint8), (width, height))
    depth, cells = rng.uniform(2, 6, (6, 8)).astype(np.float32), (width // 4, height // 4)
    frame = engine.encode(image, depth_point_map(depth, Camera((1, 1)), LEVEL_CAMERA, cells))
    count = slots + SPARE_QUERIES
    boxes, active = (
        np.resize([[0.3, 0.5, 0.2, 0.5], [0.7, 0.4, 0.3, 0.3]], (count, 4)),
        np.arange(count) < 2,
    )
    state, embedding = np.zeros((slots, sizes.query_size)), np.zeros((slots, sizes.embedding_size))
    vectors = state, state, engine.seed(frame, boxes[:slots]), embedding
    tracks = TrackQueries(active[:slots], boxes[:slots] + 0.02, np.full(slots, 0.1), *vectors)
    decoded = engine.decode(
        frame, np.array([1.0, 1, 0]), tracks, DetectQueries(active, boxes, np.ones(count))
    )
    return np.hstack([decoded.boxes[:, -1], decoded.embeddings])[np.append(active[:slots], active)]
