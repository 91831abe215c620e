"""What reading and writing add on a 720p bag, and whether memory grows with a bag's length.

The bags hold MOT16-11 enlarged to 720p, with a generated depth image and a still pose.
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from sequences import MOT16

from planet_tracker_ros.bags.types import make, type_store
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.messages.images import image_message
from planet_tracker_ros.messages.inputs import messages_of
from planet_tracker_ros.messages.making import time_message
from planet_tracker_ros.replay.inputs import open_recording
from planet_tracker_ros.replay.run import track_recording
from planet_tracker_ros.results.folder import Extras
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker

SIZE, FRAMES = (1280, 720), 150


def write_bag(path, data, length, compressed, size=SIZE):
    base = patrol(size).frame(1)
    depth = (1000 * base.depth * np.random.default_rng(0).normal(1, 0.002, size[::-1])).astype(
        "<u2"
    )
    clip = []
    for frame in islice(MOT16.open(data, Settings()), FRAMES):
        image = cv2.resize(frame.image, size)
        messages = messages_of(make, replace(base, image=image))
        header = messages["image"].header
        messages["depth"] = image_message(make, depth, "16UC1", header)
        if compressed:
            png = np.append(np.zeros(12, np.uint8), cv2.imencode(".png", depth)[1])
            forms = {
                "image": ("jpeg", cv2.imencode(".jpg", image[..., ::-1])[1]),
                "depth": ("16UC1; compressedDepth png", png),
            }
            messages |= {
                t: make("sensor_msgs/CompressedImage", header=header, format=f, data=d)
                for t, (f, d) in forms.items()
            }
        clip.append(messages)
    return write_messages(path, islice(cycle(clip), length))


def write_messages(path, frames):
    """Each frame's messages by topic, which are stamped at 30 Hz."""
    store, outlets = type_store(), {}
    with Writer(path, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        for index, messages in enumerate(frames):
            for topic, message in messages.items():
                stamped, kind = (
                    message.transforms[0] if topic == "/tf" else message,
                    message.__msgtype__,
                )
                stamped.header.stamp = time_message(make, 1 + index / 30)
                if topic not in outlets:
                    outlets[topic] = writer.add_connection(
                        "/" + topic.lstrip("/"), kind, typestore=store
                    )
                writer.write(
                    outlets[topic], round(1e9 + index / 30e-9), store.serialize_cdr(message, kind)
                )
    return path


def overhead(data, folder):
    """Against the tracker alone on frames that are already in memory, before and after."""
    settings = Settings(classes="person")
    tracker = load_tracker(settings)

    def alone(frames):
        start = time.perf_counter()
        for frame in frames:
            tracker.update(frame)
        return time.perf_counter() - start

    for name in ("raw", "compressed"):
        bag = write_bag(folder / name, data, FRAMES, name == "compressed")
        frames = list(open_recording(bag, settings))
        tracker.prepare(frames[0])
        before, runs = alone(frames), {}
        for label, extras in (
            ("tables", {}),
            ("with --bag", {"bag": True}),
            ("with --video", {"video": True}),
        ):
            recording, extras = open_recording(bag, settings), Extras(overwrite=True, **extras)
            runs[label] = track_recording(recording, tracker, folder / "out", extras)["seconds"]
        own = (before + alone(frames)) / 2
        added = ", ".join(f"{label} {seconds / own - 1:+.0%}" for label, seconds in runs.items())
        print(f"{name}: the tracker takes {1e3 * own / FRAMES:.0f} ms a frame; {added}", flush=True)


def memory(data, folder):
    for length in (450, 4500):
        bag = write_bag(folder / str(length), data, length, compressed=True, size=(640, 360))
        command = [
            sys.executable,
            "-m",
            "planet_tracker_ros",
            "track",
            bag,
            "--out",
            bag / "out",
            "--bag",
            "--video",
        ]
        process = subprocess.Popen([*command, "--set=detector_period=2"], stderr=subprocess.DEVNULL)
        peak = 0
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if (bag / "out" / "frames.csv").exists() and "RssAnon:" in status:
                peak = max(peak, int(status.partition("RssAnon:")[2].split()[0]))
            time.sleep(0.2)
        print(
            f"{length} frames: at most {peak / 1e3:.0f} MB of its own, exit {process.returncode}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[2:] or ("overhead", "memory"):
            {"overhead": overhead, "memory": memory}[part](Path(sys.argv[1]), Path(scratch))
