"""One frame's path through the network and the two memories."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import expit

from planet_tracker_ros.geometry.boxes import area, clip_to_image, complete_cut_boxes, to_corners
from planet_tracker_ros.geometry.positions import Points
from planet_tracker_ros.network.records import DetectQueries, Sightings
from planet_tracker_ros.proposals.source import Proposals
from planet_tracker_ros.runtime.engine import Encoded, Engine
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.assignment import NEW, Claim, claims_of
from planet_tracker_ros.tracker.detect_queries import Detected, detect_queries
from planet_tracker_ros.tracker.state import State
from planet_tracker_ros.tracker.tbsp import duplicates_a_track
from planet_tracker_ros.tracker.view import View

PATIENCE = 0.2  # seconds that a track stays visible after the detector first misses it
LOST_SECONDS = 1.2  # longer than the gap between the images of a slow camera
LEAST_IN_VIEW = 0.15  # share of a box
EDGE = 0.02  # in image sizes; a box this near an edge may go on beyond it
PEOPLE = ("person", "pedestrian")


class Step:
    """After `run`, `boxes`, `scores`, `visible` and `points` have a row for each slot."""

    def __init__(
        self, state: State, view: View, encoded: Encoded, engine: Engine, settings: Settings
    ) -> None:
        self.view, self.engine, self.settings, self.time = view, engine, settings, state.time
        self.queries, self.identities = state.queries, state.identities
        self.candidates, self.people = state.candidates, state.people
        self.expected = self.identities.bearings.boxes(view.camera)
        self.encoded, self.overflow = encoded, 0

    def run(self, proposals: Proposals | None, class_names: Sequence[str]) -> None:
        if proposals is None:
            self._follow(None)
        else:
            tracked = self.expected[self.queries.owners[self.queries.active]]
            detected = detect_queries(proposals, tracked, self.settings.max_tracks)
            self.overflow = detected.left_out
            self._follow(detected.queries)
            sightings = self._sightings(detected)
            self._reseed(self._seat(self._identify(sightings), sightings), sightings)
        self._observe(class_names)

    def _follow(self, proposals: DetectQueries | None) -> None:
        """Run the decoder, and see what each track query makes of its object."""
        view, queries, count = self.view, self.queries, self.settings.max_tracks
        tracks = queries.track_queries(self.expected, self.identities.bearings.spreads())
        self.decoded = decoded = self.engine.decode(self.encoded, view.optics, tracks, proposals)
        queries.vectors = self.engine.carry(queries.vectors, decoded)
        boxes = decoded.boxes[:, -1].astype(float)
        self.lifted = Points.lift(
            decoded.centres, clip_to_image(boxes), view.camera, self.settings.max_range
        )
        self.sources = np.arange(count)  # the decoder's row that speaks for each slot

        boxes = boxes[:count]
        in_view = area(clip_to_image(boxes)) > LEAST_IN_VIEW * area(boxes)
        self.boxes = np.where(
            in_view[:, None], complete_cut_boxes(boxes, tracks.boxes[:, 2:]), boxes
        )
        self.scores = expit(decoded.logits[:count].astype(float)) * in_view * queries.active
        trusted = self.time - self.identities.missed_at[queries.owners] < PATIENCE
        self.visible = (self.scores > self.settings.exit_threshold) & trusted

    def _sightings(self, detected: Detected) -> Sightings:
        rows, decoded, proposals = (
            slice(self.settings.max_tracks, None),
            self.decoded,
            detected.queries,
        )
        return Sightings(
            proposals.active,
            detected.labels,
            proposals.boxes,
            decoded.boxes[rows, -1],
            np.column_stack([proposals.logits, decoded.logits[rows]]),
            decoded.embeddings[rows],
            self.lifted.centres[rows],
            self.lifted.deviations[rows],
        )

    def _identify(self, sightings: Sightings) -> list[Claim]:
        active, stride = self.queries.active, self.settings.memory_stride
        followed, visibility = self.expected.copy(), np.zeros(len(self.expected))
        owners = self.queries.owners[active]
        followed[owners], visibility[owners] = self.boxes[active], self.scores[active]
        memories = self.identities.memories(self.view, followed, visibility, self.time, stride)
        verdict = self.engine.identify(sightings, memories)
        self.identities.note_detector_run(self.expected, self.time)
        unlike = partial(self._unlike, sightings)
        return claims_of(sightings, verdict, self.settings, unlike, self.candidates)

    def _unlike(self, sightings: Sightings, sighting: int, identity: int) -> bool:
        """The ID decoder trusts a place too much: another object may have taken it meanwhile."""
        if self.time - self.identities.seen_at[identity] < LOST_SECONDS:
            return False
        likeness = self.identities.memory.likeness(identity, sightings.embeddings[sighting])
        return likeness < self.settings.likeness_threshold

    def _seat(self, claims: list[Claim], sightings: Sightings) -> np.ndarray:
        """Give claims their slots, known identities first. Return those slots."""
        queries, visible = self.queries, self.visible
        labels = self.identities.labels[queries.owners]
        for claim in sorted(claims, key=lambda claim: claim.identity == NEW):
            label, new = sightings.labels[claim.sighting], claim.identity == NEW
            if new and duplicates_a_track(claim.box, label, self.boxes[visible], labels[visible]):
                continue
            slot = queries.slot_for(claim.identity)
            if slot is None:
                self.overflow += 1
                continue
            busy = queries.owners[queries.active]
            queries.owners[slot] = (
                self.identities.create(busy, self.time) if new else claim.identity
            )
            self.boxes[slot], self.scores[slot], visible[slot] = claim.box, claim.score, True
            self.sources[slot], labels[slot] = len(visible) + claim.sighting, label
        return np.flatnonzero(self.sources >= len(visible))

    def _reseed(self, slots: np.ndarray, sightings: Sightings) -> None:
        identities, queries = self.identities, self.queries
        owners, picks = queries.owners[slots], self.sources[slots] - self.settings.max_tracks
        sizes = self.expected[owners, 2:] * (identities.hits[owners, None] > 0)
        self.boxes[slots] = complete_cut_boxes(self.boxes[slots], sizes)
        queries.vectors = self.engine.seed(
            self.encoded, queries.vectors, self.decoded, self.boxes, self.sources
        )
        embeddings = sightings.embeddings[picks]
        identities.confirm(owners, sightings.labels[picks], sightings.logits[picks, 0], self.time)
        identities.memory.remember(owners, embeddings, self.time, self.settings.memory_stride)

    def _observe(self, class_names: Sequence[str]) -> None:
        """Correct the filters of what was seen, and retire what has stayed hidden."""
        self.points, visible = (
            self._believable(self.lifted.take(self.sources), class_names),
            self.visible,
        )
        rows = self.queries.owners[visible]
        self.identities.observe(
            rows, self.boxes[visible], self.points.take(visible), self.view, self.time
        )
        self.queries.retire(visible, self.settings.exit_frames)

    def _believable(self, points: Points, class_names: Sequence[str]) -> Points:
        """Without the measurements that cannot be right."""
        valid = points.deviations > 0
        if self.view.source == "ground":  # it places an object by its foot
            valid &= to_corners(self.boxes)[:, 3] < 1 - EDGE
        slots, heights, is_whole = self._people(class_names)
        numbers = self.identities.numbers[self.queries.owners[slots]]
        valid[slots] &= self.people.believable(self.time, numbers, heights, is_whole)
        if self.people.all_wrong:
            valid[:] = self.identities.positions.placed[:] = False
        return points.only(valid)

    def _people(self, class_names: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The slots of those who have a range, their heights, and who stands wholly in view."""
        ranges, camera = self.decoded.centres[self.sources, 2], self.view.camera
        slots = np.flatnonzero(self.visible & (ranges > 0) & (ranges <= self.settings.max_range))
        labels = self.identities.labels[self.queries.owners[slots]]
        slots = slots[np.array([class_names[label].lower() in PEOPLE for label in labels], bool)]
        if not len(slots):
            return slots, np.empty(0), np.empty(0, bool)
        boxes = self.boxes[slots]
        rays = camera.rays(boxes[:, :2])
        centres = rays * (ranges[slots] / np.linalg.norm(rays, axis=1))[:, None]
        widths, heights = (boxes[:, 2:] / camera.scales(centres)).T
        in_view = (np.abs(to_corners(boxes) - 0.5) < 0.5 - EDGE).all(1)
        return slots, heights, in_view & (heights > 2 * widths)
