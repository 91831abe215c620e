"""Milliseconds a frame through Python, the command and the node, as one thing at a time grows.

A generated crowd's boxes come from a det.txt, four times a second: the detector's time is the same
in every row, and is left out. The depth model has Depth Anything Small's shape and random weights.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import rclpy
from replay import write_messages

from planet_tracker_ros.bags import types
from planet_tracker_ros.evaluation.toy_crowd import Crowd
from planet_tracker_ros.geometry.boxes import to_mot
from planet_tracker_ros.geometry.camera import ray_grid
from planet_tracker_ros.messages.inputs import messages_of
from planet_tracker_ros.node.isolation import isolate_ros
from planet_tracker_ros.node.message_types import make
from planet_tracker_ros.node.player import Player, node_process
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker

HD, FRAMES, CLOUD_POINTS = (1280, 720), 48, 60_000
CASES = [
    *((size, 10, "depth") for size in [(854, 480), HD, (1920, 1080), (3840, 2160)]),
    *((HD, objects, "depth") for objects in (1, 50, 300)),
    *((HD, 10, geometry) for geometry in ("none", "ground", "cloud", "monocular")),
]


def save_random_depth_model(folder):
    from transformers import DepthAnythingConfig, DepthAnythingForDepthEstimation

    config = DepthAnythingConfig(depth_estimation_type="metric", max_depth=20)
    DepthAnythingForDepthEstimation(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text('{"size": {"width": 518, "height": 518}}')


def frames_of(crowd, geometry):
    for frame in crowd.clip(FRAMES):
        if geometry == "cloud":
            points = (ray_grid(frame.camera, frame.size) * frame.depth).reshape(3, -1).T
            frame = replace(frame, cloud=points[:: len(points) // CLOUD_POINTS].copy())
        yield frame if geometry == "depth" else replace(frame, depth=None)


def in_python(frames, values):
    tracker = load_tracker(Settings().changed(values))
    tracker.prepare(frames[0])
    started = time.perf_counter()
    counts = [len(tracker.update(frame).tracks) for frame in frames]
    return time.perf_counter() - started, counts[-1]


def in_command(frames, values):
    with tempfile.TemporaryDirectory() as out:
        bag = write_messages(Path(out) / "bag", (messages_of(types.make, f) for f in frames))
        os.sync()
        command = [sys.executable, "-m", "planet_tracker_ros", "track", bag, "--out", out]
        command += [f"--set={name}={value}" for name, value in values.items()]
        subprocess.run(command, check=True, capture_output=True)
        return json.loads((Path(out) / "summary.json").read_text())["seconds"]


def in_node(frames, values):
    """From the publisher to the subscriber of ~/tracks, one frame at a time."""
    arguments = [part for name, value in values.items() for part in ("-p", f"{name}:={value}")]
    with node_process([*arguments, "--log-level", "error"]) as process:
        player, seconds = Player(process), []
        player.wait_for_tracker()
        for frame in frames:
            messages, started = messages_of(make, frame), time.perf_counter()
            player.send(messages)
            seconds.append(time.perf_counter() - started)
    player.destroy_node()
    return np.mean(seconds[8:]) * len(frames)  # the first meets a new shape


def main(folder, cases):
    save_random_depth_model(folder / "depth")
    print("| Image | Objects | Geometry | Tracks | Python | Command | Node |")
    for size, objects, geometry in cases:
        crowd = Crowd(objects, size)
        frames = list(frames_of(crowd, geometry))
        found = ((f.number, box) for f in frames for box in to_mot(crowd.propose(f).boxes, size))
        np.savetxt(folder / "det.txt", [[n, -1, *box, 0.999] for n, box in found], "%g", ",")
        values = {"detector": folder / "det.txt", "depth_model": folder / "depth"}
        values = {name: str(path) for name, path in values.items()}
        values |= {"geometry": geometry, "detector_period": 0.25, "max_tracks": max(48, objects)}
        seconds, tracks = in_python(frames, values)
        seconds = [seconds, *(run(frames, values) for run in (in_command, in_node))]
        cells = [
            f"{size[1]}p",
            objects,
            geometry,
            tracks,
            *(f"{1e3 * s / FRAMES:.1f}" for s in seconds),
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    isolate_ros(domain=80 + os.getpid() % 20)
    rclpy.init()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), [CASES[int(row)] for row in sys.argv[1:]] or CASES)
