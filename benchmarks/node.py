"""The live node at 720p with depth: its overhead, its latency under overload, and its memory.

A generated scene is played over Fast DDS with the shipped profile, and its boxes come as proposals.
"""

import argparse
import os
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import rclpy

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene
from planet_tracker_ros.messages.images import image_message
from planet_tracker_ros.messages.inputs import START, messages_of
from planet_tracker_ros.messages.making import time_message
from planet_tracker_ros.messages.publication import PUBLISHED
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.node.isolation import isolate_ros
from planet_tracker_ros.node.message_types import make, message_type
from planet_tracker_ros.node.player import Player, node_process

RATE, LOOP = 30, 300  # the scene repeats, after longer than the tracker remembers
USUAL = [topic for topic in PUBLISHED if topic != "~/debug_image"]


def render():
    """Five boards at a time, which come and go."""
    boards = [
        Board(5 + i % 3, 3 - 1.5 * (i % 5), (0, 0.1), (0.3 * i, 0.3 * i + 1.3), f"kind{i}")
        for i in range(29)
    ]
    scene = ToyScene(boards, lambda t: 0.05 * np.sin(np.pi * t / 5), (1280, 720), RATE)
    for number in range(1, LOOP + 1):
        frame = replace(scene.frame(number), detections=scene.detections(number))
        messages = messages_of(make, frame)
        millimetres = (1000 * frame.depth).astype("<u2")
        messages["depth"] = image_message(make, millimetres, "16UC1", messages["image"].header)
        if number % 8 != 1:  # as the built-in detector on a CPU
            del messages["proposals"]
        yield messages


class Bench(Player):
    def __init__(self, process, topics, clip):
        super().__init__(process, topics=[])
        self.clip, self.count, self.sent, self.delays, self.values = clip, 0, {}, [], {}
        self.identity = 0
        self.idler = rclpy.create_node("idler")  # never spun: a consumer's work is not the node's
        for topic in topics:
            name, kind = topic.replace("~", "planet_tracker"), message_type(PUBLISHED[topic])
            (self if topic == "~/tracks" else self.idler).create_subscription(
                kind, name, self.hear, 1
            )
        kind = message_type("diagnostic_msgs/DiagnosticArray")
        self.create_subscription(kind, "/diagnostics", self.read_diagnostics, 10)
        self.wait_for_tracker()
        self.run(1, RATE)
        self.wait_until(lambda: self.delays)  # the first frame may have to export

    def hear(self, array):
        if sent := self.sent.pop(round((seconds_of(array) - START) * RATE), None):
            self.delays.append(1e3 * (time.perf_counter() - sent))
        self.identity = max([self.identity, *(track.id for track in array.tracks)])

    def read_diagnostics(self, array):
        self.values = {pair.key: pair.value for status in array.status for pair in status.values}

    def run(self, frames, rate):
        """The milliseconds from publishing each image to hearing its tracks."""
        self.delays, start = [], time.perf_counter()
        for index in range(frames):
            stamp = time_message(make, START + self.count / RATE)
            for topic, message in self.clip[self.count % LOOP].items():
                (message.transforms[0] if topic == "/tf" else message).header.stamp = stamp
                self.sent[self.count] = time.perf_counter()
                self.outlets[topic].publish(message)
            self.count += 1
            rclpy.spin_once(self, timeout_sec=0)
            while (left := start + (index + 1) / rate - time.perf_counter()) > 0:
                rclpy.spin_once(self, timeout_sec=left)
        return np.array(self.delays)

    def megabytes(self):
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def overhead(bench, _):
    delays = bench.run(450, RATE)[-150:]  # the diagnostics cover five seconds
    tracking, inside = (float(bench.values[f"{name}_ms"]) for name in ("tracking", "overhead"))
    print(
        f"tracker {tracking:.1f} ms; overhead {inside:.1f} ms from callback to last output, "
        f"{np.median(delays) - tracking:.1f} ms from publisher to subscriber"
    )


def overload(bench, _):
    """The tracker's input is made so large that the camera is three times as fast."""
    bench.run(300, RATE)
    rate = 3 * 1e3 / float(bench.values["tracking_ms"])
    delays = bench.run(round(60 * rate), rate)
    print(f"{rate:.0f} Hz in, {len(delays) / 60:.0f} Hz out; age in each quarter of a minute:")
    for part in np.array_split(delays, 4):
        print(f"  median {np.median(part):.0f} ms, longest {part.max():.0f} ms")


def memory(bench, frames):
    bench.run(1500, RATE)
    before, tracked = bench.megabytes(), 0
    while tracked < frames:
        tracked += len(bench.run(10 * LOOP, RATE))
        now = bench.megabytes()
        print(
            f"{tracked} frames, {bench.identity} identities: {now:.0f} MB, {now / before - 1:+.2%}",
            flush=True,
        )


PARTS = {
    "overhead": (overhead, [topic for topic in USUAL if topic != "~/markers"], []),
    "overhead-with-markers": (overhead, USUAL, []),
    "overload": (overload, USUAL, ["-p", "tracker_megapixels:=1.0"]),
    "memory": (memory, USUAL, []),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--frames", type=int, default=50_000, help="for the memory")
    options = parser.parse_args()
    isolate_ros(domain=80 + os.getpid() % 20)
    rclpy.init()
    clip = list(render())
    for name in options.only:
        measure, topics, arguments = PARTS[name]
        with node_process(["-p", "detector:=topic", "--log-level", "error", *arguments]) as process:
            bench = Bench(process, topics, clip)
            print(f"{name}: ", end="")
            measure(bench, options.frames)
            bench.idler.destroy_node()
            bench.destroy_node()
