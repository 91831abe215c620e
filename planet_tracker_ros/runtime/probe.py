"""A built-in frame, on which two runtimes can be compared."""

import cv2
import numpy as np

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA, depth_ranging
from planet_tracker_ros.network.architecture import SPARE_QUERIES
from planet_tracker_ros.network.records import DetectQueries, TrackQueries, blank_vectors
from planet_tracker_ros.runtime.device_engine import engine_for
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.runtime.model_folder import Model


def probe(model: Model, runtime: Runtime) -> np.ndarray:
    """The boxes and embeddings of two proposals, and then of the two slots that they seed."""
    engine, rng = engine_for(model, runtime), np.random.default_rng(0)
    size, slots = model.size or (128, 96), model.fixed["max_tracks"] if model.fixed else 2
    image = engine.fit(cv2.resize(rng.integers(0, 256, (12, 16, 3), np.uint8), (160, 120)), size)
    depth, cells = rng.uniform(2, 6, (6, 8)), (size[0] // 4, size[1] // 4)
    frame = engine.encode(image, depth_ranging(depth, Camera((1, 1)), LEVEL_CAMERA, cells))
    count, optics = slots + SPARE_QUERIES, np.array([1.0, 1, 0])
    boxes = np.resize([[0.3, 0.5, 0.2, 0.5], [0.7, 0.4, 0.3, 0.3]], (count, 4))
    active, spreads = np.arange(count) < 2, np.full(slots, 0.1)

    vectors = blank_vectors(slots, model.architecture)
    tracks = TrackQueries(np.zeros(slots, bool), boxes[:slots], spreads, *vectors)
    first = engine.decode(frame, optics, tracks, DetectQueries(active, boxes, np.ones(count)))
    vectors = engine.seed(frame, vectors, first, boxes[:slots], slots + np.arange(slots))
    tracks = TrackQueries(active[:slots], boxes[:slots] + 0.02, spreads, *vectors)
    second = engine.decode(frame, optics, tracks, None)
    found, followed = (np.hstack([each.boxes[:, -1], each.embeddings]) for each in (first, second))
    return np.vstack([found[slots:][active], followed[active[:slots]]])
