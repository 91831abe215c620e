"""Built-in inputs for each network, on which a GPU must agree with the CPU."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA, depth_ranging
from planet_tracker_ros.network.architecture import HISTORY, SPARE_QUERIES
from planet_tracker_ros.network.records import (
    Decoded,
    DetectQueries,
    Memories,
    Sightings,
    TrackQueries,
    blank_vectors,
)
from planet_tracker_ros.runtime.choice import Probe
from planet_tracker_ros.runtime.device_engine import engine_for
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.runtime.model_folder import Model
from planet_tracker_ros.runtime.pictures import dead_leaves
from planet_tracker_ros.settings import Settings

HUB_SIZE = (640, 480)  # the commonest camera, whose exports then serve twice
OBJECTS = 2


def tracker_probe(model: Model) -> Probe:
    return Probe("the tracker's network", partial(_track, model), _largest_difference, 0.02)


def detector_probe(settings: Settings) -> Probe:
    def detect(runtime: Runtime) -> np.ndarray:
        from planet_tracker_ros.proposals.hub import HubProposals

        detector = HubProposals(settings, runtime)
        return np.hstack(detector.detect(dead_leaves(0, *HUB_SIZE), detector.size_for(HUB_SIZE)))

    return Probe("the detector", detect, _query_difference, 0.03)


def depth_probe(settings: Settings) -> Probe:
    def measure(runtime: Runtime) -> np.ndarray:
        from planet_tracker_ros.runtime.monocular import MonocularDepth

        return MonocularDepth(settings, runtime)(dead_leaves(0, *HUB_SIZE), Camera((1, 4 / 3)))

    return Probe("the depth model", measure, _relative_difference, 0.03)


def _largest_difference(actual: np.ndarray, expected: np.ndarray) -> float:
    return np.abs(actual - expected).max()


def _relative_difference(actual: np.ndarray, expected: np.ndarray) -> float:
    return np.abs(actual - expected).mean() / expected.mean()


def _query_difference(actual: np.ndarray, expected: np.ndarray) -> float:
    """The median distance to the nearest query. Rounding changes which queries a top-k picks."""
    return float(np.median(cdist(expected, actual, "chebyshev").min(1)))


def _track(model: Model, runtime: Runtime) -> np.ndarray:
    """Two proposals, the two slots that they seed, and the ID decoder's answer."""
    engine, rng = engine_for(model, runtime), np.random.default_rng(0)
    size = model.size or (128, 96)
    slots = model.fixed["max_tracks"] if model.fixed else OBJECTS
    image = engine.fit(dead_leaves(0, 160, 120), size)
    depth, cells = rng.uniform(2, 6, (6, 8)), (size[0] // 4, size[1] // 4)
    frame = engine.encode(image, depth_ranging(depth, Camera((1, 1)), LEVEL_CAMERA, cells))
    count, optics = slots + SPARE_QUERIES, np.array([1.0, 1, 0])
    boxes = np.resize([[0.3, 0.5, 0.2, 0.5], [0.7, 0.4, 0.3, 0.3]], (count, 4))
    active, spreads = np.arange(count) < OBJECTS, np.full(slots, 0.1)

    vectors = blank_vectors(slots, model.architecture)
    tracks = TrackQueries(np.zeros(slots, bool), boxes[:slots], spreads, *vectors)
    proposals = DetectQueries(active, boxes, np.ones(count))
    first = engine.decode(frame, optics, tracks, proposals)
    vectors = engine.seed(frame, vectors, first, boxes[:slots], slots + np.arange(slots))
    tracks = TrackQueries(active[:slots], boxes[:slots] + 0.02, spreads, *vectors)
    second = engine.decode(frame, optics, tracks, None)
    found, followed = (np.hstack([each.boxes[:, -1], each.embeddings]) for each in (first, second))
    parts = found[slots:][active], followed[active[:slots]], *_identify(engine, proposals, first)
    return np.concatenate([part.ravel() for part in parts])


def _identify(engine: Engine, proposals: DetectQueries, decoded: Decoded) -> list[np.ndarray]:
    """The probabilities and boxes of the proposals, against identities that are like them."""
    count, slots = len(proposals.active), len(proposals.active) - SPARE_QUERIES
    sightings = Sightings(
        active=proposals.active,
        labels=np.zeros(count),
        proposed=proposals.boxes,
        refined=decoded.boxes[slots:, -1],
        logits=np.ones((count, 2)),
        embeddings=decoded.embeddings[slots:],
        points=np.tile([0.0, 0, 4], (count, 1)),
        deviations=np.full(count, 0.2),
    )
    rows = np.arange(2 * slots) % OBJECTS
    entries = engine.model.fixed["memory_size"] if engine.model.fixed else 2
    memories = Memories(
        active=np.arange(len(rows)) < OBJECTS,
        labels=sightings.labels[rows],
        embeddings=np.repeat(sightings.embeddings[rows, None], entries, axis=1),
        ages=np.full((len(rows), entries), 0.1),
        followed=proposals.boxes[rows],
        visibility=np.full(len(rows), 0.9),
        expected=proposals.boxes[rows] + 0.02,
        drifts=np.zeros((len(rows), 2)),
        spreads=np.full(len(rows), 0.1),
        points=sightings.points[rows],
        point_drifts=np.zeros((len(rows), 3)),
        deviations=sightings.deviations[rows],
        history=np.full((len(rows), HISTORY), 0.5),
    )
    logits, boxes = engine.identify(sightings, memories)
    return [softmax(logits[:OBJECTS], axis=1), boxes[:OBJECTS, :OBJECTS]]
