"""MOT16-11 at 640x480 and 30 Hz through the node with its detector. The sender shares the cores."""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import rclpy
from sequences import MOT16
from small_video import RATE, shrink

from planet_tracker_ros.messages.inputs import START, messages_of
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.messages.track_array import result_from
from planet_tracker_ros.node.isolation import isolate_ros
from planet_tracker_ros.node.message_types import make, message_type
from planet_tracker_ros.node.player import Player, node_process
from planet_tracker_ros.results.folder import Extras, ResultFolder
from planet_tracker_ros.settings import Settings


class Camera(Player):
    def __init__(self, process, images):
        super().__init__(process, topics=[])
        self.images, self.sent, self.answers = images, {}, {}
        kind = message_type("planet_tracker_msgs/TrackArray")
        self.create_subscription(kind, "planet_tracker/tracks", self.hear, 100)

    def hear(self, array):
        self.answers[round((seconds_of(array) - START) * RATE)] = time.perf_counter(), array

    def film(self, enough=lambda: False):
        start = time.perf_counter()
        for index, image in enumerate(self.images):
            self.sent[index] = time.perf_counter()
            self.outlets["image"].publish(image)
            while (left := start + (index + 1) / RATE - time.perf_counter()) > 0:
                rclpy.spin_once(self, timeout_sec=left)
            if enough():
                return
        self.pause(0.5)

    def has_tracks(self):
        return any(array.tracks for _, array in self.answers.values())


def start_up(images, arguments):
    """Seconds from starting the process to the first track, with the camera running."""
    started = time.perf_counter()
    with node_process(arguments) as process:
        camera = Camera(process, images)
        while not camera.has_tracks() and process.poll() is None:
            camera.film(camera.has_tracks)
        seconds = time.perf_counter() - started
    camera.destroy_node()
    return seconds


def main(data, folder, settings):
    sequence = shrink(MOT16, data, folder)
    frames = list(sequence.open(folder, Settings()))
    images = [messages_of(make, frame)["image"] for frame in frames]
    arguments = [
        part for each in ("classes=person", *settings) for part in ("-p", each.replace("=", ":="))
    ]
    arguments += ["--log-level", "error"]
    start_up(images, arguments)  # it may have to export
    print(f"A second start reaches its first track in {start_up(images, arguments):.1f} s")
    with node_process(arguments) as process:
        camera = Camera(process, images)
        camera.wait_for_tracker()
        camera.film()
        status = Path(f"/proc/{process.pid}/status").read_text()
    # The first image waits once for a calibration and a pose, so the first second is left out.
    heard = {index: at for index, (at, _) in camera.answers.items() if index >= RATE}
    delays = [1e3 * (at - camera.sent[index]) for index, at in heard.items()]
    with ResultFolder(folder / "out", frames[0], RATE, Settings(), Extras(), {}) as results:
        for index, (_, array) in sorted(camera.answers.items()):
            results.write(frames[index], result_from(array, "odom"))
    print(
        f"{1 - len(delays) / len(images[RATE:]):.1%} dropped; from publisher to subscriber, "
        f"median {np.median(delays):.0f} ms, p99 {np.percentile(delays, 99):.0f} ms; "
        f"{sequence.score(folder, folder / 'out')['HOTA']:.1f} HOTA; "
        f"at most {int(status.partition('VmHWM:')[2].split()[0]) * 1.024e-3:.0f} MB"
    )


if __name__ == "__main__":
    isolate_ros(domain=80 + os.getpid() % 20)
    rclpy.init()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch), sys.argv[2:])
