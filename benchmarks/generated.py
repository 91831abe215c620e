"""Generated scenes: solid objects that training never saw, and a drone's view of tiny people."""

import copy
import itertools
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from alterations import localize_plainly
from sequences import SEQUENCES

from planet_tracker_ros.evaluation.positions import match_centres
from planet_tracker_ros.evaluation.scores import count, tracking_scores
from planet_tracker_ros.evaluation.tracked import read_tracked
from planet_tracker_ros.evaluation.truth import read_truth
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.boxes import clip_to_image, to_corners, to_mot
from planet_tracker_ros.proposals import tiles
from planet_tracker_ros.replay.recording import Faults, Span
from planet_tracker_ros.replay.run import track_recording
from planet_tracker_ros.results.folder import Extras
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker
from planet_tracker_ros.training.scenes.footage import Footage
from planet_tracker_ros.training.scenes.stills import VEHICLES
from planet_tracker_ros.training.scenes.theme import Theme
from planet_tracker_ros.training.scenes.world import WorldScene

SEED = 1000  # training uses lower ones
SOLIDS = {
    "Things, from a robot": Theme("robot", 0.8, 110, people=0, vehicles=0),
    "Vehicles, from a car": Theme("car", 0.8, 60, people=0, vehicles=1),
    "Both, from a mast": Theme("mast", 1.0, 45, people=0, vehicles=0.5),
    "Both, from a drone": Theme("drone", 0.8, 35, people=0, vehicles=0.5),
}
AERIAL = Theme("mast", 0.9, 22, people=1, vehicles=0)


class Film:
    """A scene, as a recording, with its truth and a simulated detector's det.txt in `folder`."""

    rate, span = 10.0, Span()

    def __init__(self, stills, theme, size, length, geometry, seed, folder):
        rng, self.length, self.folder, self.faults = (
            np.random.default_rng(seed),
            length,
            folder,
            Faults(),
        )
        scene = WorldScene(stills, rng, size, 18, length / self.rate, theme)
        footage, self.frames = Footage(scene, rng, size, geometry), []
        tables = {"gt.txt": [], "centers.csv": [], "det.txt": []}
        for number, time in enumerate(np.arange(length) / self.rate, 1):
            take = footage.take(time)
            space, found = take.shot.space, take.detections
            self.frames.append(
                Frame(take.picture.image, time, number, space.camera, take.depth, space.pose)
            )
            seen = take.picture.visibility[: scene.targets]
            for index in np.flatnonzero(seen > 0.02):
                box = to_mot(clip_to_image(take.shot.boxes[index]), size)
                tables["gt.txt"].append(
                    [number, index + 1, *box, 1, 1 if seen[index] > 0.3 else 8, 1]
                )
                tables["centers.csv"].append([number, index + 1, *space.centres[index]])
            for box, logit in zip(found.boxes[found.found], found.logits[found.found], strict=True):
                tables["det.txt"].append(
                    [number, -1, *to_mot(clip_to_image(box), size), 1 / (1 + np.exp(-logit / 2))]
                )
        for name, rows in tables.items():
            np.savetxt(folder / name, rows, fmt="%g", delimiter=",")

    def __iter__(self):
        return iter(self.frames)

    def measure(self, tracker):
        """Its scores, and the 3D error of each matched centre."""
        truth, out = read_truth(self.folder / "gt.txt"), self.folder / "results"
        track_recording(self, tracker, out, Extras(overwrite=True))
        errors = match_centres(truth, tracked := read_tracked(out)).errors
        return tracking_scores([count(truth, tracked)[""]]), np.linalg.norm(errors, axis=1)


def with_unseen_objects(stills, data):
    """The same backgrounds, with what DETR finds besides people in the evaluation footage."""
    stills, detector = copy.copy(stills), load_tracker(Settings(detector_midpoint=0.7)).detector
    stills.things, stills.vehicles, names = [], [], set()
    for sequence in SEQUENCES:
        recording = sequence.open(data, Settings(geometry="none"))
        for frame in itertools.islice(recording, 0, None, recording.length // 8):
            for box, logit, label in zip(*detector.propose(frame), strict=True):
                name, crop = detector.class_names[label], tiles.crop(frame.image, to_corners(box))
                if name != "person" and logit > 0 and min(crop.shape[:2]) >= 20:
                    (stills.vehicles if name in VEHICLES else stills.things).append(crop)
                    names.add(name)
    count, listed = len(stills.things + stills.vehicles), ", ".join(sorted(names))
    print(f"{count} crops, model-labelled: {listed}\n")
    return stills


def solid_rows(stills, changes, scenes=4):
    """Name, HOTA, switches, and the median error in 3D: ours, then the plain method's."""
    everything = []
    for name, theme in SOLIDS.items():
        runs = []
        for seed in range(SEED, SEED + scenes):
            with tempfile.TemporaryDirectory() as folder:
                film = Film(stills, theme, (512, 384), 60, "depth", seed, Path(folder))
                settings = Settings(detector=f"{folder}/det.txt").changed(changes)
                ours, plain = load_tracker(settings), load_tracker(settings)
                localize_plainly(plain)
                runs.append((*film.measure(ours), film.measure(plain)[1]))
        everything += runs
        yield _solid_row(name, runs)
    yield _solid_row("All", everything)


def _solid_row(name, runs):
    scores, *errors = zip(*runs, strict=True)
    hota, switches = np.mean([s["HOTA"] for s in scores]), sum(s["switches"] for s in scores)
    medians = (f"{np.median(np.concatenate(metres)):.2f} m" for metres in errors)
    return name, f"{hota:.1f} / {switches}", *medians


def aerial_rows(stills, changes):
    """With the real detector, so the ground is bare: a still would show people of its own."""
    stills, rng = copy.copy(stills), np.random.default_rng(SEED)
    patches = (cv2.resize(rng.normal(0, 8, (n, n)), (320, 320)) for n in (4, 20, 160))
    stills.images = [(sum(patches)[..., None] + [125, 135, 105]).astype(np.uint8)]
    with tempfile.TemporaryDirectory() as folder:
        film = Film(stills, AERIAL, (1920, 1080), 36, "ground", SEED, Path(folder))
        heights = np.loadtxt(Path(folder) / "gt.txt", delimiter=",")[:, 5]
        print("People are {:.0f} to {:.0f} pixels tall\n".format(*np.percentile(heights, [10, 90])))
        plain = Settings(classes="person", geometry="ground").changed(changes)
        modest = {"detector_midpoint": 0.3}  # DETR is never sure of anything so small
        for tuning in (
            {},
            modest,
            modest | {"detector_megapixels": 2},
            modest | {"detector_tiles": 4},
            modest | {"detector_tiles": 4, "tracker_megapixels": 2},
        ):
            scores, _ = film.measure(load_tracker(replace(plain, **tuning)))
            name = " ".join(f"`{key}={value}`" for key, value in tuning.items()) or "Defaults"
            yield name, f"{scores['HOTA']:.1f} / {scores['switches']}"
