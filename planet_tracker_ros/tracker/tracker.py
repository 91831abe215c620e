"""One frame's path through the network and the two memories."""

import itertools

import numpy as np
from scipy.special import expit

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.boxes import area, clip_to_image, complete_cut_boxes
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.positions import Points
from planet_tracker_ros.network.records import Decoded, DetectQueries, Sightings
from planet_tracker_ros.proposals.source import ProposalSource
from planet_tracker_ros.runtime.engine import Encoded, Engine
from planet_tracker_ros.settings import AUTOMATIC, Settings
from planet_tracker_ros.tracker.assignment import NEW, Claim, claims_of
from planet_tracker_ros.tracker.identities import Identities
from planet_tracker_ros.tracker.query_memory import QueryMemory
from planet_tracker_ros.tracker.report import describe_tracks
from planet_tracker_ros.tracker.slots import Slots
from planet_tracker_ros.tracker.tbsp import duplicates_a_track
from planet_tracker_ros.tracker.temporal_memory import SLACK, TemporalMemory
from planet_tracker_ros.tracker.tracks import Result
from planet_tracker_ros.tracker.view import View

PATIENCE = 0.2  # seconds that a track stays visible after the detector first misses it
LEAST_IN_VIEW = 0.15  # share of a box


class Tracker:
    def __init__(self, settings: Settings, engine: Engine, detector: ProposalSource) -> None:
        self.settings, self.engine, self.detector = settings, engine, detector
        self.numbers = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        """Forget every object. Identities go on counting up."""
        settings, architecture = self.settings, self.engine.architecture
        count = 2 * settings.max_tracks
        self.queries = QueryMemory(settings.max_tracks, architecture)
        memory = TemporalMemory(count, settings.memory_size, architecture.embedding_size)
        self.identities = Identities(count, memory)
        self.start: float | None = None  # of the stream; `time` counts from it
        self.time, self.detected_at = 0.0, -np.inf
        self.pose: Pose | None = None

    @property
    def detector_period(self) -> float:
        period = self.settings.detector_period
        return self.detector.default_period if period == AUTOMATIC else period

    def prepare(self, frame: Frame) -> None:
        """Export and compile all that frames of this size need, then reset."""
        self.reset()
        view = View.of(frame, self.settings, self.engine.architecture.image_area)
        encoded = self.engine.encode(view.image, view.points)
        self._decode(view, encoded, None)
        numbers, self.numbers = self.numbers, itertools.count(1)
        self.update(frame)
        self.numbers = numbers
        self.reset()

    def update(self, frame: Frame) -> Result:
        """Track one frame. If time has jumped back, the tracker starts afresh."""
        view = View.of(frame, self.settings, self.engine.architecture.image_area)
        self._move_to(frame.time, view.pose)
        detect = self.time - self.detected_at >= self.detector_period - SLACK
        proposals, labels = self._propose(frame) if detect else (None, np.empty(0))

        encoded = self.engine.encode(view.image, view.points)
        decoded, expected = self._decode(view, encoded, proposals)
        points = Points.lift(
            decoded.centres,
            clip_to_image(decoded.boxes[:, -1]),
            view.camera,
            self.settings.max_range,
        )
        slots = self._follow(decoded, expected)
        overflow = 0
        if proposals is not None:
            sightings = self._sightings(proposals, labels, decoded, points)
            claims = self._identify(view, sightings, slots, expected)
            seated, overflow = self._seat(claims, sightings, slots)
            self._reseed(seated, sightings, slots, encoded, decoded, expected)
        self._observe(view, slots, points)
        tracks = describe_tracks(
            frame,
            view,
            self.queries.owners,
            slots,
            points,
            self.identities,
            self.detector.class_names,
            self.time,
        )
        return Result(tracks, view.pose is not None, detect, overflow)

    def _move_to(self, stamp: float, pose: Pose | None) -> None:
        if self.start is None or stamp - self.start < self.time:
            self.reset()
            self.start = stamp
        time, identities = stamp - self.start, self.identities
        horizon = identities.memory.horizon(self.settings.memory_stride)
        self.queries.release(identities.expire(time - horizon))
        identities.predict(time - self.time, self.pose, pose)
        self.time, self.pose = time, pose

    def _propose(self, frame: Frame) -> tuple[DetectQueries, np.ndarray]:
        self.detected_at, count = self.time, self.settings.max_tracks
        found = self.detector.propose(frame)
        boxes, logits, labels = (np.zeros((count, *part.shape[1:]), part.dtype) for part in found)
        for padded, part in zip((boxes, logits, labels), found, strict=True):
            padded[: len(part)] = part[:count]
        return DetectQueries(np.arange(count) < len(found.boxes), boxes, logits), labels

    def _decode(
        self, view: View, encoded: Encoded, proposals: DetectQueries | None
    ) -> tuple[Decoded, np.ndarray]:
        """Also return the box that each identity was expected in."""
        bearings = self.identities.bearings
        expected = bearings.boxes(view.camera)
        tracks = self.queries.track_queries(expected, bearings.spreads())
        return self.engine.decode(encoded, view.optics, tracks, proposals), expected

    def _follow(self, decoded: Decoded, expected: np.ndarray) -> Slots:
        queries, count = self.queries, self.settings.max_tracks
        queries.advance(decoded.states[:count], decoded.queries)
        boxes = decoded.boxes[:count, -1].astype(float)
        in_view = area(clip_to_image(boxes)) > LEAST_IN_VIEW * area(boxes)
        scores = expit(decoded.logits[:count].astype(float)) * in_view * queries.active
        trusted = self.time - self.identities.missed_at[queries.owners] < PATIENCE
        visible = (scores > self.settings.exit_threshold) & trusted
        boxes = np.where(
            in_view[:, None], complete_cut_boxes(boxes, expected[queries.owners, 2:]), boxes
        )
        return Slots(boxes, scores, visible, np.arange(count))

    def _sightings(
        self, proposals: DetectQueries, labels: np.ndarray, decoded: Decoded, points: Points
    ) -> Sightings:
        rows = slice(self.settings.max_tracks, None)
        return Sightings(
            proposals.active,
            labels,
            proposals.boxes,
            decoded.boxes[rows, -1],
            np.column_stack([proposals.logits, decoded.logits[rows]]),
            decoded.embeddings[rows],
            points.centres[rows],
            points.deviations[rows],
        )

    def _identify(
        self, view: View, sightings: Sightings, slots: Slots, expected: np.ndarray
    ) -> list[Claim]:
        active, identities = self.queries.active, self.identities
        followed, visibility = expected.copy(), np.zeros(len(expected))
        owners = self.queries.owners[active]
        followed[owners], visibility[owners] = slots.boxes[active], slots.scores[active]
        memories = identities.memories(
            view, followed, visibility, self.time, self.settings.memory_stride
        )
        verdict = self.engine.identify(sightings, memories)
        identities.note_detector_run(expected, self.time)
        return claims_of(sightings, verdict, self.settings)

    def _seat(
        self, claims: list[Claim], sightings: Sightings, slots: Slots
    ) -> tuple[dict[int, Claim], int]:
        """Give claims their slots, known identities first. Also count those that get none."""
        queries, identities, seated, overflow = self.queries, self.identities, {}, 0
        labels = identities.labels[queries.owners]
        for claim in sorted(claims, key=lambda claim: claim.identity == NEW):
            label, new = sightings.labels[claim.sighting], claim.identity == NEW
            if new and duplicates_a_track(
                claim.box, label, slots.boxes[slots.visible], labels[slots.visible]
            ):
                continue
            slot = queries.slot_for(claim.identity)
            if slot is None:
                overflow += 1
                continue
            queries.owners[slot] = (
                identities.create(next(self.numbers), queries.owners[queries.active], self.time)
                if new
                else claim.identity
            )
            slots.boxes[slot], slots.scores[slot], slots.visible[slot] = (
                claim.box,
                claim.score,
                True,
            )
            slots.sources[slot] = len(slots.sources) + claim.sighting
            labels[slot], seated[slot] = label, claim
        return seated, overflow

    def _reseed(
        self,
        seated: dict[int, Claim],
        sightings: Sightings,
        slots: Slots,
        encoded: Encoded,
        decoded: Decoded,
        expected: np.ndarray,
    ) -> None:
        seats = np.array(list(seated), int)
        picks = np.array([claim.sighting for claim in seated.values()], int)
        owners, identities = self.queries.owners[seats], self.identities
        sizes = expected[owners, 2:] * (identities.hits[owners, None] > 0)
        slots.boxes[seats] = complete_cut_boxes(slots.boxes[seats], sizes)
        embeddings, templates = sightings.embeddings[picks], self.engine.seed(encoded, slots.boxes)
        self.queries.seed(seats, decoded.states[slots.sources[seats]], embeddings, templates[seats])
        identities.confirm(owners, sightings.labels[picks], sightings.logits[picks, 0], self.time)
        identities.memory.remember(owners, embeddings, self.time, self.settings.memory_stride)

    def _observe(self, view: View, slots: Slots, points: Points) -> None:
        """Correct the filters of what was seen, and retire what has stayed hidden."""
        identities, visible = self.identities, slots.visible
        rows, boxes = self.queries.owners[visible], slots.boxes[visible]
        new = identities.seen_at[rows] < identities.born_at[rows]
        identities.bearings.start(rows[new], boxes[new], view.camera)
        identities.bearings.correct(rows[~new], boxes[~new], view.camera)
        if view.pose:
            identities.positions.correct(rows, points.take(slots.sources[visible]), view.pose)
        identities.seen_at[rows] = self.time
        self.queries.retire(visible, self.settings.exit_frames)
