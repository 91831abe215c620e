"""Runs the real tracker on generated footage, and notes each question that the ID decoder gets."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.boxes import clip_to_image, pairwise_iou
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.network.id_decoder import IdentityDecoder
from planet_tracker_ros.network.records import Memories, Sightings, Verdict
from planet_tracker_ros.proposals.source import Proposals, ProposalSource
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import Tracker
from planet_tracker_ros.training.lessons import (
    NOBODY,
    Lesson,
    active_rows,
    right_answers,
    stack_records,
)
from planet_tracker_ros.training.recipe import Recipe
from planet_tracker_ros.training.scenes.footage import Material, random_footage
from planet_tracker_ros.training.scenes.randomness import Sway, log_uniform
from planet_tracker_ros.training.scenes.world import WorldScene

FRAMES, OBJECTS, SLOTS = 90, 36, 24
VOTE_DECAY = 0.8


class Rehearsal(Engine, ProposalSource):
    """Stands in for both the detector and the ID decoder. Without a `pupil`, the truth decides."""

    class_names = ["object"] * (OBJECTS + 1)

    def __init__(
        self, checkpoint: Path, runtime: Runtime, recipe: Recipe, pupil: IdentityDecoder | None
    ) -> None:
        super().__init__(checkpoint, runtime)
        self.size, self.pupil = recipe.image_size, pupil
        self.lessons: list[Lesson] = []

    def play(self, material: Material, rng: np.random.Generator) -> None:
        """Track one new scene."""
        rate = log_uniform(rng, 4, 15) if rng.random() < 0.8 else 30
        duration = FRAMES / rate
        # A longer scene has more objects, so that newcomers keep arriving.
        self.footage = footage = random_footage(
            material, rng, self.size, min(OBJECTS, round(10 + 1.3 * duration)), duration
        )
        # In real footage, everything in one scene looks more alike than generated actors do.
        self.likeness = rng.uniform(0, 1.2) * _unit(
            rng.normal(size=self.architecture.embedding_size)
        )
        geometry = "ground" if footage.geometry == "ground" else "auto"
        period = rng.choice([0, 0.25], p=[0.6, 0.4])
        settings = Settings(
            max_tracks=SLOTS,
            tracker_megapixels=self.size[0] * self.size[1] / 1e6,
            geometry=geometry,
            detector_period=float(period),
            entry_threshold=rng.uniform(0.5, 0.9),
            identity_threshold=rng.uniform(0.3, 0.8),
            likeness_threshold=-1,
        )
        self.tracker = Tracker(settings, self, self)
        self.votes: dict[int, np.ndarray] = {}
        turning = isinstance(footage.scene, WorldScene) and footage.scene.route.glances
        posed = footage.geometry == "ground" or rng.random() < (
            0.9 if turning or footage.geometry == "depth" else 0.1
        )
        drift, unsteadiness = (
            Sway(rng, 6, 0.2),
            log_uniform(rng, 0.05, 1) * np.repeat([0.008, 0.08], 3),
        )
        for time in np.arange(FRAMES) / rate:
            self.take = footage.take(time)
            frame, space = Frame(self.take.picture.image, time), self.take.shot.space
            if space and (posed or footage.geometry == "depth"):
                turn, move = np.split(drift(time) * unsteadiness, 2)
                pose = space.pose @ Pose(
                    Rotation.from_rotvec(turn / space.camera.focal[0]).as_matrix(), move
                )
                frame = replace(
                    frame, camera=space.camera, depth=self.take.depth, pose=pose if posed else None
                )
            self.tracker.update(frame)
            self._count_votes()

    def propose(self, frame: Frame) -> Proposals:
        found, scene = self.take.detections, self.footage.scene
        rows = np.argsort(-found.logits)
        rows = rows[found.found[rows]][:SLOTS]
        sources = rows % scene.targets
        self.true_boxes = self.take.shot.boxes[sources]
        fit = pairwise_iou(found.boxes[rows], clip_to_image(self.true_boxes)).diagonal()
        self.objects = np.where((rows < scene.targets) & (fit > 0.3), rows, NOBODY)
        # A still's own objects nest in each other, as only objects of different classes do.
        labels = [source + 1 if scene.actors[source] is None else 0 for source in sources]
        return Proposals(found.boxes[rows], found.logits[rows], np.array(labels, int))

    def identify(self, sightings: Sightings, memories: Memories) -> Verdict:
        numbers = self.tracker.state.identities.numbers[memories.active]
        owners = np.array([self._owner(number) for number in numbers], int)
        answers = right_answers(self.objects, owners)
        self.embeddings = sightings.embeddings[sightings.active]
        records = map(active_rows, (sightings, memories))
        seen, known = (
            r._replace(embeddings=_unit(r.embeddings + self.likeness).astype(np.float16))
            for r in records
        )
        lesson = Lesson(seen, known, answers, self.true_boxes)
        logits = np.full((len(sightings.active), len(memories.active) + 2), -30.0)
        boxes = np.repeat(sightings.refined[:, None], len(memories.active), axis=1)
        rows, columns = np.flatnonzero(sightings.active), np.flatnonzero(memories.active)
        cells = np.ix_(rows, np.append(columns, [-2, -1]))
        logits[cells] = np.where(answers, 0, -30)
        if self.pupil and len(rows) and len(columns):
            with torch.no_grad():
                verdict = self.pupil(*(stack_records([record]) for record in lesson[:2]))
            logits[cells], boxes[np.ix_(rows, columns)] = (part[0].numpy() for part in verdict)
        if len(rows):
            self.lessons.append(lesson)
        return Verdict(logits, boxes)

    def _count_votes(self) -> None:
        """An identity belongs to the object that the detector has lately confirmed it on."""
        identities, count = self.tracker.state.identities, self.footage.scene.targets
        rows = np.flatnonzero(
            (identities.numbers > 0) & (identities.confirmed_at == self.tracker.state.time)
        )
        if not len(rows):
            return
        newest = identities.memory.embeddings[rows, identities.memory.times[rows].argmax(1)]
        sightings = (newest @ self.embeddings.T).argmax(1)
        for number, target in zip(identities.numbers[rows], self.objects[sightings], strict=True):
            if target != NOBODY:
                self.votes[number] = VOTE_DECAY * self.votes.get(number, 0) + np.eye(count)[target]

    def _owner(self, number: int) -> int:
        return int(self.votes[number].argmax()) if number in self.votes else NOBODY


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6)
