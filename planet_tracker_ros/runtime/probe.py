"""A built-in frame, on which two runtimes can be compared."""

from pathlib import Path

import cv2
import numpy as np

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA, depth_point_map
from planet_tracker_ros.network.records import DetectQueries, TrackQueries
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.runtime.graph import Runtime


def probe(checkpoint: Path, runtime: Runtime) -> np.ndarray:
    """The boxes and embeddings of two slots and two proposals."""
    engine, rng = Engine(checkpoint, runtime), np.random.default_rng(0)
    image = cv2.resize(rng.integers(0, 256, (12, 16, 3), np.uint8), (128, 96))
    depth = rng.uniform(2, 6, (6, 8)).astype(np.float32)
    frame = engine.encode(image, depth_point_map(depth, Camera((1, 1)), LEVEL_CAMERA, (32, 24)))
    boxes, active = np.array([[0.3, 0.5, 0.2, 0.5], [0.7, 0.4, 0.3, 0.3]]), np.ones(2, bool)
    sizes = engine.architecture
    state, embedding = np.zeros((2, sizes.query_size)), np.zeros((2, sizes.embedding_size))
    templates = engine.seed(frame, boxes)
    tracks = TrackQueries(active, boxes + 0.02, np.full(2, 0.1), state, state, templates, embedding)
    decoded = engine.decode(
        frame, np.array([1.0, 1, 0]), tracks, DetectQueries(active, boxes, np.ones(2))
    )
    return np.hstack([decoded.boxes[:, -1], decoded.embeddings])
